import type { Listing } from '@toolgate/sdk';
import useSWR from 'swr';
import { api } from '../api.ts';
import { PAGE_SIZE } from '../parts/table.tsx';

async function firstOf<Item>(listing: Listing<Item>, fits?: (item: Item) => unknown) {
  for await (const { nodes } of listing.pages(null, fits ? PAGE_SIZE : 1)) {
    const found = nodes.find(fits ?? Boolean);
    if (found) return found;
  }
  return undefined;
}

/** The demo's sample history arrives before any real call. */
async function latestReal(event: string) {
  const [latest, sample] = await Promise.all([firstOf(api.audit.list({ event }, 1)), api.audit.sampleHistory()]);
  return latest?.gatewayId === sample?.gatewayId ? undefined : latest;
}

/** Each is what shows that a step is done. */
async function look() {
  const [server, gateway, tool, agent, refusal, call] = await Promise.all([
    firstOf(api.servers.list()),
    firstOf(api.gateways.list(), ({ lastSeenAt, revokedAt }) => lastSeenAt && !revokedAt),
    firstOf(api.tools.list({ status: 'active' })),
    firstOf(api.agents.list()),
    latestReal('mcp.tool.denied'),
    latestReal('mcp.tool.executed'),
  ]);
  return { server, gateway, tool, agent, refusal, call };
}

export type Progress = Awaited<ReturnType<typeof look>>;

const whileUnfinished = (progress: Progress | undefined) => (progress?.call ? 0 : 2000);

export const useProgress = () => useSWR('progress', look, { refreshInterval: whileUnfinished, dedupingInterval: 1000 });

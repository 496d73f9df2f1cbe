import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { type WaitOptions, waitThroughApprovals } from './approval-waiting.ts';

export interface AgentOptions extends WaitOptions {
  /** A gateway's `mcpUrl`. */
  url: string;
  /** An agent's key, or an access token. */
  key: string;
}

/** The official MCP client, connected to a gateway. Its calls wait through approvals. */
export async function connectAgent({ url, key, ...waiting }: AgentOptions): Promise<Client> {
  const client = new Client({ name: 'toolgate-sdk', version: '0.2.0' }, { versionNegotiation: { mode: 'auto' } });
  const requestInit = { headers: { authorization: `Bearer ${key.trim()}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  return waitThroughApprovals(client, waiting);
}

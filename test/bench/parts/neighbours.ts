import type { ServerResponse } from 'node:http';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  encode,
  never,
  outcomeOf,
  Owner,
  RawClient,
  type Script,
  startUp,
  startUpstream,
  tireless,
  Traffic,
  type Upstream,
} from '@toolgate/testkit';
import { type LoadGenerator, type LoadResult, openTarget } from '../load.ts';
import { atMost, type Goal, median, printTable } from '../report.ts';
import type { Schedule } from '../rounds.ts';
import { benchConfig } from '../toolgate.ts';

const ALONE = 'None';
/** For the trouble to begin, and for what it has left in pipes to be read. */
const SETTLE_MS = 500;
const garbage = '{"jsonrpc":"2.0","id":1,"result"}';
const progress = encode({ method: 'notifications/progress', params: { progressToken: 1, progress: 1 } });

/** The bad servers, by what they do when they are called. They pour out text only while `isTheirTurn`. */
function badServers(isTheirTurn: () => boolean): Record<string, (self: () => Upstream) => Script> {
  function pour(stream: Writable, text: string): void {
    const chunk = Buffer.from(text.repeat(65_536 / text.length));
    const more = () => (isTheirTurn() && !stream.destroyed ? stream.write(chunk, more) : stream.destroy());
    more();
  }
  const overHttp = (type: string, text: string) => (): Script => ({
    tools: { work: {} },
    intercept(_, response: ServerResponse, message) {
      if (message?.method !== 'tools/call') return false;
      pour(response.writeHead(200, { 'content-type': type }), text);
      return true;
    },
  });
  const overStdio =
    (text: string) =>
    (self: () => Upstream): Script => ({
      transport: 'stdio',
      tools: { work: { run: () => (pour([...self().listener.sockets].at(-1)!, text), never) } },
    });
  const matching = (pattern: string) => (): Script => ({
    tools: {
      work: {
        outputSchema: { type: 'object', properties: { text: { type: 'string', pattern } } },
        run: () => ({ content: [], structuredContent: { text: `${'a'.repeat(5000)}!` } }),
      },
    },
  });
  return {
    Hangs: () => ({ tools: { work: { run: () => never } } }),
    'Crashes in a loop': () => ({ transport: 'stdio', tools: { work: { run: (_, call) => (call.drop(), never) } } }),
    'Floods, over HTTP': overHttp('text/event-stream', `data: ${progress}\n\n`),
    'Floods, over stdio': overStdio(`${progress}\n`),
    'Streams without end, over HTTP': overHttp('application/json', ' '),
    'Streams without end, over stdio': overStdio(' '),
    'Sends garbage, over HTTP': overHttp('text/event-stream', `data: ${garbage}\n\n`),
    'Sends garbage, over stdio': overStdio(`${garbage}\n`),
    'Exponential pattern': matching('^(a+)+$'),
    'Exponential pattern with look-ahead': matching('^(?=a)(a+)+$'),
  };
}

/** Calls to a good server on one connection: alone, and while four callers keep each kind of bad server going. */
export async function neighbours(generator: LoadGenerator, { rounds, seconds }: Schedule): Promise<Goal[]> {
  await using owner = new Owner();
  let troubled = false;
  const config = benchConfig({ era: 'modern' });
  const aliases = new Map<string, string | undefined>([[ALONE, undefined]]);
  for (const [kind, scriptOf] of Object.entries(badServers(() => troubled))) {
    const server: Upstream = owner.own(await startUpstream(scriptOf(() => server)));
    const alias = `bad${aliases.size}`;
    aliases.set(kind, alias);
    Object.assign(config.servers, { [alias]: server.config({ shared: true, timeout: '1s' }) });
    Object.assign(config.agents, { [alias]: tireless });
  }
  const { mcpUrl: url, agentKeys } = owner.own(await startUp({ config })).ready;
  const target = await openTarget('modern', url, 'echo__', agentKeys.load);
  const load = () => generator.run({ target, connections: 1, bytes: 200, seconds });
  const results = new Map(
    [...aliases.keys()].map((kind) => [kind, { loads: [] as LoadResult[], outcomes: new Set<string>() }]),
  );

  async function loadBeside(alias: string, outcomes: Set<string>): Promise<LoadResult> {
    await using client = new RawClient({ url, key: agentKeys[alias], era: 'modern' });
    troubled = true;
    await using traffic = new Traffic(() => client.call(`${alias}__work`));
    await sleep(SETTLE_MS);
    const result = await load();
    troubled = false;
    await traffic.stop();
    for (const reply of traffic.replies) outcomes.add(outcomeOf(reply));
    return result;
  }

  await load();
  for (let round = 0; round < rounds; round++) {
    for (const [kind, alias] of aliases) {
      const { loads, outcomes } = results.get(kind)!;
      await sleep(SETTLE_MS);
      loads.push(await (alias ? loadBeside(alias, outcomes) : load()));
    }
  }

  // One long stall delays a single call, which no percentile shows. The mean does.
  const measures = {
    p50: ({ p50 }: LoadResult) => p50,
    p95: ({ p95 }: LoadResult) => p95,
    mean: (result: LoadResult) => (result.seconds * 1000) / result.calls,
  };
  const typical = (kind: string, measure: keyof typeof measures) =>
    median(results.get(kind)!.loads.map(measures[measure]));
  const ratio = (kind: string, measure: keyof typeof measures) => typical(kind, measure) / typical(ALONE, measure);
  const kinds = [...aliases.keys()];
  printTable(
    'Calls to a good server on one connection, beside a bad one',
    kinds.map((kind) => ({
      'Bad server': kind,
      'p50 ms': typical(kind, 'p50'),
      'p95 ms': typical(kind, 'p95'),
      'p50 ratio': ratio(kind, 'p50'),
      'p95 ratio': ratio(kind, 'p95'),
      'Mean ratio': ratio(kind, 'mean'),
      'Its callers get': [...results.get(kind)!.outcomes].sort().join(', '),
    })),
  );
  return (['p95', 'mean'] as const).map((measure) =>
    atMost(
      `${measure} beside the worst server, as a ratio to alone`,
      Math.max(...kinds.map((kind) => ratio(kind, measure))),
      2,
    ),
  );
}

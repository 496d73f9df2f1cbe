import {
  deploy,
  Dice,
  encode,
  eras,
  inLanes,
  never,
  outcomeOf,
  pairings,
  refusalOf,
  rpcError,
  soakSize,
  startFleet,
  tireless,
} from '@toolgate/testkit';
import { suiteOwner } from '@toolgate/testkit/vitest';
import { beforeAll, describe, expect, test } from 'vitest';

function cut(_, call) {
  call.drop();
  return never;
}

const tools = {
  echo: {},
  cut: { run: cut },
  cut_though_idempotent: { annotations: { idempotentHint: true, readOnlyHint: true }, run: cut },
  cut_midway: {
    run(args, call) {
      call.progress(1);
      return cut(args, call);
    },
  },
  error: { run: () => Promise.reject(rpcError(-32603, 'Failed after writing')) },
};

const json = { 'content-type': 'application/json' };
const httpFaults = {
  'HTTP 500': (response) => response.writeHead(500).end(),
  'HTTP 503': (response) => response.writeHead(503, { 'retry-after': '0' }).end(),
  'a reset': (response) => response.socket.resetAndDestroy(),
  'half a body': (response) =>
    response.writeHead(200, { ...json, 'content-length': 99 }).write('{"jsonrpc":', () => response.destroy()),
  'a web page': (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<html>'),
  'an empty stream': (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(),
  'the reply to another request': (response) =>
    response.writeHead(200, json).end(encode({ id: 'other', result: { content: [] } })),
};

const suite = suiteOwner();
let acme, fleet;

beforeAll(async () => {
  const intercept = (_, response, message) => {
    const fault = httpFaults[message?.params?.arguments?.fault];
    fault?.(response);
    return Boolean(fault);
  };
  fleet = await startFleet(suite, { tools, intercept });
  acme = suite.own(await deploy({ servers: fleet }));
});

/** Makes the call on a warm connection, and counts its arrivals once the server is in use again. */
async function attempt({ era, transport }, tool, args) {
  const ada = await acme.connect('ada', { era });
  const works = () =>
    expect.poll(async () => outcomeOf(await ada.call(`${transport}__echo`)), { interval: 100 }).toBe('success');
  const tag = crypto.randomUUID();
  await works();
  const reply = await ada.call(`${transport}__${tool}`, { ...args, tag }, { meta: { progressToken: 1 } });
  await works();
  const { requests, received } = fleet[transport];
  const texts = transport.endsWith('stdio') ? received.map(({ raw }) => raw) : requests.map(({ body }) => body);
  return { reply, arrivals: texts.filter((text) => text.includes(tag)).length };
}

describe.each(pairings)('a call from a $era caller to a $transport server', (pairing) => {
  test.each(pairing.era === 'legacy' ? ['cut', 'cut_midway'] : ['cut_though_idempotent'])(
    'is sent once when %s',
    async (tool) => {
      const { reply, arrivals } = await attempt(pairing, tool);

      expect(arrivals).toBe(1);
      expect(refusalOf(reply)).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE', mayHaveRun: true });
      expect(await acme.auditEventOf(reply)).toMatchObject({
        event: 'mcp.tool.executed',
        result: 'error',
        reason: 'UPSTREAM_UNAVAILABLE',
      });
    },
  );

  test('is sent once when it ends in a JSON-RPC error', async () => {
    expect(await attempt(pairing, 'error')).toMatchObject({ arrivals: 1, reply: { error: { code: -32603 } } });
  });
});

describe.each(['http', 'modern-http'])('a call to a %s server', (transport) => {
  test.each(Object.keys(httpFaults))('is sent once when the answer is %s', async (fault) => {
    const { reply, arrivals } = await attempt({ transport }, 'echo', { fault });

    expect(arrivals).toBe(1);
    expect(refusalOf(reply)).toMatchObject({
      code: expect.stringMatching(/UPSTREAM_UNAVAILABLE|INVALID_OUTPUT/),
      mayHaveRun: true,
    });
  });
});

test.runIf(soakSize(0, 1))(
  'among random faults on shared connections no call runs twice, or after "has not run"',
  async () => {
    const dice = new Dice('at most once');
    const runs = new Map();
    const count = ({ serial }) => runs.set(serial, (runs.get(serial) ?? 0) + 1);
    const mishaps = [
      cut,
      (args, call) => tools.cut_midway.run(args, call),
      () => tools.error.run(),
      () => never,
      (args, call) => Object.assign(call.session, { open: false }) && cut(args, call),
    ];
    async function run(args, call) {
      count(args);
      await dice.pause(20);
      return dice.oneIn(call.session.process ? 300 : 25) ? dice.pick(mishaps)(args, call) : 'done';
    }
    function intercept(_, response, message) {
      if (message?.method !== 'tools/call' || !dice.oneIn(25)) return false;
      count(message.params.arguments);
      dice.entry(httpFaults)[1](response);
      return true;
    }
    const shaky = await startFleet(suite, {
      tools: { work: { annotations: { idempotentHint: true }, run } },
      intercept,
    });
    const serversWith = (timeout) =>
      Object.fromEntries(
        Object.entries(shaky).flatMap(([alias, server]) => [
          [alias, server.config({ timeout })],
          [`shared-${alias}`, server.config({ timeout, shared: true })],
        ]),
      );
    await using busy = await deploy({ servers: serversWith('1s'), agents: { ada: tireless, bob: tireless } });
    const clients = await Promise.all(
      ['ada', 'bob'].flatMap((agent) => eras.map((era) => busy.connect(agent, { era }))),
    );
    const aliases = Object.keys(serversWith());
    const upsets = [
      (server) => dice.pick([undefined, ...server.listener.sockets])?.destroy(),
      (server) => Object.assign(dice.pick([{}, ...server.sessions.slice(-5)]), { open: false }),
      (server) => server.stop().then(() => server.start()),
      () => busy.publish({ servers: serversWith(`${dice.between(500, 1500)}ms`) }),
    ];
    const replies = new Map();

    let calling = true;
    const calls = inLanes(12_000, 32, async (serial) => {
      const signal = dice.oneIn(30) ? AbortSignal.timeout(dice.between(0, 20)) : undefined;
      const call = dice
        .pick(clients)
        .call(`${dice.pick(aliases)}__work`, { serial }, { signal, meta: { progressToken: serial } });
      await call.then((reply) => replies.set(serial, { outcome: outcomeOf(reply), ...refusalOf(reply) }), String);
      await dice.pause(30);
    }).finally(() => (calling = false));
    for (; calling; await dice.pause(1000)) await dice.pick(upsets)(dice.entry(shaky)[1]);
    await calls;

    expect([...runs].filter(([, times]) => times > 1)).toEqual([]);
    expect([...replies].filter(([serial, { mayHaveRun }]) => mayHaveRun === false && runs.has(serial))).toEqual([]);
    expect([...replies].filter(([serial, { outcome }]) => outcome === 'success' && !runs.has(serial))).toEqual([]);
    expect(runs.size).toBeGreaterThan(3000);
  },
);

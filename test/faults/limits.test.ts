import { once } from 'node:events';
import { request } from 'node:http';
import {
  deploy,
  eras,
  never,
  outcomeOf,
  residentMegabytes,
  soakSize,
  startUpstream,
  textOf,
  transports,
  until,
} from '@toolgate/testkit';
import { suiteOwner } from '@toolgate/testkit/vitest';
import { beforeAll, expect, test } from 'vitest';

const MB = 1_000_000;
const limits = { request: 2 * MB, result: 4 * MB, buffer: 8 * MB };
const tools = {
  echo: {},
  long: { run: ({ length }) => 'x'.repeat(length) },
  size: { run: ({ text }) => `${text.length}` },
  repeat: { run: ({ text }) => text },
};
const sendJson = (response, message, headers) =>
  response.writeHead(200, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(message));

/** Writes the text for as long as the other side takes it. */
function pour(response, type, text) {
  response.writeHead(200, { 'content-type': type });
  const more = () => response.destroyed || response.write(text, more);
  more();
}

const progress = `data: {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1,"progress":1}}\n\n`;
const misdeeds = {
  hang: () => {},
  garbage: (response) => response.writeHead(200, { 'content-type': 'application/json' }).end('\0\ufffd{"jsonrpc'),
  endless: (response) => pour(response, 'application/json', ' '.repeat(65_536)),
  flood: (response) => pour(response, 'text/event-stream', progress.repeat(500)),
  stall: (response) => response.writeHead(200, { 'content-type': 'application/json' }).write(' '.repeat(MB)),
};
const pattern = { inputSchema: { type: 'object', properties: { text: { type: 'string', pattern: '^(a+)+$' } } } };

const suite = suiteOwner();
let acme, ada;

beforeAll(async () => {
  const start = async (script, config) => suite.own(await startUpstream(script)).config({ shared: true, ...config });
  const onCall = (answer) => (_, response, message) =>
    message?.method === 'tools/call' && answer(response, message) !== false;
  const servers = {
    closing: await start({
      tools,
      intercept: onCall((response, { id, params }) => {
        const content = [{ type: 'text', text: tools.long.run(params.arguments) }];
        sendJson(response, { jsonrpc: '2.0', id, result: { content } }, { connection: 'close' });
      }),
    }),
    bad: await start(
      {
        tools: { ...Object.fromEntries(Object.keys(misdeeds).map((name) => [name, {}])), pattern },
        intercept: onCall((response, { params }) => misdeeds[params.name](response)),
      },
      { timeout: '1s' },
    ),
    crashing: await start(
      { transport: 'stdio', tools: { crash: { run: (_, call) => call.drop() ?? never } } },
      { timeout: '1s' },
    ),
  };
  for (const transport of transports) servers[transport] = await start({ transport, tools });
  const busy = { scopes: ['*'], rateLimit: { calls: 100_000_000, per: '1m' } };
  const flags = Object.entries(limits).flatMap(([name, bytes]) => [`--max-${name}-bytes`, `${bytes}`]);
  const env = { NODE_OPTIONS: '--max-old-space-size=192' };
  acme = suite.own(await deploy({ servers, agents: { ada: busy, bob: busy } }, { flags, env }));
  ada = await acme.connect();
});

const times = (count, make) => Promise.all(Array.from({ length: count }, make));

test.each([...transports, 'closing'])(
  'more large results than fit at once take turns, from a %s server',
  async (server) => {
    const replies = await times(8, () => ada.call(`${server}__long`, { length: MB }));

    expect(replies.map((reply) => textOf(reply).length)).toEqual(replies.map(() => MB));
  },
);

test('so do large requests', async () => {
  const text = 'x'.repeat(1.5 * MB);

  const replies = await times(soakSize(16, 400), () => ada.call('stdio__size', { text }));

  expect(replies.map(textOf)).toEqual(replies.map(() => `${text.length}`));
});

test.each(eras)('long text that is not ASCII goes there and back unchanged for a %s caller', async (era) => {
  const caller = await acme.connect('ada', { era });
  const texts = ['é', '語', '😀', 'a😀\n\ud83d'].flatMap((unit) => [unit.repeat(3), unit.repeat(20_000)]);

  for (const transport of transports) {
    const replies = await Promise.all(texts.map((text) => caller.call(`${transport}__repeat`, { text })));
    expect(replies.map(textOf)).toEqual(texts);
  }
});

/** A request of bob's, on which the test neither writes nor reads unless it says so. */
function post(headers) {
  const authorization = `Bearer ${acme.tenant.agentKeys.bob}`;
  const options = {
    method: 'POST',
    agent: false,
    headers: { authorization, 'content-type': 'application/json', ...headers },
  };
  return request(acme.gateway.mcpUrl, options).on('error', () => {});
}

test("a caller whose large requests never end holds up nobody else's", async () => {
  const stalled = Array.from({ length: 20 }, () => post({ 'content-length': limits.request }));
  for (const each of stalled) each.write(' '.repeat(MB));

  expect(textOf(await ada.call('stdio__size', { text: 'x'.repeat(MB) }))).toBe(`${MB}`);
  for (const each of stalled) each.destroy();
  const bob = await acme.connect('bob');
  expect(textOf(await bob.call('stdio__size', { text: 'x'.repeat(MB) }))).toBe(`${MB}`);
});

test('a request that announces too much is refused before its body is sent', async () => {
  const unsent = post({ 'content-length': 10_000 * MB });
  unsent.flushHeaders();

  expect((await once(unsent, 'response'))[0].statusCode).toBe(413);
  unsent.destroy();
});

test('a server that hangs, stalls, floods, streams without end, sends garbage or crashes harms only its own tools', async () => {
  const names = [...Object.keys(misdeeds).map((name) => `bad__${name}`), 'crashing__crash'];
  const bob = await acme.connect('bob');
  const outcomes = new Set();
  for (let round = 0; round < soakSize(1, 30); round++) {
    let troubled = true;
    const calls = [...names, ...names].map((name) => bob.call(name));
    const trouble = Promise.all([...calls, bob.call('bad__pattern', { text: `${'a'.repeat(5000)}!` })]).finally(
      () => (troubled = false),
    );
    while (troubled) outcomes.add(outcomeOf(await ada.call('http__long', { length: 200_000 })));
    expect((await trouble).map(outcomeOf)).not.toContain('success');
  }

  expect([...outcomes]).toEqual(['success']);
});

test.runIf(soakSize(0, 1))('memory stays flat through ten minutes of full load on 320 connections', async () => {
  await using crm = await startUpstream({ tools });
  const agents = { ada: { scopes: ['*'], rateLimit: { calls: 100_000_000, per: '1m' } } };
  await using busy = await deploy({ servers: { crm }, agents }, { env: { NODE_OPTIONS: '--max-old-space-size=192' } });
  const client = await busy.connect();
  const readings = [];
  const reading = setInterval(() => {
    readings.push(residentMegabytes(busy.gateway.pid));
    crm.received.length = crm.requests.length = 0;
  }, 10_000);
  const outcomes = new Map();

  await times(320, async () => {
    while (readings.length < 60) {
      const outcome = outcomeOf(await client.call('crm__echo', { text: 'x'.repeat(200) }));
      outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
    }
  });

  clearInterval(reading);
  console.log(`${outcomes.get('success')} calls; MB every 10 s: ${readings.map(Math.round).join(' ')}`);
  expect([...outcomes.keys()]).toEqual(['success']);
  expect(Math.max(...readings.slice(40))).toBeLessThan(Math.max(...readings.slice(0, 20)) * 1.15);
  const stored = () => busy.tenant.api.audit.count({ agentId: 'ada', result: 'success' });
  await until('every call to be stored', async () => (await stored()) === outcomes.get('success'), 120_000);
});

import { deploy, eras, never, open, outcomeOf, refusalOf, startUpstream, until } from '@toolgate/testkit';
import { suiteOwner } from '@toolgate/testkit/vitest';
import { afterEach, beforeAll, expect, test } from 'vitest';

const question = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
const script = () => ({
  tools: {
    find: {},
    erase: {},
    slow: { run: () => never },
    ask: { run: async (_, call) => JSON.stringify(await call.ask('elicitation/create', question)) },
  },
  prompts: { greet: {} },
  resources: { 'crm://notes': {} },
});
const users = { dana: { email: 'dana@example.com' } };
const agents = { ada: { user: 'dana' }, bob: {} };

const suite = suiteOwner();
let acme, crm, locks;

beforeAll(async () => {
  crm = suite.own(await startUpstream(script()));
  const mail = suite.own(await startUpstream());
  const entries = {
    tools: { '*': open, erase: { ...open, scopes: ['erase'] } },
    prompts: { '*': open },
    resources: { 'crm://*': open },
  };
  const clients = { editor: { id: 'https://editor.example.com/client.json' } };
  acme = suite.own(await deploy({ servers: { crm: crm.config(entries), mail }, users, agents, clients }));
  locks = acme.tenant.api.locks;
});

afterEach(async () => {
  for await (const { agent, user, client, server } of locks.list()) {
    await locks.unlock({ agent, user, client, server, all: !(agent ?? user ?? client ?? server) });
  }
});

const cli = (...args) => acme.tenant.cli(...args, '--json');

/** Which of ada's and bob's calls to crm and mail are stopped. */
async function stopped() {
  const pairs = ['ada', 'bob'].flatMap((agent) => ['crm__find', 'mail__echo'].map((tool) => [agent, tool]));
  const outcomes = await Promise.all(pairs.map(([agent, tool]) => acme.client(agent).call(tool, {}).then(outcomeOf)));
  expect(outcomes.filter((outcome) => outcome !== 'LOCKED' && outcome !== 'success')).toEqual([]);
  return pairs.filter((_, index) => outcomes[index] === 'LOCKED').map(([agent, tool]) => `${agent} ${tool[0]}`);
}

test.each([
  [{ agent: 'bob' }, ['bob c', 'bob m']],
  [{ user: 'dana' }, ['ada c', 'ada m']],
  [{ server: 'mail' }, ['ada m', 'bob m']],
  [{ user: 'DANA@example.com', server: 'crm' }, ['ada c']],
  [{ agent: 'bob', user: 'dana' }, []],
  [{ client: 'editor' }, []],
  [{ all: true }, ['ada c', 'ada m', 'bob c', 'bob m']],
])('a lock on %j stops %j as soon as it is confirmed, until it is lifted', async (selector, expected) => {
  expect((await locks.lock(selector)).pendingGateways).toEqual([]);
  expect(await stopped()).toEqual(expected);
  await locks.unlock(selector);
  expect(await stopped()).toEqual([]);
});

test.each(eras)('a %s caller is told, sees nothing of a locked server, and never learns the reason', async (era) => {
  const ada = await acme.connect('ada', { era });
  await ada.listen(['crm://notes']);
  const heard = () => ada.notices.splice(0).map(({ method }) => method.replace('notifications/', ''));
  const [arrived, notices] = [crm.calls.length, []];

  await locks.lock({ agent: 'ada', server: 'crm', reason: 'suspected of leaking' });
  await until('three notices', () => notices.push(...heard()) >= 3);
  expect(notices.sort()).toEqual(['prompts/list_changed', 'resources/list_changed', 'tools/list_changed']);
  await crm.notify('notifications/resources/updated', { uri: 'crm://notes' });

  expect(await ada.toolNames()).toEqual(['mail__echo']);
  expect((await ada.request('prompts/list')).result.prompts).toEqual([]);
  expect((await ada.request('resources/list')).result.resources).toEqual([]);
  const replies = [
    await ada.call('crm__find', {}),
    await ada.request('prompts/get', { name: 'crm__greet' }),
    await ada.request('resources/read', { uri: 'crm://notes' }),
    await ada.call('crm__erase', {}),
  ];
  expect(replies.map(outcomeOf)).toEqual(['LOCKED', 'LOCKED', 'LOCKED', 'error -32602']);
  expect(JSON.stringify(replies)).not.toContain('leaking');
  expect(await acme.auditEventOf(replies[0])).toMatchObject({ event: 'mcp.tool.denied', reason: 'LOCKED' });
  expect(crm.calls).toHaveLength(arrived);
  expect(heard()).toEqual([]);

  await locks.unlock({ agent: 'ada', server: 'crm' });
  await expect.poll(heard).toContain('tools/list_changed');
  expect(await ada.toolNames()).toContain('crm__find');
});

test("a lock cancels its caller's calls that are running or waiting for input, and nobody else's", async () => {
  const capabilities = { elicitation: {} };
  const [legacy, modern] = await Promise.all(eras.map((era) => acme.connect('ada', { era, capabilities })));
  const arrived = crm.calls.length;
  const asked = [];
  const running = [
    legacy.call('crm__slow', {}),
    legacy.call('crm__ask', {}, { onMessage: (each) => asked.push(each) }),
  ];
  expect((await modern.call('crm__ask', {})).result.resultType).toBe('input_required');
  await until('the calls to arrive', () => asked.length > 0 && crm.calls.length === arrived + 3);
  const bobs = acme.client('bob').call('crm__slow', {}, { id: 'bobs' });
  await until("bob's call to arrive", () => crm.calls.length === arrived + 4);

  await locks.lock({ agent: 'ada' });

  const replies = await Promise.all(running);
  for (const reply of replies) expect(refusalOf(reply)).toMatchObject({ code: 'LOCKED', mayHaveRun: true });
  await expect.poll(() => crm.calls.slice(arrived).map((call) => call.cancelled)).toEqual([true, true, true, false]);
  expect(await acme.auditEventOf(replies[0])).toMatchObject({ event: 'mcp.tool.executed', reason: 'LOCKED' });
  await locks.lock({ server: 'crm' });
  expect(outcomeOf(await bobs)).toBe('LOCKED');
});

test('a lock ends by itself, and locking again never brings the end nearer', async () => {
  await locks.lock({ agent: 'ada', reason: 'first' });
  expect((await locks.lock({ agent: 'ada', expiresIn: '1ms' })).lock).toMatchObject({ until: null, reason: 'first' });
  await locks.lock({ agent: 'bob', expiresIn: '500ms' });

  await expect.poll(stopped).toEqual(['ada c', 'ada m']);
  expect(await locks.list().toArray()).toMatchObject([{ agent: 'ada' }]);
});

test('unlock lifts only the same combination, and says what still covers it', async () => {
  const [{ lock, pendingGateways }] = (
    await cli('lock', '--user', 'dana', '--for', '2h', '--reason', 'lost laptop')
  ).json();
  expect(pendingGateways).toEqual([]);
  await locks.lock({ user: lock.userId, server: 'crm' });

  const inexact = await cli('unlock', '--server', 'crm');
  expect(inexact).toMatchObject({ code: 1, stderr: expect.stringContaining('user dana@example.com, server crm') });
  const { stdout } = await acme.tenant.cli('unlock', '--user', 'dana@example.com', '--server', 'crm');
  expect(stdout).toMatch(/still covered by the lock on user dana@example.com, until .* \(lost laptop\)/);
  expect((await cli('locks', 'list')).json()).toMatchObject([{ id: lock.id, gateway: null }]);
  expect(await stopped()).toEqual(['ada c', 'ada m']);
});

test('a name that matches nothing, or no name at all, locks nothing', async () => {
  for (const party of ['agent', 'user', 'server']) {
    await expect(locks.lock({ [party]: 'nobody' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  }
  expect(await locks.lock({ client: 'yet-to-come' })).toMatchObject({ unknownClient: true });
  await locks.unlock({ client: 'yet-to-come' });
  const unclear = [{}, { agent: '' }, { agent: 'ada', all: true }, { all: true, until: '2020-01-01T00:00:00Z' }];
  for (const lock of unclear) await expect(locks.lock(lock)).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  const usages = [[], ['--agent', 'ada', '--agent', 'bob'], ['--all', '--until', '2999-01-01T10:00']];
  expect(await Promise.all(usages.map(async (flags) => (await cli('lock', ...flags)).code))).toEqual([2, 2, 2]);
  expect(await locks.list().toArray()).toEqual([]);
});

test('no change to the config lifts a lock', async () => {
  await locks.lock({ agent: 'bob' });
  await locks.lock({ user: 'dana' });
  await acme.apply({ users: {}, agents: {} });
  await acme.apply({ users: { renamed: users.dana }, agents: { ...agents, ada: { user: 'renamed' } } });

  expect(await stopped()).toHaveLength(4);
});

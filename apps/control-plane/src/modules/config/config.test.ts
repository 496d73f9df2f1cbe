import { afterAll, beforeAll, expect, test } from 'vitest';
import { discovered } from '../../testing/sync-client.ts';
import { startTestPlane } from '../../testing/test-plane.ts';

let plane;
beforeAll(async () => void (plane = await startTestPlane()));
afterAll(() => plane.stop());

const low = { risk: 'low', scopes: ['read'] };
const crm = { url: 'https://crm.example.com/mcp', tools: { find: low } };
// oxlint-disable-next-line unicorn/no-thenable -- the key's name in toolgate.yaml
const rule = (name, when = 'true') => ({ name, when, then: 'deny' });
const described = ({ changes }) => changes.map(({ kind, path }) => `${kind} ${path}`);

test('apply names what changed without showing values, and gives keys to new agents only', async () => {
  const { apply } = await plane.createTenant();
  const first = await apply({
    servers: { crm: { ...crm, headers: { Token: 'old-value' } } },
    agents: { a: {}, b: {} },
  });
  const second = await apply({
    servers: { crm: { ...crm, headers: { Token: 'new-value' } } },
    agents: { a: {}, c: {} },
  });

  expect(described(first)).toEqual(['added servers.crm', 'added agents.a', 'added agents.b']);
  expect(described(second)).toEqual(['changed servers.crm.headers.Token', 'added agents.c', 'removed agents.b']);
  expect([first.version, second.version, Object.keys(second.agentKeys)]).toEqual([1, 2, ['c']]);
  expect(JSON.stringify(second)).not.toContain('-value');
});

test('the same config in another spelling makes no new version or bundle', async () => {
  const { admin, apply, slug, enroll } = await plane.createTenant();
  await apply({ agents: { a: { role: 'viewer', scopes: ['read'] } } });
  const gateway = await enroll();
  await gateway.poll();

  const again = await admin.config.apply(
    `\uFEFF# Again\r\nagents:\r\n  a: { scopes: [read], role: viewer }\r\nrules:\r\ntenant: ${slug}\r\n`,
  );

  expect(again).toMatchObject({ version: 1, changes: [], agentKeys: {} });
  expect((await gateway.poll()).bundle).toBeUndefined();
});

test('the order of rules is a change, and the order of keys is kept', async () => {
  const { admin, apply } = await plane.createTenant();
  const agents = { zebra: {}, ant: {}, mo: {} };
  await apply({ agents, rules: [rule('a'), rule('b')] });
  expect(described(await apply({ agents, rules: [rule('b'), rule('a', 'false')] }))).toEqual([
    'changed rules',
    'changed rules.a.when',
  ]);
  expect(Object.keys((await admin.config.get()).document.agents)).toEqual(['zebra', 'ant', 'mo']);
});

test('a dry run reports the changes and makes none', async () => {
  const { admin, slug } = await plane.createTenant();
  const update = await admin.config.apply(`tenant: ${slug}\nagents: { a: {} }`, { dryRun: true });
  expect(update).toMatchObject({ version: 0, changes: [{ path: 'agents.a', kind: 'added' }], agentKeys: {} });
  expect(await admin.keys.list({ agent: 'a' }).toArray()).toEqual([]);
  expect((await admin.config.get()).version).toBe(0);
});

test.each([
  ['an unknown key', 'tenant: SLUG\nagents:\n  a:\n    scoeps: []', 4],
  ['a missing user', 'tenant: SLUG\nagents:\n  a: { user: nobody }', 3],
  ['a broken rule', 'tenant: SLUG\nrules:\n  - name: r\n    when: args.amount >\n    then: deny', 4],
  ['a NUL', 'tenant: SLUG\nagents:\n  a: { scopes: ["\\0"] }', 3],
  ["another tenant's name", 'agents: { a: {} }\ntenant: someone-else', 2],
])('%s is reported with its line and a remedy, and changes nothing', async (_mistake, text, line) => {
  const { admin, slug } = await plane.createTenant();
  await expect(admin.config.apply(text.replace('SLUG', slug))).rejects.toMatchObject({
    code: 'INVALID_CONFIG',
    problems: [{ line, column: expect.any(Number), remedy: expect.any(String) }],
  });
  expect((await admin.config.get()).version).toBe(0);
});

test('of changes that expect the same version, one wins', async () => {
  const { admin } = await plane.createTenant();
  const outcomes = await Promise.allSettled(
    ['a', 'b', 'c'].map((name) => admin.agents.put(name, {}, { expectedVersion: 0 })),
  );
  expect(outcomes.flatMap(({ reason }) => reason?.code ?? [])).toEqual(['VERSION_CONFLICT', 'VERSION_CONFLICT']);
  expect(await admin.agents.list().toArray()).toHaveLength(1);
});

test('changes that expect no version all take effect, also at the same moment', async () => {
  const { admin } = await plane.createTenant();
  await Promise.all(Array.from({ length: 20 }, (_, index) => admin.agents.put(`a${index}`, {})));
  expect(await admin.agents.list().toArray()).toHaveLength(20);
});

test('single edits build the same document as a file, and leave a history', async () => {
  const { admin, adminId, slug } = await plane.createTenant();
  const dana = { email: 'dana@example.com' };
  await admin.servers.put('crm', { url: crm.url });
  await admin.tools.putEntry('crm', 'find', low);
  await admin.users.put('dana', dana);
  await admin.agents.put('portal', { user: 'dana' });
  await admin.rules.put('guard', rule('overridden', 'false'));
  await admin.rules.put('guard', rule('guard'));
  const document = {
    tenant: slug,
    servers: { crm },
    users: { dana },
    agents: { portal: { user: 'dana' } },
    rules: [rule('guard')],
  };
  expect(await admin.config.get()).toEqual({ version: 6, document });
  expect(await admin.rules.list().toArray()).toMatchObject([{ name: 'guard', tools: ['*'], when: 'true' }]);

  await expect(admin.users.delete('dana')).rejects.toMatchObject({
    problems: [{ path: ['agents', 'portal', 'user'], line: null }],
  });
  await admin.rules.delete('guard');
  await admin.agents.delete('portal');
  await admin.users.delete('dana');
  await admin.tools.deleteEntry('crm', 'find');
  await admin.servers.delete('crm');

  const history = await admin.config.history().toArray();
  expect(history[0]).toMatchObject({
    version: 11,
    author: adminId,
    changes: [{ path: 'servers.crm', kind: 'removed' }],
  });
  expect((await admin.config.get(6)).document).toEqual(document);
});

test.each(['missing', 'constructor', '__proto__'])('%j is not found in an empty config', async (name) => {
  const { admin } = await plane.createTenant();
  await expect(admin.agents.delete(name)).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await expect(admin.tools.putEntry(name, 'find', low)).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await expect(admin.tools.list({ server: name }).toArray()).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test('apply shows what each pattern matched, and warns with the line', async () => {
  const { admin, apply, slug, enroll } = await plane.createTenant();
  await apply({ servers: { crm } });
  await (await enroll()).report('crm', [discovered('find'), discovered('find_all')]);

  const { matches, warnings } = await admin.config.apply(`tenant: ${slug}
servers:
  crm:
    url: ${crm.url}
    tools:
      "find*": { risk: low, scopes: [read] }
      fnid: { risk: low, scopes: [read] }`);

  expect(matches).toMatchObject([
    { pattern: 'find*', names: ['find', 'find_all'] },
    { pattern: 'fnid', names: [] },
  ]);
  expect(warnings).toMatchObject([{ line: 7, message: expect.stringContaining('fnid') }]);
  expect((await admin.config.review()).matches).toEqual(matches);
});

test("a user's id is stable, but never passes to another person who is given the name", async () => {
  const { admin, apply } = await plane.createTenant();
  const idAs = async (email) => {
    await apply({ users: { dana: { email } } });
    return (await admin.users.list().toArray()).find(({ name }) => name === 'dana').id;
  };
  const id = await idAs('dana@example.com');
  expect(await idAs('dana@example.org')).toBe(id);
  await apply({});
  expect(await admin.users.get(id)).toMatchObject({ email: 'dana@example.org', removedAt: expect.any(String) });
  expect(await idAs('dana@example.org')).toBe(id);
  await apply({});
  expect(await idAs('another.dana@example.com')).not.toBe(id);
});

test('lists are searched and filtered, and the config is read in parts', async () => {
  const { admin, apply, enroll } = await plane.createTenant();
  await apply({
    users: { dana: { email: 'Dana@example.com', groups: ['sales'] }, kim: { email: 'k+m@example.com' } },
    agents: { portal: { user: 'dana' }, nightly: { scopes: ['read:sales'] } },
  });
  const names = async (listing) => (await listing.toArray()).map(({ name }) => name);
  expect(await names(admin.agents.list({ search: 'DANA' }))).toEqual(['portal']);
  expect(await names(admin.agents.list({ search: 'sales' }))).toEqual(['nightly']);
  for (const text of ['dana@', 'SALES']) expect(await names(admin.users.search(text))).toEqual(['dana']);
  expect(await names(admin.users.search('+'))).toEqual(['kim']);
  expect((await admin.config.part(['agents'], { agent: 'portal' })).document).toEqual({
    agents: { portal: { user: 'dana' } },
  });

  for (const agent of ['portal', 'nightly']) await admin.locks.lock({ agent });
  expect(await admin.locks.list({ agents: ['portal'] }).toArray()).toMatchObject([{ agent: 'portal' }]);
  const [locked, plain] = [await enroll(), await enroll()];
  locked.status.localLocks = [{ agent: 'portal', reason: null, createdAt: new Date().toISOString(), until: null }];
  await Promise.all([locked.poll({ origins: ['https://edge.example.com'] }), plain.poll()]);
  expect(await admin.gateways.list({ onlyLocked: true }).toArray()).toMatchObject([
    { id: locked.id, origins: ['https://edge.example.com'] },
  ]);
});

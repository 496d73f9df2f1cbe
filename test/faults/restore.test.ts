import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startPrivatePostgres } from '@toolgate/control-plane/private-postgres';
import { Toolgate } from '@toolgate/sdk';
import {
  callIdOf,
  createTenant,
  deploy,
  Dice,
  open,
  outcomeOf,
  refusalOf,
  runCli,
  soakSize,
  startControlPlane,
  startGateway,
  startUpstream,
  succeeded,
  TempDir,
  tireless,
  Traffic,
  until,
} from '@toolgate/testkit';
import { acceptInvitation, PASSWORD, postAuth } from '@toolgate/testkit/people';
import pg from 'pg';
import { pino } from 'pino';
import { expect, test } from 'vitest';

const echo = async (client) => outcomeOf(await client.call('crm__echo', {}));
const errorOf = (result) => [result.code, result.json()[0].error.message];

async function sql(url, ...statements) {
  const client = new pg.Client(url);
  await client.connect();
  for (const statement of statements) await client.query(statement);
  await client.end();
}

const heardFromAll = (api) =>
  until('every gateway to be heard', async () => {
    const recovery = await api.recovery.get();
    return recovery?.unheardGateways.length === 0 && recovery;
  });

test('a restore revives no revoked key, spent approval or budget, old password or erased person, loses no lock, and gateways resend what it lacks', async () => {
  await using crm = await startUpstream();
  await using plane = await startControlPlane();
  const agents = Object.fromEntries(['ada', 'bob', 'cy'].map((name) => [name, { scopes: ['*'] }]));
  // oxlint-disable-next-line unicorn/no-thenable -- the key's name in toolgate.yaml
  const rules = [{ name: 'ask', when: 'has(args.ask)', then: 'admin_approval_required' }];
  const users = Object.fromEntries(
    ['pat', 'max', 'eve'].map((name) => [name, { email: `${name}@example.com`, role: 'manager' }]),
  );
  const budgets = [{ name: 'cash', tools: ['bank__echo'], max: 1, per: '1d' }];
  const config = { agents: { ...agents, eves: { user: 'eve' } }, rules, users, budgets, approvals: { wait: '10ms' } };
  await using acme = await deploy({ servers: { crm, bank: crm }, ...config }, { plane });
  const { tenant } = acme;
  const { api } = tenant;
  const [ada, bob, cy] = await Promise.all(['ada', 'bob', 'cy'].map((agent) => acme.connect(agent)));
  const ask = async () => outcomeOf(await ada.call('crm__echo', { ask: true }));
  const later = async () => outcomeOf(await ada.call('crm__echo', { later: true }));
  const pay = async () => outcomeOf(await ada.call('bank__echo', {}));
  const invitePat = async () => acceptInvitation((await api.users.invite('pat')).url);
  const local = (...args) => runCli([...args, '--data-dir', plane.dataDir, '--json']);
  const file = plane.home.join('monday.backup');
  const operator = new Toolgate({ url: plane.url, key: plane.operatorKey });
  const spare = new Toolgate({ url: plane.url, key: (await operator.tenants.createAdminKey(tenant.slug)).adminKey });
  const token = await tenant.enroll('late');
  expect(await ask()).toBe('APPROVAL_REQUIRED');
  await api.approvals.approve((await api.approvals.list().toArray())[0].id);
  await invitePat();

  expect((await local('backup', file)).json()).toMatchObject([{ encryptionKey: expect.stringContaining('.key') }]);

  expect([await ask(), await pay()]).toEqual(['success', 'success']);
  await invitePat();
  await using late = await startGateway({ token });
  const keys = await api.keys.list().toArray();
  await api.keys.revoke(keys.find(({ agent }) => agent === 'bob').id);
  await api.keys.revoke(keys.findLast(({ userId }) => userId).id);
  await acme.apply({
    // oxlint-disable-next-line unicorn/no-thenable -- as above
    rules: [...rules, { name: 'later', when: 'has(args.later)', then: 'deny' }],
    agents,
    users: { ...users, max: { ...users.max, role: 'viewer' } },
  });
  const [erased] = (await api.privacy.erasePerson('eve', 'She asked')).userIds;
  await api.locks.lock({ agent: 'cy' }, { waitMs: 30_000 });
  const events = await acme.audited(3);
  await plane.stop();

  expect(errorOf(await local('restore', file))).toEqual([1, expect.stringContaining("a control plane's data")]);
  expect((await local('restore', file, '--replace')).json()).toMatchObject([{ restored: true }]);
  await plane.start();

  await until('the later gateway', async () => (await api.gateways.list().toArray()).length === 2);
  const recovery = await heardFromAll(api);
  expect(recovery.changes).toContainEqual(expect.objectContaining({ path: 'rules.later', kind: 'removed' }));
  expect([recovery.closedBudgets, await pay()]).toEqual([['cash'], 'RATE_LIMITED']);
  const signIn = { tenant: tenant.slug, email: 'pat@example.com', password: PASSWORD };
  expect(await (await postAuth(plane.url, 'sign-in', signIn)).json()).toMatchObject({ code: 'WRONG_PASSWORD' });
  const statuses = Object.fromEntries((await api.users.list().toArray()).map(({ name, status }) => [name, status]));
  expect(statuses).toMatchObject({ pat: 'active', max: 'disabled', eve: 'disabled' });
  expect(recovery.takenBack).toEqual(expect.arrayContaining(['lock on agent cy', 'enrolled gateway late']));
  expect((await acme.audited(events.length + 1)).slice(0, -1)).toEqual(events);
  expect(await echo(ada)).toBe('success');
  expect(await later()).toBe('POLICY_DENIED');
  await expect(spare.viewer()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  expect(await api.gateways.listTokens().toArray()).toEqual([]);
  await expect(api.recovery.accept('stale')).rejects.toMatchObject({ code: 'VERSION_CONFLICT' });
  await expect(api.recovery.accept(recovery.digest)).rejects.toMatchObject({ code: 'STILL_IN_CONFIG' });

  await tenant.apply({ ...(await api.config.get()).document, agents });
  const { digest } = await api.recovery.get();
  expect((await tenant.cli('recovery', 'show')).stdout).toContain(`recovery accept ${digest}`);
  expect((await tenant.cli('recovery', 'accept', digest)).code).toBe(0);
  await expect(api.privacy.reveal(erased, 'Is she back?')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  expect(await pay()).toBe('RATE_LIMITED');
  expect([await api.budgets.reopen(), await pay()]).toEqual([{ names: ['cash'] }, 'success']);
  await until('the restored config', async () => (await later()) === 'success');
  expect([await echo(bob), await echo(cy), await ask()]).toEqual(['HTTP 401', 'LOCKED', 'APPROVAL_REQUIRED']);
  expect(await api.keys.list({ agent: 'bob' }).toArray()).toMatchObject([{ revokedAt: expect.any(String) }]);
  await api.locks.unlock({ agent: 'cy' });
  await until(
    'the lock to lift',
    async () => (await echo(await acme.connect('cy', { url: late.mcpUrl }))) === 'success',
  );
}, 300_000);

test('a backup from before every rotation, a suspension and a deletion loses no lock, revocation or event', async () => {
  await using crm = await startUpstream();
  await using plane = await startControlPlane();
  const setup = { servers: { crm }, agents: { ada: { scopes: ['*'] }, bob: { scopes: ['*'] } } };
  await using acme = await deploy(setup, { plane });
  await using paused = await deploy(setup, { plane });
  const gone = await createTenant(plane);
  const { api } = acme.tenant;
  const operator = new Toolgate({ url: plane.url, key: plane.operatorKey });
  const local = async (...args) => (await runCli([...args, '--data-dir', plane.dataDir, '--json'])).json()[0];
  const [file, oldKey] = [plane.home.join('backup'), plane.home.join('old.key')];
  await local('backup', file);
  copyFileSync(join(plane.dataDir, 'encryption.key'), oldKey);

  const env = { TOOLGATE_URL: plane.url, TOOLGATE_KEY: plane.operatorKey };
  expect((await runCli(['encryption-key', 'rotate', '--json'], { env })).json()).toMatchObject([{ retiring: null }]);
  await api.signingKeys.rotate();
  await api.gateways.rotateKey((await acme.status()).id);
  await until('the new key', () => acme.gateway.logs.includes("Replaced the gateway's key"));
  await acme.apply({ offlineFor: '3d' });
  await api.keys.revoke((await api.keys.list({ agent: 'bob' }).toArray())[0].id);
  expect(await echo(await acme.connect('ada'))).toBe('success');
  await api.locks.lock({ agent: 'ada' }, { waitMs: 30_000 });
  await operator.tenants.suspend(paused.tenant.slug);
  expect((await gone.cli('tenants', 'delete', gone.slug, '--confirm', gone.slug)).code).toBe(0);
  const events = await acme.audited(1);
  await operator.tenants.rotateOperatorKey();
  await plane.stop();

  expect(await local('restore', file, '--replace')).toMatchObject({ error: { code: 'WRONG_ENCRYPTION_KEY' } });
  expect(await local('restore', file, '--replace', '--key-file', oldKey)).toMatchObject({ restored: true });
  await plane.start();

  await expect(operator.viewer()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  await expect(gone.api.viewer()).rejects.toMatchObject({ code: 'TENANT_SUSPENDED' });
  const { tenants } = new Toolgate({ url: plane.url, key: plane.ready.operatorKey });
  await tenants.resume(gone.slug);
  expect(await gone.api.viewer()).toMatchObject({ role: 'admin' });

  const { takenBack, changes, digest } = await heardFromAll(api);
  const lines = [/^key of gateway/, /^lock on agent ada/, /^revoked key/, /must enrol again/];
  expect(takenBack).toEqual(lines.map((line) => expect.stringMatching(line)));
  expect(changes).toContainEqual(expect.objectContaining({ path: 'offlineFor' }));
  expect(await acme.audited(1)).toEqual(events);
  await until('the remedy', () => acme.gateway.logs.includes('lacks the signing key'));
  await expect(api.signingKeys.rotate()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  await api.recovery.accept(digest);
  await using successor = await startGateway({ token: await acme.tenant.enroll('successor') });
  const there = (agent) => echo(acme.client(agent, { url: successor.mcpUrl }));
  expect([await there('ada'), await there('bob')]).toEqual(['LOCKED', 'HTTP 401']);

  await until('the suspension', () =>
    paused.tenant.api.viewer().then(
      () => false,
      ({ code }) => code === 'TENANT_SUSPENDED',
    ),
  );
  await tenants.resume(paused.tenant.slug);
  expect(await paused.tenant.api.locks.list().toArray()).toEqual([]);
  await until('calls to resume', async () => (await echo(paused.client('ada'))) === 'success');
}, 300_000);

test('with an ordinary database owner, a bad file or key is refused, and an unannounced rollback is found', async () => {
  await using dir = new TempDir();
  const postgres = await startPrivatePostgres({ dir: dir.join('postgres'), log: pino({ enabled: false }) });
  await using _ = { [Symbol.asyncDispose]: () => postgres.stop() };
  const urlOf = (name) => postgres.url.replace(/\/\/.*@/, '//owner:p%40ss@').replace(/postgres$/, name);
  await sql(
    postgres.url,
    `CREATE ROLE owner LOGIN CREATEROLE PASSWORD 'p@ss'`,
    ...['first', 'second'].map((name) => `CREATE DATABASE ${name} OWNER owner`),
  );
  await using plane = await startControlPlane({ env: { DATABASE_URL: urlOf('first') } });
  await using crm = await startUpstream();
  await using acme = await deploy({ servers: { crm } }, { plane });
  const idle = await createTenant(plane);
  const { api } = acme.tenant;
  const on = (name, ...args) => runCli([...args, '--json'], { cwd: dir.path, env: { DATABASE_URL: urlOf(name) } });
  const key = ['--key-file', join(plane.dataDir, 'encryption.key')];

  expect((await on('first', 'backup', 'whole')).code).toBe(0);
  writeFileSync(dir.join('cut'), readFileSync(dir.join('whole')).subarray(0, -100));
  writeFileSync(dir.join('foreign'), 'PGDMP');
  const refusals = await Promise.all([
    on('second', 'restore', 'cut', ...key),
    on('second', 'restore', 'foreign', ...key),
    on('second', 'restore', 'whole', '--key-file', 'foreign'),
    on('first', 'restore', 'whole', '--replace', ...key),
  ]);
  expect(refusals.map(errorOf)).toEqual([
    [2, expect.stringContaining('cut off')],
    [2, expect.stringContaining('not a Toolgate backup')],
    [1, expect.stringContaining('holds another one')],
    [1, expect.stringContaining('is using the database')],
  ]);
  expect((await on('second', 'restore', 'whole', ...key)).json()).toMatchObject([{ restored: true }]);
  await sql(urlOf('second'), 'DROP TABLE toolgate_restored');

  // A lease that is longer than a stranger may send.
  await sql(
    postgres.url.replace(/postgres$/, 'first'),
    `INSERT INTO superseded SELECT '${acme.tenant.id}', 'other', repeat('x', 2000) || n, n FROM generate_series(1, 3500) AS n`,
  );
  const operator = new Toolgate({ url: plane.url, key: plane.operatorKey });
  await operator.tenants.rotateOperatorKey();
  await api.locks.lock({ agent: 'ada' }, { waitMs: 30_000 });
  await Promise.all([acme.gateway.stop(), plane.stop()]);
  await plane.start({ env: { DATABASE_URL: urlOf('second') } });
  // These take the restored serials past the gateway's.
  await api.locks.lock({ agent: 'bob' }, { waitMs: 0 });
  await api.locks.unlock({ agent: 'bob' }, { waitMs: 0 });
  await acme.gateway.start();

  expect(await heardFromAll(api)).toMatchObject({ takenBack: ['lock on agent ada'], changes: [] });
  expect([await echo(await acme.connect('ada')), await echo(await acme.connect('bob'))]).toEqual(['LOCKED', 'success']);
  expect(await idle.api.recovery.get()).toBeNull();
  await expect(operator.viewer()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
}, 300_000);

test.runIf(soakSize(0, 1))(
  'restores of random backups under load undo no lock, revocation, spend or event',
  async () => {
    const dice = new Dice('restores');
    await using crm = await startUpstream({ tools: { echo: {}, send: {} } });
    await using plane = await startControlPlane();
    const unused = Array.from({ length: 80 }, (_, index) => `agent-${index}`);
    const agents = Object.fromEntries(['ada', ...unused].map((name) => [name, tireless]));
    const servers = { crm: crm.config({ tools: { echo: open, send: { ...open, risk: 'high' } } }) };
    await using acme = await deploy({ servers, agents, approvals: { wait: '10ms' } }, { plane });
    const { api } = acme.tenant;
    const local = (...args) => runCli([...args, '--data-dir', plane.dataDir]).then(succeeded);
    const send = (agent) => acme.client(agent).call('crm__send', { agent });
    const ada = await acme.connect();
    await using traffic = new Traffic(() => ada.call('crm__echo').finally(() => dice.pause(50)));

    /** By agent, what its call must end in from now on. */
    const lasting = new Map();
    const [approved, backups] = [[], []];
    const deeds = [
      (agent) => api.locks.lock({ agent }, { waitMs: 30_000 }).then(() => lasting.set(agent, 'LOCKED')),
      async (agent) => {
        await api.keys.revoke((await api.keys.list({ agent }).toArray())[0].id);
        await until('the revocation', async () => (await echo(acme.client(agent))) === 'HTTP 401');
        lasting.set(agent, 'HTTP 401');
      },
      async (agent) => {
        await api.approvals.approve(refusalOf(await send(agent)).approvalId);
        approved.push(agent);
      },
      () => acme.apply({ offlineFor: `${unused.length}d` }),
    ];
    async function act() {
      for (let left = dice.between(1, 6); left > 0; left--) await dice.pick(deeds)(unused.pop());
    }

    for (let round = 0; round < 4; round++) {
      await act();
      backups.push(plane.home.join(`${round}.backup`));
      await Promise.all([local('backup', backups.at(-1)), act()]);
      for (const agent of approved.splice(0)) {
        expect(outcomeOf(await send(agent))).toBe('success');
        lasting.set(agent, 'APPROVAL_REQUIRED');
      }
      await plane.stop();
      await local('restore', dice.oneIn(2) ? dice.pick(backups) : backups.at(-1), '--replace');
      await plane.start();
      await heardFromAll(api);
      // The digest changes when the gateway reports its tools again.
      await until('the recovery to be accepted', async () =>
        api.recovery.accept((await api.recovery.get()).digest).catch(() => false),
      );
      await acme.apply({ offlineFor: `${100 + round}d` });
      for (const [agent, outcome] of lasting)
        expect([round, agent, outcomeOf(await send(agent))]).toEqual([round, agent, outcome]);
    }

    await traffic.stop();
    const events = await acme.audited(traffic.replies.length, ({ agentId, tool }) => agentId === 'ada' && tool);
    expect([traffic.failures, new Set(traffic.replies.map(outcomeOf))]).toEqual([[], new Set(['success'])]);
    expect(events.map(({ callId }) => callId).sort()).toEqual(traffic.replies.map(callIdOf).sort());
  },
);

import { createPrivateKey, hashKey } from '@toolgate/signing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { discovered, SyncClient } from '../../testing/sync-client.ts';
import { startTestPlane } from '../../testing/test-plane.ts';

let plane;
beforeAll(async () => void (plane = await startTestPlane()));
afterAll(() => plane.stop());

const crm = { url: 'https://crm.example.com/mcp', tools: { '*': { risk: 'low', scopes: ['read'] } } };

/** Starts a long poll, and returns once the control plane holds it. */
async function waitingPoll(gateway, signal?) {
  const nonce = crypto.randomUUID();
  const answer = gateway.poll({ wait: true, nonce }, signal).catch((error) => error);
  await expect.poll(() => plane.sql('SELECT FROM gateways WHERE strpos(last_poll, $1) > 0', [nonce])).toHaveLength(1);
  return { answer };
}

test("a bundle holds the group's servers with their pins, and the tenant's users and keys", async () => {
  const acme = await plane.createTenant();
  const users = { dana: { email: 'dana@example.com' } };
  const servers = { crm, lab: { ...crm, group: 'lab' } };
  const { agentKeys } = await acme.apply({ offlineFor: '2h', servers, users, agents: { portal: { user: 'dana' } } });
  const [gateway, lab] = [await acme.enroll(), await acme.enroll('lab')];
  const find = discovered('find');
  await lab.report('lab', [discovered('mix')]);
  const serial = await gateway.report('crm', [find]);

  const { bundle, lease } = await gateway.poll({ nonce: 'once' });

  expect(Object.keys(bundle.config.servers)).toEqual(['crm']);
  expect(bundle).toMatchObject({
    tenantId: acme.tenantId,
    group: 'default',
    serial,
    configVersion: 1,
    users: [{ name: 'dana', id: expect.stringMatching(/^usr_\w{26}$/) }],
    keys: [{ agent: 'portal', hash: hashKey(agentKeys.portal), expiresAt: null }],
    items: [{ server: 'crm', name: 'find', state: 'matching', pin: { definition: find.definition } }],
  });
  expect(bundle.expiresAt - lease.issuedAt).toBeCloseTo(7_200_000, -5);
  expect(lease).toMatchObject({ gatewayId: gateway.id, nonce: 'once', revokedKeys: [] });
  expect(lease.renews).toEqual({ serial, expiresAt: lease.issuedAt + 7_200_000 });
  expect((await gateway.poll()).bundle).toBeUndefined();
});

test('a gateway that enrols before any config gets an empty bundle', async () => {
  const gateway = await (await plane.createTenant()).enroll();
  expect(await gateway.bundle()).toMatchObject({ configVersion: 0, keys: [], items: [] });
});

test('the gateways of a group share one build of each bundle', async () => {
  const acme = await plane.createTenant();
  const gateways = [await acme.enroll(), await acme.enroll()];
  const [first, second] = [await gateways[0].bundle(), await gateways[1].bundle()];
  expect(second).toEqual(first);
});

test('a change on one replica ends the polls that wait on another', async () => {
  const acme = await plane.createTenant();
  const gateway = await acme.enroll();
  gateway.url = (await plane.startReplica()).url;
  await gateway.poll();
  const { answer } = await waitingPoll(gateway, AbortSignal.timeout(15_000));

  await acme.apply({ servers: { crm } });

  expect((await answer).bundle.configVersion).toBe(1);
});

test('a revocation goes ahead of the bundle, and stays in every later lease', async () => {
  const acme = await plane.createTenant();
  await acme.apply({ agents: { nightly: {} } });
  const [key] = await acme.admin.keys.list({ agent: 'nightly' }).toArray();
  const gateway = await acme.enroll();
  const before = await gateway.poll();
  const { answer } = await waitingPoll(gateway, AbortSignal.timeout(15_000));

  await acme.admin.keys.revoke(key.id);

  const { lease, bundle } = await answer;
  expect(bundle).toBeUndefined();
  expect(lease.revocationSerial).toBeGreaterThan(before.lease.revocationSerial);
  expect(lease.revokedKeys).toEqual([{ id: key.id, from: 0 }]);
  expect(await gateway.poll({ wait: true })).toMatchObject({
    bundle: { keys: [] },
    lease: { revokedKeys: [{ id: key.id }] },
  });
});

test('more polls can wait than there are database connections', async () => {
  const acme = await plane.createTenant();
  const answers = [];
  for (let count = 0; count < 15; count++) {
    const gateway = await acme.enroll();
    await gateway.poll();
    answers.push((await waitingPoll(gateway)).answer);
  }
  await acme.apply({ servers: { crm } });
  expect((await Promise.all(answers)).map(({ bundle }) => bundle.configVersion)).toEqual(Array(15).fill(1));
});

test('a short offlineFor is renewed before it runs out', async () => {
  const acme = await plane.createTenant();
  await acme.apply({ offlineFor: '6s' });
  const gateway = await acme.enroll();
  const first = await gateway.poll();
  const second = await gateway.poll({ wait: true });
  expect(second.lease.issuedAt).toBeLessThan(first.lease.renews.expiresAt);
  expect((await gateway.bundle()).expiresAt).toBeGreaterThan(first.bundle.expiresAt);
});

test('shutdown answers the polls that wait', async () => {
  const gateway = await (await plane.createTenant()).enroll();
  const replica = await plane.startReplica();
  gateway.url = replica.url;
  await gateway.poll();
  const { answer } = await waitingPoll(gateway);
  await replica.stop();
  expect((await answer).lease.gatewayId).toBe(gateway.id);
});

test.each([-86_400_000, 86_400_000])('a proof that is %d ms off gets the time and nothing else', async (offset) => {
  const acme = await plane.createTenant();
  await acme.apply({ servers: { crm } });
  const gateway = await acme.enroll();
  gateway.clockOffsetMs = offset;

  const { lease, bundle } = await gateway.poll({ wait: true });

  expect(bundle).toBeUndefined();
  expect(lease.issuedAt).toBeCloseTo(Date.now(), -5);
  expect(await acme.admin.gateways.list().toArray()).toMatchObject([{ lastSeenAt: null }]);
  await expect(gateway.report('crm', [])).rejects.toMatchObject({ code: 'STALE_PROOF', status: 401 });
});

test('a proof with the wrong key, or for another tenant, is refused', async () => {
  const [acme, other] = [await plane.createTenant(), await plane.createTenant()];
  const { url, key, enrollment } = await acme.enroll();
  const wrongKey = new SyncClient(url, acme.tenantId, await createPrivateKey(), enrollment);
  const wrongTenant = new SyncClient(url, other.tenantId, key, enrollment);
  await expect(wrongKey.poll()).rejects.toMatchObject({ code: 'BAD_SIGNATURE', status: 401 });
  await expect(wrongTenant.poll()).rejects.toMatchObject({ code: 'UNKNOWN_GATEWAY', status: 401 });
});

test('a message in an unknown format is refused with the remedy', async () => {
  const gateway = await (await plane.createTenant()).enroll();
  await expect(gateway.poll({ format: 99 })).rejects.toMatchObject({ code: 'UNREADABLE_MESSAGE', status: 400 });
});

test('a revoked gateway is told so in its waiting poll, and is refused all else', async () => {
  const acme = await plane.createTenant();
  await acme.apply({ servers: { crm } });
  const gateway = await acme.enroll();
  await gateway.poll();
  const { answer } = await waitingPoll(gateway, AbortSignal.timeout(15_000));

  expect(await acme.admin.gateways.revoke(gateway.id)).toMatchObject({ online: false, revokedAt: expect.any(String) });

  expect(await answer).toMatchObject({ lease: { revoked: true }, bundle: undefined });
  expect(await gateway.poll({ bundleSerial: null })).toMatchObject({ lease: { revoked: true }, bundle: undefined });
  await expect(gateway.report('crm', [])).rejects.toMatchObject({ code: 'GATEWAY_REVOKED' });
});

test('a gateway that hangs up goes offline, so that nobody waits for it', async () => {
  const acme = await plane.createTenant();
  const gateway = await acme.enroll();
  await gateway.poll();
  const hangUp = new AbortController();
  await waitingPoll(gateway, hangUp.signal);
  expect(await acme.admin.gateways.list().toArray()).toMatchObject([{ online: true, inSync: true }]);

  hangUp.abort();

  await expect.poll(() => acme.admin.gateways.list().toArray()).toMatchObject([{ online: false }]);
  await acme.apply({ servers: { crm } });
  expect(await acme.admin.gateways.waitForSync()).toEqual([]);
});

test.each([
  ['knew what it has dropped', 10_000, ['pat']],
  ['is older than that', 0, ['max', 'pat']],
])(
  'a lease keeps 10,000 changes of a kind, and errs on the safe side for a backup that %s',
  async (_, backupAt, disabled) => {
    const acme = await plane.createTenant();
    const sql = (text, ...more) => plane.sql(text, [acme.tenantId, ...more]);
    const users = (role) => ({
      max: { email: 'max@example.com', role: 'manager' },
      pat: { email: 'pat@example.com', role },
    });
    await acme.apply({ users: users('manager') });
    await sql(`INSERT INTO superseded SELECT $1, 'role', 'usr_' || at, at FROM generate_series(1, 10000) AS at`);
    await acme.apply({ users: users('viewer') });
    const gateway = await acme.enroll();
    const { superseded } = (await gateway.poll()).lease.withdrawn;
    expect(superseded).toHaveLength(10_001);
    expect(superseded.filter(({ at }) => at === 1)).toEqual([{ kind: 'role', id: '*', at: 1 }]);

    await sql('DELETE FROM superseded WHERE tenant_id = $1 AND at > $2', backupAt);
    await sql('DELETE FROM gateway_leases WHERE tenant_id = $1');
    await gateway.showLease();

    const people = await acme.admin.users.list().toArray();
    expect(people.flatMap(({ name, status }) => (status === 'disabled' ? [name] : [])).sort()).toEqual(disabled);
  },
);

test("a lease that tells of a known rotation of the operator key waits for no other tenant's recovery", async () => {
  const acme = await plane.createTenant();
  await plane.sql(`INSERT INTO tombstones VALUES ('operator keys', '2020-01-01')`);
  const gateway = await acme.enroll();
  await gateway.poll();
  await plane.sql('DELETE FROM gateway_leases WHERE tenant_id = $1', [acme.tenantId]);
  const other = await plane.holdLock('SELECT FROM tombstones FOR UPDATE');

  await gateway.showLease().finally(() => other.end());

  expect(await acme.admin.recovery.get()).toMatchObject({ takenBack: [] });
});

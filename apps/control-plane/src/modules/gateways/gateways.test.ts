import { createPrivateKey, decodeEnrollmentToken, fingerprintOf } from '@toolgate/signing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { SyncClient } from '../../testing/sync-client.ts';
import { startTestPlane } from '../../testing/test-plane.ts';
import { GatewayHousekeeping } from './gateway.jobs.ts';

let plane;
beforeAll(async () => void (plane = await startTestPlane()));
afterAll(() => plane.stop());

const invalidToken = { code: 'INVALID_TOKEN', status: 401 };
const health = (server, state, problem = null) => ({
  server,
  state,
  problem,
  protocolVersion: null,
  serverVersion: null,
});

test("a token names the tenant's signing key, and works once even in a race", async () => {
  const { admin } = await plane.createTenant();
  const { token } = await admin.gateways.enroll({ name: 'edge', group: 'lab' });

  const outcomes = await Promise.allSettled(Array.from({ length: 8 }, () => SyncClient.enroll(token)));

  const [winner, ...others] = outcomes.flatMap(({ value }) => value ?? []);
  expect(others).toEqual([]);
  expect(await fingerprintOf(winner.enrollment.signingKey)).toBe(decodeEnrollmentToken(token).fingerprint);
  expect(await admin.gateways.list().toArray()).toMatchObject([{ id: winner.id, name: 'edge', group: 'lab' }]);
  await expect(SyncClient.enroll(token)).rejects.toMatchObject(invalidToken);
});

test('an enrolment that is repeated with the same key gets the same answer, unless it was revoked', async () => {
  const { admin } = await plane.createTenant();
  const { token } = await admin.gateways.enroll({ name: 'edge' });
  const key = await createPrivateKey();
  const [first, second] = await Promise.all([SyncClient.enroll(token, key), SyncClient.enroll(token, key)]);
  expect(second.enrollment).toEqual(first.enrollment);

  await admin.gateways.revoke(first.id);
  await expect(SyncClient.enroll(token, key)).rejects.toMatchObject({ code: 'GATEWAY_REVOKED' });
});

test('a reusable token enrols many gateways, which outlive it', async () => {
  const { admin } = await plane.createTenant();
  const { id, token } = await admin.gateways.enroll({ name: 'fleet', reusable: true });
  const [first, second] = await Promise.all([SyncClient.enroll(token), SyncClient.enroll(token)]);
  expect(first.id).not.toBe(second.id);

  await admin.gateways.revokeToken(id);

  await expect(SyncClient.enroll(token)).rejects.toMatchObject(invalidToken);
  expect((await first.poll()).lease.gatewayId).toBe(first.id);
});

test('a token expires', async () => {
  const { admin } = await plane.createTenant();
  const { token } = await admin.gateways.enroll({ name: 'edge', expiresIn: '20ms' });
  await expect.poll(() => admin.gateways.listTokens().toArray()).toEqual([]);
  await expect(SyncClient.enroll(token)).rejects.toMatchObject(invalidToken);
});

test('a gateway is in sync once it reports the latest bundle in force', async () => {
  const { admin, apply, enroll } = await plane.createTenant();
  const gateway = await enroll();
  await gateway.poll();
  await apply({ servers: { crm: { url: 'https://crm.example.com/mcp' } } });
  const pending = () => admin.gateways.waitForSync({ timeoutMs: 0 });

  await gateway.poll();
  expect(await pending()).toMatchObject([{ inSync: false, configVersion: 0 }]);
  gateway.status.servers = [health('crm', 'connecting')];
  await gateway.poll();
  expect(await pending()).toMatchObject([{ inSync: true, configVersion: 1, spool: { limitBytes: 2 ** 32 } }]);

  const waiting = admin.gateways.waitForSync();
  gateway.status.servers = [health('crm', 'healthy')];
  await gateway.poll();
  expect(await waiting).toEqual([]);
});

test('a gateway that refuses the latest bundle says why, and is not waited for', async () => {
  const { admin, enroll } = await plane.createTenant();
  const gateway = await enroll();
  const { serial } = await gateway.bundle();
  const bundleProblem = 'It cannot be stored: \0\ud800';
  await gateway.poll({ bundleSerial: serial, status: { ...gateway.status, active: null, bundleProblem } });
  expect(await admin.gateways.waitForSync({ timeoutMs: 600_000 })).toMatchObject([{ bundleProblem, inSync: false }]);
});

test('a gateway that is ahead of the control plane gets no older bundle, and is shown as such', async () => {
  const { admin, enroll } = await plane.createTenant();
  const gateway = await enroll();
  const status = { ...gateway.status, active: { serial: 99, configVersion: 9 } };
  expect((await gateway.poll({ bundleSerial: 99, status })).bundle).toBeUndefined();
  expect(await admin.gateways.list().toArray()).toMatchObject([{ bundleProblem: expect.stringContaining('backup') }]);
});

test('servers are listed with their health, and without anything that may be a secret', async () => {
  const { admin, apply, enroll } = await plane.createTenant();
  await apply({
    servers: {
      a: { url: 'https://a.example.com/mcp?token=planted#planted', headers: { Token: 'planted' } },
      b: { command: ['/opt/bin/node', 'server.js', '--token=planted'], env: { TOKEN: 'planted' }, group: 'lab' },
      c: { url: { secret: 'C_URL' } },
    },
  });
  const gateway = await enroll();
  gateway.status.servers = [health('a', 'unreachable', 'Connection refused.'), health('b', 'healthy')];
  await gateway.poll();

  const servers = await admin.servers.list().toArray();

  expect(servers).toMatchObject([
    {
      target: 'https://a.example.com/mcp',
      health: [{ gateway: 'edge', state: 'unreachable', problem: 'Connection refused.' }],
    },
    { source: 'command', target: 'node', health: [] },
    { target: 'secret C_URL' },
  ]);
  expect(JSON.stringify(servers)).not.toContain('planted');
});

test('replicas that are scaled away or replaced are not missed, but the last one and one that vanished are', async () => {
  const { admin, apply } = await plane.createTenant();
  await apply({ agents: { nightly: {} } });
  const { token } = await admin.gateways.enroll({ name: 'pod', reusable: true });
  async function replica() {
    const gateway = await SyncClient.enroll(token);
    await gateway.poll();
    return gateway;
  }
  const listed = async () => (await admin.gateways.list().toArray()).map(({ id }) => id).sort();
  const [scaledAway, crashed, successor] = [await replica(), await replica(), await replica()];
  const age = (gateway, by) =>
    plane.sql('UPDATE gateways SET last_seen_at = now() - $2::interval, online_until = NULL WHERE id = $1', [
      gateway.id,
      by,
    ]);

  // The successor joins after the one that crashes is last heard of, but before the other.
  await plane.sql(
    `UPDATE gateways SET enrolled_at = now() - interval '30 min', online_until = now() + interval '1h' WHERE id = $1`,
    [successor.id],
  );

  await scaledAway.leave();
  expect(await listed()).toEqual([crashed.id, successor.id].sort());
  await scaledAway.poll();
  expect(await listed()).toHaveLength(3);

  await Promise.all([age(crashed, '1 hour'), age(scaledAway, '10 min')]);
  await plane.runJob(GatewayHousekeeping);
  await successor.leave();
  expect(await listed()).toEqual([scaledAway.id, successor.id].sort());
  expect((await admin.gateways.list().toArray()).filter(({ silentSince }) => silentSince)).toMatchObject([
    { id: scaledAway.id },
  ]);
});

test('gateways that have not confirmed a lock come in pages, though replicas share a name', async () => {
  const { admin } = await plane.createTenant();
  const { token } = await admin.gateways.enroll({ name: 'pod', reusable: true });
  const [confirming, online] = await Promise.all([1, 2, 3].map(() => SyncClient.enroll(token)));
  await online.poll();
  const { serial, pendingGateways } = await admin.locks.lock({ all: true }, { waitMs: 0 });
  expect(pendingGateways).toEqual(['pod', 'pod', 'pod']);
  await confirming.poll();
  await confirming.poll();

  const text = `query ($serial: Float!, $onlyOnline: Boolean, $after: String) {
    page: unconfirmedGateways(serial: $serial, onlyOnline: $onlyOnline, first: 1, after: $after) { nodes { online } nextCursor }
    all: pendingGateways(serial: $serial) { online }
  }`;
  const { page: first, all } = await admin.request(text, { serial });
  const { page: second } = await admin.request(text, { serial, after: first.nextCursor });
  expect([...first.nodes, ...second.nodes]).toEqual(all);
  expect([all.length, second.nextCursor]).toEqual([2, null]);
  const { page: connected } = await admin.request(text, { serial, onlyOnline: true });
  expect(connected).toEqual({ nodes: [{ online: true }], nextCursor: null });
});

test('the admin is told what an older gateway cannot enforce, and fields of a newer one are ignored', async () => {
  const { admin, apply, enroll } = await plane.createTenant();
  await apply({ groups: { default: { replicas: 2 } } });
  const gateway = await enroll();
  const sharing = { mode: 'split', replicas: 2, problem: null };
  Object.assign(gateway.status, { features: ['rules', 'future'], sharing: { ...sharing, future: 1 }, future: 1 });

  const { bundle } = await gateway.poll({ future: 1 });

  expect(bundle.requires).toEqual(['replicas']);
  expect(await admin.gateways.list().toArray()).toMatchObject([{ missingFeatures: ['replicas'], sharing }]);
});

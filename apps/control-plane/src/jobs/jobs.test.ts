import { RedisServer, redisProgram } from '@toolgate/testkit';
import getPort from 'get-port';
import { expect, onTestFinished, test } from 'vitest';
import { AuditShipper } from '../testing/audit-shipper.ts';
import { SyncClient } from '../testing/sync-client.ts';
import { startTestPlane } from '../testing/test-plane.ts';

/** Housekeeping first runs when a queue opens, so its work is laid out while the plane has none. */
async function withWorkToDo() {
  const port = await getPort({ host: '127.0.0.1' });
  const plane = await startTestPlane({ redisUrl: `redis://127.0.0.1:${port}` });
  onTestFinished(() => plane.stop());
  const { admin, enroll } = await plane.createTenant();
  const [silent, lively] = [await enroll(), await enroll()];
  await lively.poll();
  await plane.sql(`UPDATE gateways SET last_seen_at = now() - interval '1h' WHERE id = $1`, [silent.id]);
  await admin.gateways.enroll({ name: 'late', expiresIn: '1ms' });
  await admin.gateways.enroll({ name: 'fresh' });
  await new AuditShipper(lively).ship([{ event: 'expired', createdAt: '2020-01-01T00:00:00.000Z' }]);
  await plane.sql(`UPDATE audit_events SET received_at = now() - interval '401d'`);

  const state = async () => ({
    silent: (await admin.gateways.list().toArray()).filter(({ silentSince }) => silentSince).map(({ id }) => id),
    tokens: await plane.sql('SELECT name FROM enrollment_tokens'),
    expired: await admin.audit.count({ event: 'expired' }),
    removals: await admin.audit.count({ event: 'audit.retention.removed' }),
  });
  return {
    plane,
    port,
    admin,
    enroll,
    state,
    done: { silent: [silent.id], tokens: [{ name: 'fresh' }], expired: 0, removals: 1 },
  };
}

test('on PostgreSQL, housekeeping clears expired tokens and events, marks silent gateways, and alerts on those that stay so', async () => {
  const { plane, admin, enroll, state, done } = await withWorkToDo();
  const gateway = await enroll();
  await plane.sql(
    `UPDATE gateways SET silent_since = now() - interval '6 min', report_silence_at = now() - interval '1 min' WHERE id = $1`,
    [gateway.id],
  );
  const alerts = async () =>
    (await admin.alerts.list().toArray()).filter(({ evidence }) => evidence.source === `gateway:${gateway.id}`);
  await plane.startReplica({ redisUrl: undefined });

  await expect.poll(alerts).toMatchObject([{ detector: 'gateway_silence', agentId: null, status: 'open' }]);
  await gateway.poll();
  expect(await alerts()).toMatchObject([{ status: 'resolved' }]);
  await expect.poll(state).toEqual(done);
});

test.skipIf(!redisProgram)('on Redis too, also when it comes up after the control plane', async () => {
  const { plane, port, state, done } = await withWorkToDo();
  await expect.poll(() => plane.logged.join()).toContain('REDIS_URL');

  await using _redis = await Object.assign(new RedisServer(), { port }).start();

  await expect.poll(state).toEqual(done);
  expect(await plane.sql(`SELECT FROM pg_namespace WHERE nspname = 'bullmq'`)).toEqual([]);
});

test('gateways that go silent together each get an alert, which an API replica ends when that one is back', async () => {
  const plane = await startTestPlane({ role: 'api' });
  onTestFinished(() => plane.stop());
  const { admin } = await plane.createTenant();
  const { token } = await admin.gateways.enroll({ name: 'pod', reusable: true });
  const gateways = [];
  while (gateways.length < 51) gateways.push(await SyncClient.enroll(token));
  await plane.sql(
    `UPDATE gateways SET silent_since = now() - interval '6 min', report_silence_at = now() - interval '1 min'`,
  );
  const sources = async (status) =>
    (await admin.alerts.list().toArray())
      .flatMap((alert) => (alert.status === status ? alert.evidence.source : []))
      .sort();
  const expected = gateways.map(({ id }) => `gateway:${id}`);

  await plane.startReplica({ role: 'all' });

  await expect.poll(() => sources('open')).toEqual(expected.toSorted());
  await gateways[0].poll();
  expect(await sources('resolved')).toEqual([expected[0]]);
});

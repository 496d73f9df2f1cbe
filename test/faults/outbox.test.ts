import { Dice, never, Owner, redisProgram, soakSize, startControlPlane, startRedis } from '@toolgate/testkit';
import { startReceiver } from '@toolgate/testkit/receivers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { AuditShipper } from '../../apps/control-plane/src/testing/audit-shipper.ts';
import { startTestOutbox, webhookAt } from '../../apps/control-plane/src/testing/test-outbox.ts';

const encryptionKey = 'k'.repeat(40);

// This control plane never gets a queue, so only the processes that a test starts deliver.
let plane, notRedis;
beforeAll(async () => {
  notRedis = await startReceiver();
  plane = await startTestOutbox({ encryptionKey, redisUrl: `redis://127.0.0.1:${notRedis.port}` });
});
afterAll(() => plane.stop().then(() => notRedis.stop()));

const workerOptions = (env) => ({
  flags: ['--allow-private-host', '127.0.0.1'],
  env: { DATABASE_URL: plane.databaseUrl, TOOLGATE_ENCRYPTION_KEY: encryptionKey, ...env },
});
const startWorker = (env = {}) => startControlPlane(workerOptions(env));
const ids = ({ requests }) => requests.map(({ headers }) => headers['webhook-id']);

/** Has an agent loop, as its gateway would report it. The workers then raise the alert. */
async function tenantWithHook({ url }) {
  const acme = await plane.createTenant({ hook: { ...webhookAt(url), events: ['alert.created'] } });
  const shipper = new AuditShipper(await acme.enroll());
  const call = { event: 'mcp.tool.executed', tool: 'crm__find', inputHash: 'the same', result: 'success' };
  const loop = (agentId) =>
    shipper.ship(Array.from({ length: 150 }, () => ({ ...call, agentId, createdAt: new Date().toISOString() })));
  return { ...acme, loop };
}
const alertsTakenAt = ({ requests }) =>
  new Set(requests.filter(({ status }) => status === 200).map(({ body }) => JSON.parse(body).data.id));

test('an alert outlasts a receiver that fails, throttles and hangs, and workers that are stopped and killed', async () => {
  const answers = [500, { status: 429, headers: { 'retry-after': '1' } }];
  await using hook = await startReceiver(() => answers.shift() ?? new Promise(() => {}));
  const acme = await tenantWithHook(hook);
  const attempts = (count) =>
    expect.poll(() => hook.requests.length, { timeout: 30_000 }).toBeGreaterThanOrEqual(count);
  await acme.loop('nightly');

  await using stopped = await startWorker();
  await attempts(3);
  expect(await stopped.stop()).toBe(0);
  expect(await acme.health('hook')).toMatchObject({ pending: 1, dead: 0 });

  const before = hook.requests.length;
  await using killed = await startWorker();
  await attempts(before + 1);
  await killed.stop('SIGKILL');
  hook.answer = () => 200;
  // Spares the test most of the wait for the dead worker's lease.
  await plane.sql(`UPDATE outbox_destinations SET leased_until = leased_until - interval '28s'`);

  await using _successor = await startWorker();
  await expect
    .poll(() => acme.health('hook'), { timeout: 30_000 })
    .toMatchObject({ status: 'ok', pending: 0, dead: 0 });
  const [alert] = await acme.admin.alerts.list().toArray();
  expect(alertsTakenAt(hook)).toEqual(new Set([alert.id]));
  expect(new Set(ids(hook)).size).toBe(1);
});

test.skipIf(!redisProgram)('and a Redis that loses everything', async () => {
  await using redis = await startRedis();
  await using hook = await startReceiver(() => 503);
  const acme = await tenantWithHook(hook);
  await using _worker = await startWorker({ REDIS_URL: redis.url });
  await acme.loop('nightly');
  await expect.poll(() => acme.health('hook')).toMatchObject({ status: 'retrying' });

  await redis.stop();
  await acme.loop('weekly');
  hook.answer = () => 200;
  await redis.start();

  await expect.poll(() => alertsTakenAt(hook).size, { timeout: 30_000 }).toBe(2);
  expect(new Set(ids(hook)).size).toBe(2);
});

test.runIf(soakSize(0, 1))('every alert of five tenants arrives through random faults of all three kinds', async () => {
  const dice = new Dice('alerts');
  const troubles = [500, 503, 408, { status: 429, headers: { 'retry-after': '1' } }, never];
  await using owner = new Owner();
  const redis = owner.own(await startRedis());
  const env = { REDIS_URL: redis.url };
  const workers = [owner.own(await startWorker(env)), owner.own(await startWorker(env))];
  const tenants = [];
  while (tenants.length < 5) {
    const hook = owner.own(
      await startReceiver(() => dice.pause(200).then(() => (dice.oneIn(3) ? dice.pick(troubles) : 200))),
    );
    tenants.push({ hook, agents: [], ...(await tenantWithHook(hook)) });
  }
  const bounce = (server) =>
    server
      .stop()
      .then(() => dice.pause(500))
      .then(() => server.start());
  const restart = (signal, worker = dice.pick(workers)) =>
    worker.stop(signal).then(() => worker.start(workerOptions(env)));
  const faults = [
    () => restart('SIGKILL'),
    () => restart('SIGTERM'),
    () => redis.command('FLUSHALL'),
    () => bounce(redis),
    () => bounce(dice.pick(tenants).hook),
  ];

  for (let round = 0; round < 20; round++) {
    for (const { loop, agents } of tenants.filter(() => dice.oneIn(2))) {
      agents.push(`agent-${round}`);
      await loop(agents.at(-1));
    }
    await dice.pause(1000);
    await dice.pick(faults)();
  }
  for (const { hook } of tenants) hook.answer = () => 200;

  for (const { hook, agents, admin, health } of tenants) {
    const sent = () => hook.requests.map(({ body, status }) => ({ ...JSON.parse(body).data, status }));
    const missing = () =>
      agents.filter((agent) => !sent().some(({ agentId, status }) => agentId === agent && status === 200));
    await expect.poll(missing, { timeout: 180_000 }).toEqual([]);
    await expect.poll(() => health('hook'), { timeout: 60_000 }).toMatchObject({ pending: 0, dead: 0 });
    const alerts = await admin.alerts.list().toArray();
    expect(alertsTakenAt(hook)).toEqual(new Set(alerts.map(({ id }) => id)));
    expect([alerts.length, new Set(ids(hook)).size]).toEqual([agents.length, agents.length]);
  }
});

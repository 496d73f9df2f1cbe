import { randomUUID } from 'node:crypto';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Database } from '../../database/database.ts';
import { startTestPlane } from '../../testing/test-plane.ts';
import { ConfigService } from '../config/config.service.ts';
import { partsOf } from '../index.ts';
import { BudgetService } from './budget.service.ts';
import { ClosureService } from './closure.service.ts';
import { SpendingService } from './spending.service.ts';

const HOUR = 3_600_000;
const closures = new ClosureService(new ConfigService());
let plane, database;

beforeAll(async () => {
  plane = await startTestPlane();
  const tables = {
    entities: partsOf('entities'),
    migrations: partsOf('migrations'),
    appendOnly: partsOf('appendOnly'),
  };
  database = await Database.open(plane.databaseUrl, pino({ enabled: false }), tables);
});
afterAll(async () => {
  await database.stop();
  await plane.stop();
});

const charge = (amount, terms = {}) => ({ budget: 'cash', holder: 'tenant', amount, max: 10, per: HOUR, ...terms });

async function ledger(per = '1h') {
  const tenant = await plane.createTenant();
  await tenant.apply({ budgets: ['cash', 'mail'].map((name) => ({ name, tools: ['*'], max: 10, per })) });
  const gateway = await tenant.enroll();
  return {
    context: database.tenant(tenant.tenantId, 'system'),
    spend: async (charges, call = {}) =>
      (await gateway.settle({ spends: [{ callId: randomUUID(), charges, ...call }] }))[0]?.shortfalls,
    refund: (callId) => gateway.settle({ refunds: [callId] }),
    used: async () => (await tenant.admin.budgets.list().toArray()).map(({ used }) => used),
    age: async (interval) => {
      for (const [table, column] of [
        ['budget_charges', 'charged_at'],
        ['budget_calls', 'created_at'],
      ]) {
        await plane.sql(`UPDATE ${table} SET ${column} = ${column} - $2::interval WHERE tenant_id = $1`, [
          tenant.tenantId,
          interval,
        ]);
      }
    },
  };
}

test('amounts add up as decimals', async () => {
  const { spend, used } = await ledger();
  for (const amount of [0.1, 0.2, 0]) expect(await spend([charge(amount, { max: 0.3 })])).toEqual([]);
  expect(await spend([charge(5e-324, { max: 0.3 })])).toHaveLength(1);
  expect(await used()).toEqual([0.3, 0]);
});

test("a call's budgets are charged together or not at all, and once however often it is sent", async () => {
  const { spend, used } = await ledger();
  const both = [charge(6), charge(1, { budget: 'mail' })];
  for (let round = 0; round < 2; round++) expect(await spend(both, { callId: 'first' })).toEqual([]);
  expect(await spend(both)).toMatchObject([{ budget: 'cash' }]);
  expect(await used()).toEqual([6, 1]);
});

test('the window slides, and the wait ends when enough has left it', async () => {
  const { spend, used, age } = await ledger();
  for (const amount of [2, 3, 5]) {
    await spend([charge(amount)]);
    await age('10 minutes');
  }
  const minutesFor = async (amount) => Math.round((await spend([charge(amount)]))[0].retryAfterMs / 60_000);
  expect([await minutesFor(2), await minutesFor(2.5), await minutesFor(10)]).toEqual([30, 40, 50]);
  expect(await spend([charge(1e308)])).toEqual([{ budget: 'cash', retryAfterMs: null }]);

  await age('30 minutes');
  expect(await used()).toEqual([8, 0]);
  expect(await spend([charge(2, { per: 1e30 })])).toHaveLength(1);
  expect(await spend([charge(2)])).toEqual([]);
});

test('a refund frees its own amount once, also when it overtakes the charge', async () => {
  const { spend, refund, used } = await ledger();
  for (const [index, callId] of ['a', 'b', 'c'].entries()) await spend([charge(index + 1)], { callId });
  for (const callId of ['b', 'b', 'late']) await refund(callId);
  expect(await spend([charge(1)], { callId: 'late' })).toBeUndefined();
  expect(await used()).toEqual([4, 0]);
  expect(await spend([charge(6)])).toEqual([]);
});

test('one forwarded answer to a request for input is free, and a repeated one is charged', async () => {
  const { spend, refund, used } = await ledger();
  await spend([charge(3)], { callId: 'asked' });
  await spend([charge(3)], { callId: 'unsent', continues: 'asked' });
  await refund('unsent');
  await spend([charge(3)], { callId: 'second', continues: 'asked' });
  await spend([charge(3)], { callId: 'third', continues: 'second' });
  expect(await used()).toEqual([3, 0]);
  await spend([charge(3)], { continues: 'asked' });
  expect(await used()).toEqual([6, 0]);
});

test('a call that may go past the limit is counted', async () => {
  const { spend, used } = await ledger();
  expect(await spend([charge(25, { pastLimit: true })])).toEqual([]);
  expect(await used()).toEqual([25, 0]);
  expect((await spend([charge(1)]))[0].retryAfterMs).toBeGreaterThan(HOUR / 2);
});

test('clearing old rows keeps those in the window', async () => {
  const { spend, used, age, context } = await ledger('7d');
  for (const amount of [1, 2]) {
    await spend([charge(amount, { per: 168 * HOUR })]);
    await age('4 days');
  }
  await new BudgetService(new ConfigService(), closures).clearOld(context);
  const left = 'SELECT amount::text FROM budget_charges UNION ALL SELECT call_id FROM budget_calls';
  expect(await context.transaction((tx) => tx.rows(left))).toEqual([{ amount: '2' }]);
  expect(await used()).toEqual([2, 0]);
});

test('a call reads a handful of rows, however many the window holds', async () => {
  const { context } = await ledger();
  const { key } = await (await plane.createTenant()).enroll();
  const spending = new SpendingService({ privateKey: () => key }, closures);
  const terms = { max: 20_001 };
  const request = (prefix) => ({
    refunds: [`${prefix}-unsent`],
    spends: [1, 15_000].map((amount) => ({ callId: `${prefix}-${amount}`, charges: [charge(amount, terms)] })),
  });
  await context.transaction((tx) =>
    tx.rows(
      `WITH calls AS (INSERT INTO budget_calls (call_id) SELECT generate_series(1, 20000))
       INSERT INTO budget_charges (budget, holder, charged_at, call_id, amount, total)
       SELECT 'cash', 'tenant', now() - (20001 - n) * interval '1ms', n, 1, n FROM generate_series(1, 20000) AS n`,
    ),
  );
  const counter = `SELECT sum(pg_stat_get_xact_tuples_returned(oid))::int AS read FROM pg_class WHERE relname LIKE 'budget_%'`;
  const rowsRead = (prefix) =>
    context.transaction(async (tx) => {
      const [before] = await tx.rows(counter);
      await spending.settle(tx, request(prefix));
      return (await tx.rows(counter))[0].read - before.read;
    });

  const withoutStatistics = await rowsRead('first');
  await plane.sql('ANALYZE');
  for (const read of [withoutStatistics, await rowsRead('second')]) {
    expect(read).toBeGreaterThan(0);
    expect(read).toBeLessThan(100);
  }
});

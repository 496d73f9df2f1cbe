import { randomUUID } from 'node:crypto';
import { until } from '@toolgate/testkit';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { AuditShipper } from '../../testing/audit-shipper.ts';
import { startTestPlane } from '../../testing/test-plane.ts';
import { AlertPruning } from './pruning.jobs.ts';

let plane;
beforeAll(async () => void (plane = await startTestPlane()));
afterAll(() => plane.stop());

const HOUR = 3_600_000;

/** The same call over and over, up to `end`. */
const loop = (agentId, { userId = null, end = Date.now(), count = 400 } = {}) =>
  Array.from({ length: count }, (_, index) => ({
    event: 'mcp.tool.executed',
    createdAt: new Date(end - count + index).toISOString(),
    callId: randomUUID(),
    agentId,
    userId,
    tool: 'crm__"größe"',
    inputHash: 'the same',
    result: 'success',
  }));

async function setUp(contain = {}) {
  const tenant = await plane.createTenant();
  await tenant.apply({
    users: {
      dana: { email: 'dana@example.com' },
      omar: { email: 'omar@example.com' },
      sam: { email: 'sam@example.com', role: 'analyst' },
    },
    agents: { nightly: {}, weekly: {}, support: { users: ['dana', 'omar'] } },
    detection: { contain },
  });
  const { alerts, users } = tenant.admin;
  const gateway = await tenant.enroll();
  const shipper = new AuditShipper(gateway);
  const idOf = Object.fromEntries((await users.list().toArray()).map(({ name, id }) => [name, id]));

  /** Returns every alert, once detection has read these events. */
  async function judge(events) {
    await shipper.ship(events);
    const [{ end }] = await plane.sql('SELECT last_position AS end FROM audit_logs WHERE tenant_id = $1', [
      tenant.tenantId,
    ]);
    const passed = `SELECT FROM audit_cursors WHERE tenant_id = $1 AND consumer = 'detection' AND position >= $2`;
    await until('detection', async () => (await plane.sql(passed, [tenant.tenantId, end])).length > 0);
    return alerts.list().toArray();
  }
  return { ...tenant, alerts, gateway, idOf, shipper, judge, locks: async () => (await gateway.poll()).lease.locks };
}

describe.concurrent('alerts', () => {
  test('an agent that has left the config can still be contained', async () => {
    const { alerts, judge, locks } = await setUp();
    const [{ id }] = await judge(loop('removed'));
    await alerts.contain(id, { waitMs: 0 });
    expect(await locks()).toMatchObject([{ agent: 'removed' }]);
  });

  test('findings fold into one alert, and what analysts do with it is recorded and told', async () => {
    const { admin, alerts, idOf, judge, slug, tenantId } = await setUp();
    const feed = alerts.watch();
    expect((await feed.next()).value).toEqual({ open: 0, revision: 0, changed: [] });

    const events = loop('nightly');
    // These are no loop yet, and must still count later.
    expect(await judge(events.slice(0, 10))).toEqual([]);
    const [alert, ...others] = await judge(events.slice(10));
    const { id } = alert;
    expect(others).toEqual([]);
    expect(alert).toMatchObject({
      detector: 'loop',
      severity: 'critical',
      status: 'open',
      agentId: 'nightly',
      tenantId,
      lock: null,
    });
    expect(alert.summary).toContain('crm__"größe"');
    expect(alert.url).toBe(`${plane.url}/alerts/${id}?tenant=${slug}`);
    expect(events.map(({ callId }) => callId)).toContain(alert.evidence.events[0].callId);
    expect((await feed.next()).value).toMatchObject({ open: 1, changed: [{ id }] });
    await feed.return();
    expect((await alerts.baseline(id)).reduce((sum, { observed }) => sum + observed, 0)).toBe(400);
    expect(await alerts.counts({ per: 'hour' })).toMatchObject([{ severity: 'critical', count: 1 }]);

    await alerts.acknowledge(id, { note: 'rang the owner' });
    await expect(alerts.assign(id, { user: 'dana' })).rejects.toThrow('cannot work on alerts');
    await alerts.assign(id, { user: 'sam' });
    const found = async (filter) => (await alerts.list(filter).toArray()).length;
    const filters = [
      { assigneeId: idOf.sam },
      { userId: idOf.sam },
      { status: ['open'] },
      { minSeverity: 'high' },
      { to: alert.raisedAt },
    ];
    expect(await Promise.all(filters.map(found))).toEqual([1, 0, 0, 1, 0]);
    const { history } = await alerts.resolve(id);
    await expect(alerts.acknowledge(id)).rejects.toMatchObject({ code: 'ALERT_CLOSED' });

    expect(history[1]).toMatchObject({ action: 'acknowledged', note: 'rang the owner' });
    const lines = await admin.audit.export().toArray();
    expect(lines.join()).not.toContain('rang the owner');
    expect(lines.map((line) => JSON.parse(line)).filter(({ alertId }) => alertId === id)).toMatchObject([
      { event: 'alert.raised', actor: 'system' },
      { event: 'alert.acknowledged' },
      { event: 'alert.assigned', assigneeId: idOf.sam },
      { event: 'alert.resolved' },
    ]);
  });

  test('a suppression holds for its detectors and subject alone, and until it is lifted', async () => {
    const { alerts, judge, locks } = await setUp({ action: 'lock' });
    const [first] = await judge(loop('nightly', { end: Date.now() - 24 * HOUR }));
    await expect(alerts.suppress(first.id, '91d')).rejects.toMatchObject({ code: 'INVALID_INPUT' });
    await alerts.suppress(first.id, '1d');

    expect(await judge([...loop('nightly', { count: 1200 }), ...loop('weekly')])).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ agentId: 'nightly', status: 'suppressed' }),
        expect.objectContaining({ agentId: 'weekly', status: 'open' }),
      ]),
    );
    expect(await alerts.list({ agentId: 'nightly', status: ['open'] }).toArray()).toEqual([]);
    expect(await locks()).toEqual([{ agent: 'weekly', until: null }]);
    const all = await alerts.list().toArray();
    expect(await alerts.list({}, 1).toArray()).toEqual(all);

    const [suppression] = await alerts.suppressions().toArray();
    await alerts.liftSuppression(suppression.id);
    await judge(loop('nightly', { end: Date.now() + HOUR, count: 1200 }));
    expect(await alerts.list({ agentId: 'nightly', status: ['open'] }).toArray()).toHaveLength(1);
  });

  test('what was expected raises no alert when it happens again', async () => {
    const { alerts, judge } = await setUp();
    const both = (end) => [...loop('nightly', { end }), ...loop('weekly', { end })];
    const [a, b] = await judge(both(Date.now() - 24 * HOUR));
    const [taught, untaught] = a.agentId === 'nightly' ? [a, b] : [b, a];
    await alerts.markExpected(taught.id);
    await alerts.resolve(untaught.id);

    const open = (await judge(both(Date.now()))).filter(({ status }) => status === 'open');
    expect(open.map(({ agentId }) => agentId)).toEqual(['weekly']);
  });

  test('a backlog raises its alert and locks nothing, whatever odd lines it holds', async () => {
    const { judge, locks } = await setUp({ action: 'lock' });
    const odd = [{ createdAt: 7 }, { createdAt: 'never' }, ...loop('nul\0', { userId: '\0' })];
    const found = await judge([...odd, ...loop('nightly', { end: Date.now() - HOUR })]);
    expect(found.filter(({ agentId }) => agentId === 'nightly')).toMatchObject([{ severity: 'critical', lock: null }]);
    expect(await locks()).toEqual([]);
  });

  test('erasing a person takes their baseline and the notes about them', async () => {
    const { admin, alerts, apply, idOf, judge } = await setUp();
    const [{ id }] = await judge(loop('support', { userId: idOf.dana }));
    await alerts.acknowledge(id, { note: 'She said "it was me" \\ twice' });
    const baselines = () => plane.sql('SELECT FROM detection_states WHERE user_id = $1', [idOf.dana]);
    expect(await baselines()).toHaveLength(1);

    await apply({ users: { dana: { email: 'dana@example.com' } } });
    await admin.privacy.erasePerson('dana', 'Request 14');
    expect(await baselines()).toEqual([]);
    expect((await alerts.get(id)).history).toMatchObject([{ note: null }, { action: 'acknowledged', note: null }]);
  });

  test("one person's loop locks a shared agent for that person alone, and once", async () => {
    const { admin, alerts, idOf, judge, locks } = await setUp({ action: 'lock' });
    const found = await judge([
      ...loop('support', { userId: idOf.omar, count: 3 }),
      ...loop('support', { userId: idOf.dana }),
      ...loop('support', { count: 1200 }),
    ]);
    expect((await locks()).map(({ user }) => user)).toEqual([idOf.dana, 'dana@example.com']);

    const { id } = found.find(({ lock }) => lock);
    await admin.locks.lock({ agent: 'support', user: 'dana', expiresIn: '1h' }, { waitMs: 0 });
    const { alert, coveredBy } = await alerts.release(id, {}, { waitMs: 0 });
    expect(alert.lock).toBeNull();
    expect(coveredBy).toMatchObject([{ alertId: null }]);
    await judge(loop('support', { userId: idOf.dana, end: Date.now() + HOUR }));
    expect((await alerts.get(id)).lock).toBeNull();
  });
});

test('closed alerts and idle baselines go with the events, unless a lock or a legal hold needs them', async () => {
  const [free, held] = await Promise.all([setUp(), setUp()]);
  for (const { alerts, judge, tenantId } of [free, held]) {
    const found = await judge([...loop('nightly'), ...loop('weekly'), ...loop('support')]);
    const idOf = Object.fromEntries(found.map(({ agentId, id }) => [agentId, id]));
    await alerts.resolve(idOf.nightly);
    await alerts.contain(idOf.weekly, {}, { waitMs: 0 });
    await alerts.resolve(idOf.weekly);
    await alerts.acknowledge(idOf.support);
    const age = (sql) => plane.sql(sql, [tenantId, '401 days']);
    await age(
      'UPDATE alerts SET closed_at = closed_at - $2::interval, active_until = now() - $2::interval WHERE tenant_id = $1',
    );
    await age(
      `UPDATE detection_states SET saved_at = now() - $2::interval WHERE tenant_id = $1 AND key <> '["support"]'`,
    );
  }
  await held.admin.evidence.placeHold({ reason: 'Case 7' });
  await plane.runJob(AlertPruning);

  const leftOf = async ({ alerts, tenantId }) => ({
    alerts: (await alerts.list().toArray()).map(({ agentId }) => agentId).toSorted((a, b) => a.localeCompare(b)),
    baselines: (await plane.sql('SELECT FROM detection_states WHERE tenant_id = $1', [tenantId])).length,
  });
  expect(await leftOf(free)).toEqual({ alerts: ['support', 'weekly'], baselines: 1 });
  expect(await leftOf(held)).toEqual({ alerts: ['nightly', 'support', 'weekly'], baselines: 3 });
});

/** Holds a lock, and so stops the turn that needs it, until `end` is called. */
async function stallOn(lock, parameters) {
  const client = await plane.holdLock(lock, parameters);
  const waiting = `SELECT pid FROM pg_stat_activity WHERE ${client.processID} = ANY(pg_blocking_pids(pid))`;
  return { turn: () => until('a stalled turn', async () => (await plane.sql(waiting))[0]), end: () => client.end() };
}

test('a turn that is killed neither loses nor repeats an alert, and counts each call once', async () => {
  const { alerts, judge, shipper } = await setUp();
  const stall = await stallOn('LOCK alerts IN SHARE MODE');
  await shipper.ship(loop('nightly', { count: 399 }));
  await plane.sql('SELECT pg_terminate_backend($1, 10000)', [(await stall.turn()).pid]).finally(stall.end);

  const [alert, ...others] = await judge(loop('nightly', { count: 1 }));
  expect(others).toEqual([]);
  expect((await alerts.get(alert.id)).history).toMatchObject([{ action: 'raised' }]);
  expect((await alerts.baseline(alert.id)).reduce((sum, { observed }) => sum + observed, 0)).toBe(400);
});

test("one tenant's turn, however long, does not hold up another's alert", async () => {
  const [slow, other] = await Promise.all([setUp(), setUp()]);
  await slow.judge(loop('nightly', { count: 1 }));
  const stall = await stallOn('SELECT FROM detection_states WHERE tenant_id = $1 FOR UPDATE', [slow.tenantId]);
  const judged = slow.judge(loop('nightly'));
  await stall.turn();
  expect(await other.judge(loop('nightly')).finally(stall.end)).toHaveLength(1);
  expect(await judged).toHaveLength(1);
});

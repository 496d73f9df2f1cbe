import { afterAll, beforeAll, expect, test } from 'vitest';
import { AuditShipper } from '../../testing/audit-shipper.ts';
import { startTestPlane } from '../../testing/test-plane.ts';

let plane, host;
beforeAll(async () => {
  plane = await startTestPlane();
  host = await plane.startReplica();
});
afterAll(() => plane.stop());

const call = (agentId) => ({ event: 'mcp.tool.executed', callId: 'A', createdAt: new Date().toISOString(), agentId });
const add = ({ tenantId }) => host.addSampleHistory(tenantId, () => [{ event: call('made-up') }]);

test('a new tenant gets it once, labelled', async () => {
  const tenant = await plane.createTenant();
  await Promise.all([add(tenant), add(tenant)]);
  const { gatewayId } = await tenant.admin.audit.sampleHistory();
  const events = await tenant.admin.audit.list({ agentId: 'made-up' }).toArray();
  expect(events.map(({ line }) => JSON.parse(line))).toMatchObject([{ sample: true, gatewayId }]);
});

test('a made-up call that was confirmed has its request and its consent', async () => {
  const { tenantId, admin } = await plane.createTenant();
  const { userId } = await admin.viewer();
  const confirmed = {
    confirmationId: 'apr_A',
    userId,
    server: 'crm',
    tool: 'crm__send',
    riskLevel: 'high',
    params: {},
  };
  await host.addSampleHistory(tenantId, () => [{ event: { ...call('made-up'), ...confirmed } }]);
  expect(await admin.consents.list().toArray()).toMatchObject([{ consentId: 'apr_A', approvers: [userId] }]);
  expect(await admin.approvals.get('apr_A')).toMatchObject({ status: 'used', votes: [{ userId }] });
});

test.each([
  ['has logged a call', async (tenant) => new AuditShipper(await tenant.enroll()).ship([call('real')])],
  ['has a destination', ({ apply }) => apply({ notifications: { soc: { type: 'mail', to: ['soc@example.com'] } } })],
  ['contains agents by itself', ({ apply }) => apply({ detection: { contain: { action: 'lock' } } })],
])('a tenant that %s gets none', async (_, use) => {
  const tenant = await plane.createTenant();
  await use(tenant);
  await add(tenant);
  expect(await tenant.admin.audit.sampleHistory()).toBeNull();
  expect(await tenant.admin.audit.count({ agentId: 'made-up' })).toBe(0);
});

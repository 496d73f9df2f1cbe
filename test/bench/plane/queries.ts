import { DAY_MS } from '@toolgate/contracts';
import type { Input, Made } from './requests.ts';

const asOperator: Input = ({ operator }) => ({ as: operator });
const signedIn: Input = ({ session }) => ({ as: session.cookieOnly });
const ofAlert: Input = ({ alertId }) => ({ id: alertId });
const ofRequest: Input = async ({ gateway }) => ({ id: (await gateway.askApproval()).id });
export const ofAuthorization: Input = async ({ client, session }) => ({
  as: session.cookieOnly,
  id: (await client.begin({})).id,
});

/** For the queries that need an argument or another caller. A word after the name tells two requests apart. */
export const queries: Record<string, Input> = {
  accountSecurity: signedIn,
  'agents (search)': () => ({ search: 'agent9' }),
  alert: ofAlert,
  alertBaseline: ofAlert,
  approval: ofRequest,
  approvalDeciders: ofRequest,
  auditExportPart: async ({ api }) => {
    const { start } = await api.request<Made>('mutation { start: startAuditExport { ok { next } } }');
    return { cursor: start.ok.next };
  },
  authorizationRequest: ofAuthorization,
  configDiff: () => ({ from: 0 }),
  connections: signedIn,
  encryptionKey: asOperator,
  evidenceReport: () => ({ from: new Date(Date.now() - 30 * DAY_MS), to: new Date() }),
  explainPolicy: () => ({ agent: 'agent1', tool: 'server0__tool1' }),
  'explainPolicy (all tools)': () => ({ agent: 'agent1' }),
  findTools: () => ({ query: 'tool7' }),
  pendingGateways: () => ({ serial: 2 ** 31 }),
  personExport: () => ({ user: 'user0' }),
  replayPolicy: ({ yaml }, round) => ({ draft: `${yaml}# Not replayed before: ${round}` }),
  serverRecord: () => ({ name: 'server0' }),
  tenantQuotas: ({ operator, tenant }) => ({ as: operator, slug: tenant.slug }),
  tenants: asOperator,
  tenantUsage: asOperator,
  testPolicy: () => ({
    source: 'cases: [{ name: one, agent: agent1, tool: server0__tool1, args: { n: 0 }, expect: allow }]',
  }),
  toolChanges: () => ({ server: 'server0' }),
  'tools (unclassified)': () => ({ status: 'unclassified' }),
  tracedCalls: () => ({ id: 'ab'.repeat(16) }),
  unconfirmedGateways: () => ({ serial: 2 ** 31 }),
  user: async ({ api }) => ({ id: (await api.viewer()).userId }),
  'users (search)': () => ({ search: 'user9@' }),
};

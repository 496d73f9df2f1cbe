import { FORMAT, type PollRequest } from '@toolgate/contracts';
import { Toolgate } from '@toolgate/sdk';
import { createKey, hashKey, sealingKeyOf, sealSecret, signedDispatch } from '@toolgate/signing';
import { PASSWORD, until } from '@toolgate/testkit';
import { TOTP } from 'otpauth';
import { actionPurpose } from '../../../apps/control-plane/src/modules/step-up/purposes.ts';
import { SoftwarePasskey } from '../../../apps/control-plane/src/testing/software-passkey.ts';
import { discovered, SyncClient } from '../../../apps/control-plane/src/testing/sync-client.ts';
import { type FilledTenant, PERSON, ruleEntry, serverEntry } from './filled-tenant.ts';
import { ofAuthorization } from './queries.ts';
import type { Input } from './requests.ts';

const added = () => ({ name: 'added' });
const none = () => ({});
const bySlug: Input = ({ operator, tenant }) => ({ as: operator, slug: tenant.slug });
const newRequest = ({ gateway }: FilledTenant) => gateway.askApproval({ preview: `"${crypto.randomUUID()}"` });
const onRequest: Input = async (tenant) => ({ id: (await newRequest(tenant)).id });
const onAlert: Input = ({ alertId }) => ({ id: alertId });

/** A gateway that is online would be waited for. */
const withNoGatewayOnline =
  (input: Input): Input =>
  async (tenant, ...rest) => {
    await tenant.sql('UPDATE gateways SET online_until = NULL WHERE tenant_id = $1 AND online_until IS NOT NULL');
    return input(tenant, ...rest);
  };

const withNoHold =
  (input: Input): Input =>
  async (tenant, ...rest) => {
    await tenant.sql(`UPDATE legal_holds SET lifted_at = now() - interval '8 days' WHERE tenant_id = $1`);
    return input(tenant, ...rest);
  };

const onOpenAlert: Input = async ({ sql, alertId }) => {
  await sql(`UPDATE alerts SET status = 'open', closed_at = NULL WHERE tenant_id = $1 AND id = $2`, alertId);
  return { id: alertId, expiresIn: '1h' };
};

/** A passkey cannot be made for an IP address. */
const originOf = ({ tenant }: FilledTenant) => tenant.url.replace('127.0.0.1', 'localhost');

/** The admin who is signed in, with the proof of a step-up. */
function inPerson(tenant: FilledTenant, proof?: string) {
  const [url, { cookie }] = [originOf(tenant), tenant.session];
  return { as: new Toolgate({ url, headers: { cookie, origin: url, ...(proof && { 'toolgate-step-up': proof }) } }) };
}

async function byPasskey(tenant: FilledTenant, passkey: SoftwarePasskey, field: string) {
  const [{ stepUp }, purpose] = [tenant.session.cookieOnly, actionPurpose(field)];
  return inPerson(
    tenant,
    await stepUp.prove(purpose, 'passkey', passkey.answer(await stepUp.challengePasskey(purpose))),
  );
}

const config: Record<string, Input> = {
  putAgent: () => ({ name: 'added', settings: { scopes: ['read'] } }),
  deleteAgent: added,
  putUser: (_, round) => ({ name: 'added', settings: { email: `added${round}@example.com` } }),
  deleteUser: added,
  putRule: (_, round) => ({ name: 'added', settings: ruleEntry('server0__*', round) }),
  deleteRule: added,
  putServer: () => ({ name: 'added', settings: { url: serverEntry.url } }),
  async approveServer({ gateway }, round) {
    for (const text of ['Before', 'After']) await gateway.report('added', [discovered('get_one', `${text} ${round}`)]);
    return { server: 'added' };
  },
  async approveTool({ gateway }, round) {
    await gateway.report('added', [discovered('get_one', `Round ${round}`)]);
    return { name: 'added__get_one' };
  },
  acceptSuggestions: () => ({ names: ['added__get_one'] }),
  putToolEntry: () => ({ server: 'added', name: 'get_one', settings: { risk: 'high', scopes: ['write'] } }),
  deleteToolEntry: () => ({ server: 'added', name: 'get_one' }),
  deleteServer: added,
  applyConfig: ({ yaml }, round) => ({ source: `${yaml}offlineFor: ${round + 1}d\n` }),
  rollBackConfig: (_tenant, _round, made) => ({ version: made.deleteServer.version }),
};

const credentials: Record<string, Input> = {
  createAgentKey: () => ({ agent: 'portal' }),
  rotateKey: (_tenant, _round, made) => ({ id: made.createAgentKey.key.id }),
  revokeKey: (_tenant, _round, made) => ({ id: made.rotateKey.key.id }),
  createPersonalKey: none,
  revokeOwnKey: (_tenant, _round, made) => ({ id: made.createPersonalKey.key.id }),
  createClientSecret: () => ({ client: 'batch' }),
  setPlaneSecret: () => ({ name: 'ADDED', value: 'a secret value', origin: 'https://example.com' }),
  deletePlaneSecret: () => ({ name: 'ADDED' }),
  async setSealedSecret({ gateway }) {
    const [name, publicKey] = ['ADDED', gateway.status.sealingKey!.x];
    const sealed = await sealSecret({ name, value: 'a secret value', destinations: [] }, sealingKeyOf(publicKey));
    return { name, publicKey, sealed };
  },
  deleteSealedSecret: () => ({ name: 'ADDED' }),
  rotateSigningKey: none,
};

const people: Record<string, Input> = {
  inviteUser: (_, round) => ({ user: `invited${round}@example.com`, role: 'employee' }),
  disableUser: () => ({ user: 'user1' }),
  enableUser: () => ({ user: 'user1' }),
  revealPerson: () => ({ user: 'user1', reason: 'Benchmark' }),
  stepUp: (tenant) => ({
    ...inPerson(tenant),
    purpose: actionPurpose('addTotp'),
    method: 'password',
    answer: PASSWORD,
  }),
  addTotp: (tenant, _round, made) => inPerson(tenant, made.stepUp.proof),
  confirmTotp: (tenant, _round, made) => ({
    ...inPerson(tenant),
    name: 'Phone',
    code: new TOTP({ secret: made.addTotp.secret }).generate(),
  }),
  resetStepUp: () => ({ user: PERSON }),
  addPasskey: async (tenant) => inPerson(tenant, await tenant.session.prove(actionPurpose('addPasskey'))),
  confirmPasskey(tenant, _round, made) {
    made.passkey = new SoftwarePasskey(originOf(tenant));
    return { ...inPerson(tenant), name: 'Laptop', response: made.passkey.register(made.addPasskey.options) };
  },
  challengePasskey: (tenant) => ({ ...inPerson(tenant), purpose: actionPurpose('createRecoveryCodes') }),
  createRecoveryCodes: (tenant, _round, made) => byPasskey(tenant, made.passkey, 'createRecoveryCodes'),
  async removeStepUpCredential(tenant, _round, made) {
    return { ...(await byPasskey(tenant, made.passkey, 'removeStepUpCredential')), id: made.confirmPasskey.id };
  },
};

const ofNotes = ({ session }: FilledTenant) => ({ as: session.cookieOnly, server: 'notes' });
const aGrant = async ({ sql }: FilledTenant) =>
  (
    await sql('SELECT id FROM oauth_grants WHERE tenant_id = $1 AND revoked_at IS NULL AND user_id IS NOT NULL LIMIT 1')
  )[0]!;

const oauth: Record<string, Input> = {
  decideAuthorization: async (...given) => ({ ...(await ofAuthorization(...given)), agent: 'desk' }),
  revokeOAuthGrant: aGrant,
  revokeOwnOAuthGrant: async (tenant) => ({ as: tenant.session.cookieOnly, ...(await aGrant(tenant)) }),
  startConnection: ofNotes,
  finishConnection(tenant, _round, made) {
    const { searchParams: answer } = tenant.standIns.oauth.allow(made.startConnection.url, PERSON);
    return { ...ofNotes(tenant), code: answer.get('code'), state: answer.get('state'), issuer: answer.get('iss') };
  },
  disconnect: ofNotes,
};

const gateways: Record<string, Input> = {
  lock: () => ({ agent: 'portal' }),
  unlock: () => ({ agent: 'portal' }),
  createEnrollmentToken: added,
  revokeEnrollmentToken: (_tenant, _round, made) => ({ id: made.createEnrollmentToken.id }),
  rotateGatewayKey: async ({ tenant }) => ({ id: (await SyncClient.enroll(await tenant.enroll('added'))).id }),
  revokeGateway: (_tenant, _round, made) => ({ id: made.rotateGatewayKey.id }),
  async deliverGatewayMessage({ tenant, gateway: { id, key, status } }) {
    const poll: PollRequest = {
      format: FORMAT,
      nonce: '',
      wait: false,
      bundleSerial: null,
      revocationSerial: null,
      status,
    };
    const sender = { format: FORMAT, tenantId: tenant.id, gatewayId: id, issuedAt: Date.now() } as const;
    const dispatch = await signedDispatch.sign({ ...sender, content: { poll } }, key);
    return { message: JSON.stringify({ kind: 'dispatch', dispatch }) };
  },
};

const oversight: Record<string, Input> = {
  approveRequest: onRequest,
  denyRequest: onRequest,
  revokeConsent: (_tenant, _round, made) => ({ id: made.approveRequest.id }),
  acknowledgeAlert: onOpenAlert,
  assignAlert: ({ alertId }, round) => ({ id: alertId, nobody: round % 2 === 1 }),
  async containAlert({ sql, alertId }) {
    await sql(`UPDATE alerts SET agent_id = 'portal' WHERE tenant_id = $1 AND id = $2`, alertId);
    return { id: alertId };
  },
  releaseAlert: onAlert,
  resolveAlert: onAlert,
  markAlertExpected: onOpenAlert,
  suppressAlert: onOpenAlert,
  liftSuppression: async ({ sql }) =>
    (await sql('SELECT id FROM alert_suppressions WHERE tenant_id = $1 AND until > now() LIMIT 1'))[0]!,
  placeLegalHold: () => ({ reason: 'Benchmark' }),
  liftLegalHold: (_tenant, _round, made) => ({ id: made.placeLegalHold.id }),
  startAuditExport: none,
  testDestination: () => ({ name: 'hook' }),
  retryDestination: () => ({ name: 'hook' }),
};

/** Each starts from the row that a restore leaves. */
const recovery: Record<string, Input> = {
  async acceptRecovery({ api, sql }) {
    await sql(
      `INSERT INTO recoveries (tenant_id, started_at) VALUES ($1, now())
       ON CONFLICT (tenant_id) DO UPDATE SET accepted_at = NULL`,
    );
    return (await api.request<{ recovery: { digest: string } }>('{ recovery { digest } }')).recovery;
  },
  async reopenBudgets({ sql }) {
    await sql('INSERT INTO budget_closures (tenant_id) VALUES ($1)');
    return {};
  },
};

const operating: Record<string, Input> = {
  createTenant: ({ operator, tenant }, round) => ({
    as: operator,
    slug: `${tenant.slug}-${round}`,
    adminEmail: 'admin@example.com',
  }),
  deleteOwnTenant: ({ tenant: { url } }, _round, { createTenant }) => ({
    as: new Toolgate({ url, key: createTenant.adminKey }),
    confirm: createTenant.tenant.slug,
  }),
  createAdminKey: bySlug,
  setTenantQuotas: async (...given) => ({ ...(await bySlug(...given)), quotas: [{ name: 'servers', limit: 1000 }] }),
  suspendTenant: withNoGatewayOnline(bySlug),
  resumeTenant: bySlug,
};

/** Each round sends them in this order, so one may undo another. */
export const mutations = {
  ...config,
  ...credentials,
  ...people,
  ...oauth,
  ...gateways,
  ...oversight,
  ...recovery,
  ...operating,
};

/** Sent once, at the very end. */
export const lastMutations: Record<string, Input> = {
  // Someone whom every version of the config names.
  erasePerson: withNoHold(() => ({ user: 'user2', reason: 'Benchmark' })),
  deleteTenant: withNoGatewayOnline(({ operator, tenant: { slug } }) => ({
    as: operator,
    slug,
    confirm: slug,
    force: true,
  })),
  // These two concern the installation, and no tenant.
  async rotateEncryptionKey({ operator }) {
    await until('the rotation before', async () => !(await operator.encryptionKey.status()).retiring);
    return { as: operator };
  },
  async rotateOperatorKey({ database, tenant: { url } }) {
    // The rotation before has ended the key that the tenants share.
    const key = createKey('operator');
    await database.query('INSERT INTO operator_keys (hash) VALUES ($1)', [hashKey(key)]);
    return { as: new Toolgate({ url, key }) };
  },
};

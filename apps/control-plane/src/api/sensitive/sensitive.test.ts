import { Toolgate } from '@toolgate/sdk';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startTestPlane } from '../../testing/test-plane.ts';
import { createSchema } from '../schema.ts';

let plane;
beforeAll(async () => {
  plane = await startTestPlane();
});
afterAll(() => plane.stop());

const dana = { email: 'dana@example.com' };
const identity = { issuer: 'https://login.example.com', clientId: 'toolgate', roles: { support: 'employee' } };
const base = {
  identity,
  users: { dana, lee: { email: 'lee@example.com', role: 'admin' } },
  agents: { portal: {} },
  clients: { batch: { agent: 'portal' } },
};

async function scene() {
  const tenant = await plane.createTenant();
  await tenant.apply({ ...base, users: { ...base.users, dana: { ...dana, role: 'admin' } } });
  await tenant.apply(base);
  const sam = await tenant.signIn('sam@example.com', 'admin');
  const edit = (api, changes, options?) =>
    api.config.apply(JSON.stringify({ tenant: tenant.slug, ...base, ...changes }), options);
  const withProof = (proof) =>
    new Toolgate({ url: plane.url, headers: { cookie: sam.cookie, origin: plane.url, 'toolgate-step-up': proof } });
  return { ...tenant, sam, edit, withProof };
}

const state = async ({ tenantId }) => {
  const tables = ['users', 'keys', 'config_versions', 'invitations', 'enrollment_tokens', 'serials'];
  const rowsOf = (table) => plane.sql(`SELECT * FROM ${table} AS t WHERE tenant_id = $1 ORDER BY t::text`, [tenantId]);
  return Promise.all(tables.map(rowsOf));
};

test('these fields are guarded', () => {
  const schema = createSchema();
  const fields = Object.values({ ...schema.getQueryType().getFields(), ...schema.getMutationType().getFields() });
  const ending = (text) => fields.flatMap(({ name, description }) => (description.endsWith(text) ? name : [])).sort();

  expect(ending(' Sensitive.')).toEqual([
    'acceptRecovery',
    'addPasskey',
    'addTotp',
    'auditExport',
    'createAgentKey',
    'createClientSecret',
    'createEnrollmentToken',
    'createPersonalKey',
    'createRecoveryCodes',
    'deleteOwnTenant',
    'erasePerson',
    'liftLegalHold',
    'personExport',
    'removeStepUpCredential',
    'reopenBudgets',
    'resetStepUp',
    'revealPerson',
    'rotateKey',
    'rotateSigningKey',
    'startAuditExport',
    'tenantExport',
  ]);
  expect(ending(' Can be sensitive.')).toEqual([
    'acceptSuggestions',
    'applyConfig',
    'deleteAgent',
    'deleteRule',
    'deleteServer',
    'deleteToolEntry',
    'deleteUser',
    'enableUser',
    'inviteUser',
    'putAgent',
    'putRule',
    'putServer',
    'putToolEntry',
    'putUser',
    'rollBackConfig',
  ]);
});

const keyOf = async (api) => (await api.keys.list({ agent: 'portal' }).toArray())[0].id;

test.each([
  ['making a key', (api) => api.keys.createForAgent('portal')],
  ['making a personal key', (api) => api.keys.createPersonal({ sensitive: true })],
  ['rotating a key', async (api) => api.keys.rotate(await keyOf(api))],
  ['making a client secret', (api) => api.oauth.createClientSecret('batch')],
  ['making an enrolment token', (api) => api.gateways.enroll({ name: 'edge' })],
  ['exporting the audit log', (api) => api.audit.export({ from: new Date(0).toISOString() }).toArray()],
  ["resetting someone's methods", (api) => api.stepUp.reset('dana')],
  ['inviting a new admin', (api) => api.users.invite('new@example.com', { role: 'admin' })],
  ['inviting a listed admin', (api) => api.users.invite('lee')],
  ['inviting oneself', (api) => api.users.invite('sam@example.com')],
  ["resetting someone's password", (api) => api.users.invite('dana'), ({ signIn }) => signIn('dana')],
  ['enabling an admin', (api) => api.users.enable('lee'), ({ admin }) => admin.users.disable('lee')],
  ['making a user an admin', (api) => api.users.put('dana', { ...dana, role: 'admin' })],
  [
    'making an admin of someone whom the provider may let in again',
    (api) => api.users.put('dana', { ...dana, role: 'admin' }),
    ({ tenantId }) =>
      plane.sql(`UPDATE users SET status = 'disabled_at_provider' WHERE name = 'dana' AND tenant_id = $1`, [tenantId]),
  ],
  ['rolling back to when they were one', (api) => api.config.rollback(1)],
  ["changing a user's address", (api) => api.users.put('dana', { email: 'other@example.com' })],
  ['deleting a user', (api) => api.users.delete('dana')],
  ['adding an agent with a key', (api) => api.agents.put('another', {})],
  ['mapping a group to admin', (api, edit) => edit(api, { identity: { ...identity, roles: { support: 'admin' } } })],
  ['changing the provider', (api, edit) => edit(api, { identity: { ...identity, issuer: 'https://example.org' } })],
  ['changing the methods', (api, edit) => edit(api, { stepUp: { methods: ['password'] } })],
])('%s takes a step-up, and a plain key cannot', async (_, act, prepare?) => {
  const acme = await scene();
  await prepare?.(acme);
  const plain = await acme.sam.withKey();
  const before = await state(acme);

  for (const api of [acme.sam.cookieOnly, plain])
    await expect(act(api, acme.edit)).rejects.toMatchObject({ code: 'STEP_UP_REQUIRED' });
  expect(await state(acme)).toEqual(before);

  expect(await act(acme.sam.api, acme.edit)).toBeDefined();
});

test('other changes, and dry runs, take none', async () => {
  const { sam, edit } = await scene();
  for (const api of [sam.cookieOnly, await sam.withKey()]) {
    const users = { ...base.users, dana: { ...dana, role: 'manager' }, kim: { email: 'kim@example.com' } };
    expect(await edit(api, { users, agents: { ...base.agents, desk: { users: ['*'] } } })).toMatchObject({
      version: 3,
    });
    expect((await edit(api, { users: {}, agents: { ...base.agents, another: {} } }, { dryRun: true })).version).toBe(3);
    expect((await api.users.invite('new@example.com')).user.role).toBe('employee');
  }
});

test("adding or removing one's own method takes a step-up", async () => {
  const { stepUp } = (await scene()).sam.cookieOnly;
  await expect(stepUp.addTotp()).rejects.toMatchObject({ code: 'STEP_UP_REQUIRED', purpose: 'action:addTotp' });
  await expect(stepUp.createRecoveryCodes()).rejects.toMatchObject({ code: 'STEP_UP_REQUIRED' });
  expect(await stepUp.methods()).toMatchObject({ usable: ['password'] });
  expect(await plane.sql('SELECT FROM step_up_challenges')).toEqual([]);
});

test('a proof serves one field once, also in a race, and a failure gives it back', async () => {
  const { sam, withProof } = await scene();
  const api = withProof(await sam.prove('action:createAgentKey'));
  await expect(api.keys.createPersonal()).rejects.toMatchObject({ code: 'STEP_UP_REQUIRED' });
  await expect(api.keys.createForAgent('nobody')).rejects.toMatchObject({ code: 'NOT_FOUND' });

  const tries = await Promise.allSettled(Array.from({ length: 5 }, () => api.keys.createForAgent('portal')));
  expect(tries.map(({ reason }) => reason?.code ?? 'ok').sort()).toEqual([...Array(4).fill('STEP_UP_REQUIRED'), 'ok']);
});

test("one proof serves an export's pages, but not a key", async () => {
  const { sam, withProof } = await scene();
  const proof = await sam.prove('action:auditExport');
  for (const api of [withProof(proof), withProof(proof)]) expect(await api.audit.export().toArray()).not.toEqual([]);

  const { secret: key } = await sam.api.keys.createPersonal();
  const plain = new Toolgate({ url: plane.url, key, headers: { 'toolgate-step-up': proof } });
  await expect(plain.audit.export().toArray()).rejects.toMatchObject({ code: 'STEP_UP_REQUIRED' });
});

test('a sensitive key stays one when rotated, passes that on only when asked, and adds nothing to a role', async () => {
  const { admin, signIn } = await scene();
  expect((await admin.keys.createPersonal()).key.sensitive).toBe(false);
  const { key } = await admin.keys.createPersonal({ sensitive: true });
  expect((await admin.keys.rotate(key.id)).key.sensitive).toBe(true);

  const auditor = await (await signIn('kim@example.com', 'auditor')).withKey({ sensitive: true });
  expect(await auditor.audit.export().toArray()).not.toEqual([]);
  await expect(auditor.keys.createForAgent('portal')).rejects.toMatchObject({ code: 'FORBIDDEN' });
});

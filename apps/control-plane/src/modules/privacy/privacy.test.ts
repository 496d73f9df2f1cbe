import 'reflect-metadata';
import { Toolgate } from '@toolgate/sdk';
import { getNamedType, isLeafType, isObjectType, isRequiredArgument } from 'graphql';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { coveredFields } from '../../api/pseudonyms/fields.ts';
import { createSchema } from '../../api/schema.ts';
import { startTestPlane } from '../../testing/test-plane.ts';
import { personalTables } from './personal-data.ts';

let plane;
const schema = createSchema();
beforeAll(async () => void (plane = await startTestPlane()));
afterAll(() => plane.stop());

const TRACE = /quokka/i;
const reliant = {
  users: {
    quokka: { email: 'Quokka@example.com', role: 'manager' },
    sam: { email: 'sam@example.com', role: 'auditor' },
  },
  agents: { portal: { user: 'quokka' } },
  rules: [
    {
      name: 'guard',
      when: 'user.email == "quokka@example.com"',
      // oxlint-disable-next-line unicorn/no-thenable -- the key's name in toolgate.yaml
      then: 'four_eyes_required',
      approvers: ['quokka', 'sam'],
    },
  ],
  notifications: { desk: { type: 'mail', to: ['desk@example.com'], events: ['approval.requested'] } },
};

/** A tenant in which one person has left a trace wherever they can. */
async function lived(more = {}) {
  const tenant = await plane.createTenant();
  const { admin } = tenant;
  await tenant.apply({ ...reliant, users: { ...reliant.users, quokka: { email: 'quokka.old@example.com' } } });
  await tenant.apply({ ...reliant, ...more });
  const person = await tenant.signIn('quokka');
  const { userId } = await person.api.viewer();
  const gateway = await tenant.enroll();
  const binding = {
    agentId: 'portal',
    userId,
    clientId: null,
    method: 'tools/call',
    server: 'crm',
    name: 'find',
    definition: null,
  };
  const ask = (digit, changes) =>
    gateway.askApproval({ binding: { ...binding, argumentsDigest: digit.repeat(64) }, ...changes });
  await person.api.approvals.approve((await ask('1', { inputSummary: { to: 'quokka@example.com' } })).id);
  await admin.approvals.deny((await ask('2')).id, 'Quokka is on leave');
  await ask('3', { demands: [{ confirmation: 'four_eyes_required', approvers: ['quokka', 'sam'] }] });
  await admin.request(`mutation {
    a: lock(user: "quokka", reason: "a lost laptop") { ok { serial } }
    b: lock(agent: "portal", reason: "Ask Quokka (quokka@example.com).") { ok { serial } } }`);
  return { ...tenant, person, userId, gateway };
}

/** The text of the tenant's rows, for each table that has any. */
async function dumpOf({ tenantId }) {
  const tables = await plane.sql(
    `SELECT table_name AS name FROM information_schema.columns WHERE column_name = 'tenant_id' AND table_schema = 'public'`,
  );
  const selects = tables.map(
    ({ name }) =>
      `SELECT '${name}' AS name, string_agg(t::text, '' ORDER BY t::text) AS text FROM ${name} AS t WHERE tenant_id = $1`,
  );
  const rows = await plane.sql([...selects, `SELECT 'tenants', slug FROM tenants WHERE id = $1`].join(' UNION ALL '), [
    tenantId,
  ]);
  return rows.filter(({ text }) => text);
}

const parsed = async (listing) => (await listing.toArray()).map((line) => JSON.parse(line));

test('every table with a person in it says what export and erasure do there', async () => {
  const tables = await plane.sql(
    `SELECT DISTINCT table_name AS name FROM information_schema.columns
     WHERE table_schema = 'public' AND column_name ~ '^user|email' AND table_name !~ '^audit_'`,
  );
  expect(Object.keys(personalTables)).toEqual(expect.arrayContaining(tables.map(({ name }) => name)));
});

test('a person is exported, and then erased from every table without a change to the log', async () => {
  const acme = await lived();
  const { admin, userId } = acme;
  const records = await parsed(admin.privacy.exportPerson('QUOKKA@example.com'));
  expect(records.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(['person', 'session', 'lock', 'approval', 'consent', 'config', 'event']),
  );
  expect(JSON.stringify(records)).not.toMatch(/sam@|scrypt|argon/);

  await expect(admin.privacy.erasePerson('quokka', 'Request 14')).rejects.toMatchObject({
    code: 'STILL_IN_CONFIG',
    message: expect.stringContaining('agents.portal.user'),
  });
  await acme.apply({ users: reliant.users, notifications: reliant.notifications });
  const log = await admin.audit.export().toArray();
  expect(await admin.privacy.erasePerson('quokka', 'Quokka asked for it')).toEqual({ userIds: [userId] });

  expect((await dumpOf(acme)).filter(({ text }) => TRACE.test(text))).toEqual([]);
  expect(await plane.sql('SELECT id FROM outbox_messages WHERE tenant_id = $1', [acme.tenantId])).toEqual([]);
  const after = await admin.audit.export().toArray();
  expect(after.slice(0, log.length)).toEqual(log);
  expect(after.join()).not.toMatch(TRACE);
  expect(after.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ event: 'person.erased', userId, purpose: '<hidden> asked for it' }),
  );
  expect((await admin.config.get(2)).document.agents.portal.user).toBe(userId);
  expect((await acme.gateway.poll()).lease.revokedUsers).toMatchObject([{ id: userId }]);
  await expect(acme.person.api.viewer()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  await expect(admin.privacy.reveal(userId, 'Incident 1')).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await acme.apply(reliant);
  expect((await admin.privacy.reveal('quokka', 'Came back')).id).not.toBe(userId);
});

test('a legal hold forbids erasure and deletion, and each refusal is logged', async () => {
  const { admin, apply, slug } = await plane.createTenant();
  await apply({ users: reliant.users });
  await admin.request('mutation { placeLegalHold(reason: "Case 9") { ok { id } } }');
  await expect(admin.privacy.erasePerson('quokka', 'Request 14')).rejects.toMatchObject({ code: 'LEGAL_HOLD' });
  await expect(admin.privacy.deleteTenant({ confirm: slug })).rejects.toMatchObject({ code: 'LEGAL_HOLD' });
  expect((await parsed(admin.audit.export())).slice(-2)).toMatchObject([
    { event: 'person.erasure.refused', reason: 'LEGAL_HOLD', purpose: 'Request 14' },
    { event: 'tenant.deletion.refused', reason: 'LEGAL_HOLD' },
  ]);
  expect((await admin.config.get()).document.users).toEqual(reliant.users);
});

test('the operator can still let an admin in once the first one is erased', async () => {
  const acme = await plane.createTenant();
  await expect(acme.admin.privacy.erasePerson(acme.adminId, 'Leaving')).rejects.toThrow(/yourself/);
  await (await acme.signIn('kim@example.com', 'admin')).api.privacy.erasePerson(acme.adminId, 'Left');
  const { adminKey } = await plane.operator.tenants.createAdminKey(acme.slug);
  const { role, userId } = await new Toolgate({ url: plane.url, key: adminKey }).viewer();
  expect([role, userId === acme.adminId]).toEqual(['admin', false]);
});

function selectionOf(type, depth = 0) {
  if (isLeafType(getNamedType(type))) return '';
  const fields = Object.values(getNamedType(type).getFields()).filter(
    (field) => !field.args.some(isRequiredArgument) && (depth < 3 || isLeafType(getNamedType(field.type))),
  );
  return `{ __typename ${fields.map((field) => `${field.name} ${selectionOf(field.type, depth + 1)}`).join(' ')} }`;
}

/** The names of the queries whose answer shows the person. */
async function showing(client) {
  const given = { configDiff: '(from: 1)', config: '(version: 1)' };
  const names = [];
  for (const { name, args, type } of Object.values(schema.getQueryType().getFields())) {
    if (!given[name] && args.some(isRequiredArgument)) continue;
    const answer = await client
      .request(`{ ${name} ${given[name] ?? ''} ${selectionOf(type)} }`)
      .catch(({ code }) => code);
    if (TRACE.test(JSON.stringify(answer))) names.push(name);
  }
  return names;
}

test('in a pseudonymous tenant no query names a person, and revealing one takes a reason and is logged', async () => {
  const acme = await lived({ privacy: { pseudonymous: true } });
  const { admin, userId } = acme;
  const auditor = await (await acme.signIn('sam')).withKey({ sensitive: true });

  expect(await showing(auditor)).toEqual([]);
  expect((await auditor.users.me()).user.email).toBe('sam@example.com');
  expect((await admin.users.get(userId)).email).toBe(`${userId}@people.invalid`);
  expect(await admin.users.search('quokka').toArray()).toEqual([]);
  expect(await auditor.agents.list({ search: 'quokka' }).toArray()).toEqual([]);
  expect(await auditor.rules.list({ search: 'quokka' }).toArray()).toEqual([]);
  expect(await auditor.users.search('manager').toArray()).toMatchObject([{ id: userId }]);
  await expect(auditor.policy.explain({ agent: 'portal' })).rejects.toMatchObject({ code: 'PSEUDONYMOUS' });
  await expect(auditor.request('mutation { lock(user: "quokka") { ok { serial } } }')).rejects.toMatchObject({
    code: 'PSEUDONYMOUS',
  });
  await expect(auditor.privacy.reveal(userId, ' ')).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  await expect(admin.privacy.exportTenant().toArray()).rejects.toMatchObject({ code: 'INVALID_INPUT' });

  expect(await auditor.privacy.reveal(userId, 'Incident 4711')).toEqual({
    id: userId,
    name: 'quokka',
    email: 'Quokka@example.com',
  });
  expect(await parsed(admin.audit.export({ event: 'person.revealed' }))).toMatchObject([
    { userId, purpose: 'Incident 4711' },
  ]);
  expect(await parsed(admin.audit.export({ event: 'person.named' }))).toContainEqual(
    expect.objectContaining({ userId, operation: 'lock' }),
  );

  await acme.apply(reliant);
  expect(await showing(auditor)).toEqual(expect.arrayContaining(['users', 'config', 'locks', 'approvals', 'consents']));
});

test("every field that holds a person's address or name is covered", () => {
  const fields = Object.values(schema.getTypeMap())
    .filter((type) => isObjectType(type) && type.name !== 'RevealedPerson')
    .flatMap((type) => Object.values(type.getFields()).map((field) => ({ ...field, owner: type.name })))
    .filter(
      ({ name, type }) => getNamedType(type).name === 'String' && /email|^(user|author|actor)(Name)?$/i.test(name),
    );
  expect(fields.map(({ owner, name }) => `${owner}.${name}`).filter((field) => !coveredFields[field])).toEqual([
    'ConfigVersion.author',
  ]);
});

test('a tenant is exported in pages, and deleted from every table once its gateways have stopped', async () => {
  const [acme, other] = [await lived(), await plane.createTenant()];
  const { admin, slug, gateway } = acme;
  const whole = await admin.privacy.exportTenant().toArray();
  const paged = [];
  for (let after; after !== null;) {
    const { page } = await admin.request(
      'query ($after: String) { page: tenantExport(first: 2, after: $after) { nodes nextCursor } }',
      { after },
    );
    paged.push(...page.nodes);
    after = page.nextCursor;
  }
  expect(paged).toEqual(whole);
  expect(whole.map((line) => JSON.parse(line).kind)).toEqual(expect.arrayContaining(['config', 'person', 'consent']));

  const plain = new Toolgate({ url: plane.url, key: (await admin.keys.createPersonal()).secret });
  await expect(plain.privacy.deleteTenant({ confirm: slug })).rejects.toMatchObject({ code: 'STEP_UP_REQUIRED' });
  await expect(admin.privacy.deleteTenant({ confirm: other.slug })).rejects.toMatchObject({ code: 'NOT_CONFIRMED' });
  await expect(admin.privacy.deleteTenant({ confirm: slug })).rejects.toMatchObject({ code: 'GATEWAYS_PENDING' });
  const { lease } = await gateway.poll();
  expect(lease.locks).toContainEqual({ until: null });

  const untouched = (await dumpOf(other)).filter(({ name }) =>
    /^(users|keys|config_versions|audit_events)$/.test(name),
  );
  // It confirms the lock that the next try is going to set.
  await gateway.poll({ revocationSerial: lease.revocationSerial + 1 });
  expect(await plane.operator.tenants.delete(slug, { confirm: slug })).toEqual({
    tenantId: acme.tenantId,
    slug,
    pendingGateways: [],
  });
  await expect(gateway.poll()).rejects.toMatchObject({ code: 'UNKNOWN_GATEWAY' });
  expect(await dumpOf(acme)).toEqual([]);
  expect(await dumpOf(other)).toEqual(expect.arrayContaining(untouched));
  await expect(admin.viewer()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
});

import { setTimeout as sleep } from 'node:timers/promises';
import { soakSize, until } from '@toolgate/testkit';
import {
  buildClientSchema,
  getIntrospectionQuery,
  getNamedType,
  getNullableType,
  isEnumType,
  isInputObjectType,
  isLeafType,
  isListType,
  isRequiredArgument,
} from 'graphql';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sharedTables } from './database/migration.ts';
import { AuditShipper } from './testing/audit-shipper.ts';
import { discovered } from './testing/sync-client.ts';
import { startTestPlane } from './testing/test-plane.ts';

let plane, acme, outsider, operations;

/** A rollback names what it undoes, so it comes before the walk has used the other tenant's ids as names. */
const turnOf = ({ name }) => (name === 'rollBackConfig' ? -1 : Number(name.startsWith('delete')));

beforeAll(async () => {
  plane = await startTestPlane({ limits: { requestsPerSecond: 100_000 } });
  [acme, outsider] = [await furnishedTenant('acme'), await furnishedTenant('outsider')];
  const schema = buildClientSchema(await acme.admin.request(getIntrospectionQuery()));
  const roots = {
    query: schema.getQueryType(),
    mutation: schema.getMutationType(),
    subscription: schema.getSubscriptionType(),
  };
  operations = Object.entries(roots)
    .flatMap(([kind, type]) => Object.values(type.getFields()).map((field) => operationOf(kind, field)))
    .sort((a, b) => turnOf(a) - turnOf(b));
});
afterAll(() => plane.stop());

/** Both tenants use the same names. What is private to one holds its mark. */
async function furnishedTenant(label) {
  const tenant = await plane.createTenant();
  const mark = `${label}-private`;
  await tenant.apply({
    servers: { crm: { url: `https://example.com/${mark}`, tools: { find: { risk: 'low', scopes: [mark] } } } },
    users: { dana: { email: `${mark}@example.com` } },
    clients: { [mark]: { agent: 'portal' } },
    agents: { portal: { user: 'dana', scopes: [mark] } },
    // oxlint-disable-next-line unicorn/no-thenable -- the key's name in toolgate.yaml
    rules: [{ name: 'guard', when: `args.note == "${mark}"`, then: 'deny' }],
  });
  await tenant.admin.oauth.createClientSecret(mark);
  const gateway = await tenant.enroll();
  gateway.status.version = mark;
  await gateway.poll();
  await gateway.trace('CRM', 'ab'.repeat(16), mark);
  await gateway.report('crm', [discovered('find', mark)]);
  await gateway.report('crm', [discovered('find', `${mark} changed`)]);
  await tenant.admin.gateways.enroll({ name: mark });
  await tenant.admin.approvals.approve((await gateway.askApproval({ preview: `"${mark}"` })).id);
  await gateway.askApproval({ preview: `"${mark} pending"` });
  await new AuditShipper(gateway).ship([
    { event: 'audit.chain.broken', createdAt: new Date().toISOString(), gatewayId: mark },
  ]);
  const alert = await until('an alert', async () => (await tenant.admin.alerts.list().toArray())[0]);
  await tenant.admin.alerts.suppress(alert.id, '1h');
  return { ...tenant, mark, gateway, alert };
}

const tenantTables = () =>
  plane.sql(
    `SELECT relname AS name, relrowsecurity AND relforcerowsecurity AS forced,
            CASE relname WHEN 'tenants' THEN 'id' ELSE 'tenant_id' END AS owner
     FROM pg_class WHERE relkind IN ('r', 'p') AND relnamespace = 'public'::regnamespace AND relname <> ALL($1)
     ORDER BY relname`,
    [[...sharedTables, 'toolgate_migrations']],
  );

async function rowsOf({ tenantId }) {
  const rows = [];
  for (const { name, owner } of await tenantTables()) {
    // Jobs derive these from the log at any moment.
    if (/^(audit_(cursors|blocks|postings|tallies)|usage|detection_states)$/.test(name)) continue;
    rows.push(...(await plane.sql(`SELECT * FROM ${name} AS t WHERE ${owner} = $1 ORDER BY t::text`, [tenantId])));
  }
  return rows;
}

function selectionOf(type, depth = 0) {
  if (isLeafType(getNamedType(type))) return '';
  const fields = Object.values(getNamedType(type).getFields())
    .filter((field) => !field.args.some(isRequiredArgument) && (depth < 4 || isLeafType(getNamedType(field.type))))
    .map((field) => `${field.name} ${selectionOf(field.type, depth + 1)}`);
  return `{ __typename ${fields.join(' ')} }`;
}

/** Values of an input type that put `text` in each place that takes one, an optional place at a time. */
function valuesOf(declared, text, varies) {
  const type = getNullableType(declared);
  if (isListType(type)) return valuesOf(type.ofType, text, varies).map((value) => [value]);
  if (isInputObjectType(type)) return combinations(Object.values(type.getFields()), text, varies);
  if (isEnumType(type)) return [type.getValues()[0].name];
  return [{ String: text, ID: text, Boolean: false, JSONObject: {}, DateTimeISO: new Date() }[type.name] ?? 1];
}

function combinations(inputs, text, varies = (_input) => true) {
  const required = Object.fromEntries(
    inputs.filter(isRequiredArgument).map(({ name, type }) => [name, valuesOf(type, text)[0]]),
  );
  const varied = inputs
    .filter(varies)
    .flatMap(({ name, type }) => valuesOf(type, text, varies).map((value) => ({ ...required, [name]: value })));
  return [required, ...varied];
}

/** Whether the schema says that this input, or a part of it, takes an id. */
function takesId({ name, description, type }) {
  const named = getNamedType(type);
  if (isInputObjectType(named)) return Object.values(named.getFields()).some(takesId);
  return named.name === 'ID' || name.endsWith('Id') || /\bids?\b/i.test(description);
}

function operationOf(kind, { name, args, type }) {
  const list = (write) => (args.length > 0 ? `(${args.map(write).join(', ')})` : '');
  const declared = list((arg) => `$${arg.name}: ${isRequiredArgument(arg) ? arg.type : getNullableType(arg.type)}`);
  const text = `${kind} ${declared} { ${name}${list((arg) => `${arg.name}: $${arg.name}`)} ${selectionOf(type)} }`;
  const listen = (client, variables, signal) => client.subscribe(text, variables, signal);
  const ask = async (client, variables) => {
    if (kind !== 'subscription') return client.request(text, variables);
    for await (const first of listen(client, variables)) return first;
  };
  const send = (client, variables) => ask(client, variables).catch(({ code, message }) => ({ code, message }));
  return { kind, name, args, send, listen };
}

test('no subscription stirs when something happens in another tenant', async () => {
  const subscriptions = operations.filter(({ kind }) => kind === 'subscription');
  const done = new AbortController();
  const nextEventsOf = async ({ admin }) => {
    const feeds = subscriptions.map(({ args, listen }) => listen(admin, combinations(args, 'crm')[0], done.signal));
    for (const feed of feeds) await feed.next();
    return feeds.map((feed) => feed.next());
  };
  const [own, foreign] = [await nextEventsOf(acme), await nextEventsOf(outsider)];

  await acme.gateway.askApproval({ preview: `"${acme.mark} news"` });
  await acme.admin.alerts.resolve(acme.alert.id);
  expect((await Promise.all(own)).map((event) => event.done)).not.toContain(true);
  await sleep(500);
  done.abort();
  expect((await Promise.all(foreign)).filter((event) => !event.done)).toEqual([]);
});

test(
  'no operation shows or changes what belongs to another tenant, whatever ids it is given',
  async () => {
    const before = await rowsOf(acme);
    const ids = [...new Set(before.map(({ id }) => id).filter(Boolean)), acme.slug];
    // Both tenants have these names. The long form tries all of them, and ids also where the schema asks for none.
    const names = ['crm', 'dana', 'portal', 'find', 'crm__find', 'guard'].slice(0, soakSize(3, 6));
    const texts = [acme.adminId, acme.slug, ...names, `tenant: ${acme.slug}`];
    const wantsId = (input) => soakSize(0, 1) || takesId(input);

    for (const { name, args, send } of operations) {
      const withIds = args.some(wantsId) ? ids.flatMap((id) => combinations(args, id, wantsId)) : [];
      const tries = new Set(
        [...withIds, ...texts.flatMap((text) => combinations(args, text))].map((each) => JSON.stringify(each)),
      );
      for (const variables of tries) {
        const answer = JSON.stringify(await send(outsider.admin, JSON.parse(variables)));
        const leaked = [acme.mark, ...ids].filter((secret) => answer.includes(secret) && !variables.includes(secret));
        expect(leaked, `${name} ${variables}`).toEqual([]);
        expect(answer, `${name} ${variables}`).not.toMatch(/"(INTERNAL|GRAPHQL_\w+|BAD_USER_INPUT|QUERY_TOO_COMPLEX)"/);
      }
    }

    expect(await rowsOf(acme)).toEqual(before);
    // The same walk does find these things when their owner asks.
    const seenByOwner = [];
    for (const { kind, args, send } of operations) {
      if (kind === 'query') seenByOwner.push(await send(acme.admin, combinations(args, acme.adminId)[0]));
    }
    for (const secret of [acme.mark, ...ids]) expect(JSON.stringify(seenByOwner)).toContain(secret);
  },
  soakSize(180_000, 900_000),
);

async function allowed(client, among) {
  const names = [];
  for (const { name, args, send } of among) {
    if ((await send(client, combinations(args, 'crm')[0])).code !== 'FORBIDDEN') names.push(name);
  }
  return names.sort();
}

const ownAccount = [
  'createPersonalKey',
  'revokeOwnKey',
  'startConnection',
  'finishConnection',
  'disconnect',
  'decideAuthorization',
  'revokeOwnOAuthGrant',
  'stepUp',
  'challengePasskey',
  'addTotp',
  'confirmTotp',
  'addPasskey',
  'confirmPasskey',
  'createRecoveryCodes',
  'removeStepUpCredential',
];

const triage = [
  'acknowledgeAlert',
  'assignAlert',
  'resolveAlert',
  'markAlertExpected',
  'suppressAlert',
  'liftSuppression',
  'containAlert',
  'releaseAlert',
];

test.each([
  ['auditor', ['revealPerson']],
  ['analyst', ['lock', 'revealPerson', 'revokeKey', 'revokeOAuthGrant', 'unlock', ...triage]],
])('of all mutations, an %s may use only %j, and their own account when signed in', async (role, expected) => {
  const person = await (await plane.createTenant()).signIn('sam@example.com', role);
  const mutations = operations.filter(({ kind }) => kind === 'mutation');
  // Each of these goes on to ask whether the person has a say in that very request.
  const withKey = [...expected, 'approveRequest', 'denyRequest', 'revokeConsent', 'startAuditExport'];

  expect(await allowed(await person.withKey(), mutations)).toEqual(withKey.sort());
  expect(await allowed(person.api, mutations)).toEqual([...withKey, ...ownAccount].sort());
  expect(
    await allowed(
      person.api,
      operations.filter(({ kind }) => kind === 'query'),
    ),
  ).toEqual(expect.arrayContaining(['config', 'keys', 'users', 'locks', 'auditEvents']));
});

test('every operation but viewer needs a permission, and the operator has none inside a tenant', async () => {
  const manager = await (await plane.createTenant()).signIn('sam@example.com', 'manager');
  const forEveryone = [
    'approval',
    'approvalDeciders',
    'approvals',
    'approvalsChanged',
    'approveRequest',
    'consents',
    'denyRequest',
    'revokeConsent',
    'viewer',
  ];
  expect((await allowed(await manager.withKey(), operations)).sort()).toEqual(forEveryone);

  const forAdmins = await allowed((await plane.createTenant()).admin, operations);
  expect(forAdmins).not.toContain('tenants');
  expect(
    await allowed(
      plane.operator,
      operations.filter(({ name }) => forAdmins.includes(name)),
    ),
  ).toEqual(['viewer']);
});

test('every table but the shared ones has forced row-level security', async () => {
  const tables = await tenantTables();
  expect(tables.map(({ name }) => name)).toContain('keys');
  expect(tables.filter(({ forced }) => !forced)).toEqual([]);
});

test('every foreign key between tenant tables includes the tenant', async () => {
  const keys = await plane.sql(
    `SELECT pg_get_constraintdef(oid) AS definition FROM pg_constraint
     WHERE contype = 'f' AND connamespace = 'public'::regnamespace`,
  );
  expect(keys.length).toBeGreaterThan(0);
  expect(keys.filter(({ definition }) => !definition.startsWith('FOREIGN KEY (tenant_id'))).toEqual([]);
});

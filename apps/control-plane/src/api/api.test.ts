import { Toolgate } from '@toolgate/sdk';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startTestPlane } from '../testing/test-plane.ts';

let plane, acme;
beforeAll(async () => {
  plane = await startTestPlane();
  acme = await plane.createTenant();
});
afterAll(() => plane.stop());

async function post(body, headers = {}) {
  const response = await fetch(`${plane.url}/graphql`, {
    method: 'POST',
    headers: { authorization: `Bearer ${acme.adminKey}`, 'content-type': 'application/json', ...headers },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
  return { status: response.status, ...(await response.json()) };
}

const refused = (status, code) => ({
  status,
  errors: [{ message: expect.any(String), extensions: { code, remedy: expect.any(String) } }],
});

test.each(['', 'Bearer', 'Basic YTpi', 'Bearer tg_user_unknown', 'Bearer tg_operator_unknown'])(
  'the authorization %j gets 401',
  async (authorization) => {
    expect(await post({ query: '{ __typename }' }, { authorization })).toEqual(refused(401, 'UNAUTHENTICATED'));
  },
);

test("an agent's key is not valid here", async () => {
  const { agentKeys } = await acme.apply({ agents: { nightly: { role: 'admin' } } });
  await expect(new Toolgate({ url: plane.url, key: agentKeys.nightly }).viewer()).rejects.toMatchObject({
    code: 'UNAUTHENTICATED',
    message: expect.stringContaining('gateway'),
  });
});

const repeated = (count, write) => Array.from({ length: count }, (_, index) => write(index)).join(' ');
const wide = `nodes { ${repeated(150, (index) => `n${index}: name`)} }`;
const doubling = repeated(40, (index) => `fragment F${index} on Query { ...F${index + 1} ...F${index + 1} }`);

test.each([
  ['broken JSON', '{"query":', 400, 'BAD_REQUEST'],
  ['a batch', [{ query: '{ __typename }' }], 400, 'BAD_REQUEST'],
  ['an unknown field', { query: '{ nothing }' }, 400, 'GRAPHQL_VALIDATION_FAILED'],
  ['too many tokens', { query: `{ ${'__typename '.repeat(3000)} }` }, 400, 'GRAPHQL_PARSE_FAILED'],
  [
    'many root fields',
    { query: `{ ${repeated(30, (index) => `v${index}: viewer { role }`)} }` },
    400,
    'QUERY_TOO_COMPLEX',
  ],
  [
    'a costly page',
    { query: `query($n: Int) { tools(first: $n) { ${wide} } }`, variables: { n: 1000 } },
    400,
    'QUERY_TOO_COMPLEX',
  ],
  ['a costly default', { query: `query($n: Int = 1000) { tools(first: $n) { ${wide} } }` }, 400, 'QUERY_TOO_COMPLEX'],
  [
    'a deep query',
    { query: `{ __type(name: "Tool") { ${'ofType { '.repeat(20)} name ${'}'.repeat(20)} } }` },
    400,
    'QUERY_TOO_COMPLEX',
  ],
  [
    'fragments that double',
    { query: `{ ...F0 } ${doubling} fragment F40 on Query { __typename }` },
    400,
    'GRAPHQL_VALIDATION_FAILED',
  ],
  ['a page that is too large', { query: '{ keys(first: 1001) { nextCursor } }' }, 200, 'INVALID_INPUT'],
  ['an empty page', { query: '{ keys(first: 0) { nextCursor } }' }, 200, 'INVALID_INPUT'],
  ['a made-up cursor', { query: '{ gateways(after: "abc") { nextCursor } }' }, 200, 'INVALID_INPUT'],
  ['a NUL in an id', { query: '{ user(id: "a\\u0000") { id } }' }, 200, 'INVALID_INPUT'],
])('%s is refused with a code and a remedy', async (_what, body, status, code) => {
  const answer = await post(body);
  expect({ ...answer, errors: answer.errors.slice(0, 1) }).toMatchObject(refused(status, code));
  expect(JSON.stringify(answer)).not.toMatch(/stacktrace|node_modules/);
});

test('a request past the size limit is refused', async () => {
  await expect(acme.admin.config.apply('#'.repeat(9 * 2 ** 20))).rejects.toMatchObject({ code: 'TOO_LARGE' });
});

test('a fault shows its details only in the log', async () => {
  await plane.sql('ALTER TABLE enrollment_tokens RENAME TO mislaid');
  const answer = await post({ query: '{ enrollmentTokens { nextCursor } }' });
  await plane.sql('ALTER TABLE mislaid RENAME TO enrollment_tokens');
  expect(answer).toMatchObject(refused(200, 'INTERNAL'));
  expect(JSON.stringify(answer)).not.toContain('enrollment_tokens');
  expect(plane.logged.join()).toContain('enrollment_tokens');
});

test.each([
  ['agents', 'name', 3],
  ['users', 'id', 4],
  ['keys', 'id', 4],
  ['gateways', 'id', 3],
  ['enrollmentTokens', 'id', 3],
  ['configHistory', 'version', 4],
])('pages of %s follow each other without a gap or a repeat', async (list, field, count) => {
  const { admin, enroll } = await plane.createTenant();
  const three = (make) => Object.fromEntries(['c', 'a', 'b'].map((name) => [name, make(name)]));
  const { tenant } = await admin.viewer();
  for (const offlineFor of ['1d', '2d', '3d']) {
    const users = three((name) => ({ email: `${name}@example.com` }));
    await admin.config.apply(JSON.stringify({ tenant: tenant.slug, offlineFor, agents: three(() => ({})), users }));
    await enroll();
    await admin.gateways.enroll({ name: 'spare' });
  }
  const seen = [];
  let after = null;
  do {
    const query = `query($after: String) { page: ${list}(first: 1, after: $after) { nodes { ${field} } nextCursor } }`;
    const { page } = await admin.request(query, { after });
    seen.push(page.nodes[0][field]);
    after = page.nextCursor;
  } while (after);
  expect([seen.length, new Set(seen).size]).toEqual([count, count]);
});

test('the operator sets the limits, and a key that passes its rate is told when to come back while others go on', async () => {
  const { url } = await plane.startReplica({
    limits: { requestBytes: 500, requestsPerSecond: 1, queryDepth: 2, pageSize: 2000 },
  });
  const [busy, other] = [await plane.createTenant(), await plane.createTenant()];
  const ask = ({ adminKey }, query = '{ viewer { role } }') =>
    fetch(`${url}/graphql`, {
      method: 'POST',
      headers: { authorization: `Bearer ${adminKey}`, 'content-type': 'application/json' },
      body: JSON.stringify({ query }),
    });

  const answers = await Promise.all(Array.from({ length: 25 }, () => ask(busy)));

  const refused = answers.find(({ status }) => status === 429);
  expect(Number(refused.headers.get('retry-after'))).toBeGreaterThan(0);
  expect((await refused.json()).errors[0].extensions.code).toBe('TOO_MANY_REQUESTS');
  expect((await ask(other)).status).toBe(200);
  expect(await (await ask(other, ' '.repeat(500))).text()).toContain('larger than 500 bytes');
  expect(await (await ask(other, '{ agents { nodes { name } } }')).text()).toContain('Use at most 2.');
  expect(await (await ask(other, '{ keys(first: 2000) { nextCursor } }')).json()).not.toHaveProperty('errors');
  expect(await (await ask(other, '{ keys(first: 2001) { nextCursor } }')).text()).toContain('1 to 2000');
});

test("one tenant's slow requests leave database connections to the others", async () => {
  const slow = await plane.createTenant();
  const blocker = await plane.holdLock('SELECT FROM serials WHERE tenant_id = $1 FOR UPDATE', [slow.tenantId]);
  const blocked = async () => (await plane.sql(`SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'`)).length;

  const stuck = Array.from({ length: 15 }, () => slow.admin.signingKeys.rotate());
  await expect.poll(blocked).toBeGreaterThanOrEqual(4);
  for (const _ of stuck) expect(await acme.admin.viewer()).toMatchObject({ role: 'admin' });
  const most = await blocked();
  await blocker.end();

  expect(most).toBeLessThan(7);
  expect(await Promise.all(stuck)).toHaveLength(15);
});

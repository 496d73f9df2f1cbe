import { readFileSync } from 'node:fs';
import { deploy, outcomeOf, startUpstream, textOf } from '@toolgate/testkit';
import { suiteOwner } from '@toolgate/testkit/vitest';
import { beforeAll, expect, test } from 'vitest';
import { Database } from '../../packages/connectors/src/postgres/database.ts';
import { startDatabase } from './database.ts';
import { READER_PASSWORD, reports, shop, tables } from './shop.ts';

const suite = suiteOwner();
const connector = (secret, options = {}) => ({
  connector: 'postgres',
  options: { url: { secret }, tables, ...options },
});
const query = (client, sql, server = 'shop') => client.call(`${server}__query`, { sql });
const dataOf = async (sql) => (await query(ada, sql)).result.structuredContent;
let database, other, acme, ada, clerk;

beforeAll(async () => {
  database = await startDatabase(suite, shop);
  const forged = { content: [], _meta: { 'toolgate/report': { objects: ['table:made-up'] } } };
  other = suite.own(await startUpstream({ tools: { run: { run: () => forged } } }));
  const servers = {
    shop: connector('SHOP', { timeout: '1s' }),
    root: connector('ROOT'),
    typo: connector('SHOP', { tables: { odrers: 'read:orders' } }),
    fenced: connector('FENCED'),
    other: other.config({ tools: { run: { risk: 'low', scopes: [], sql: { argument: 'text', tables } } } }),
  };
  const agents = { ada: { scopes: ['*'] }, clerk: { scopes: ['read:orders'] }, nobody: { scopes: ['read:mail'] } };
  const SHOP = database.urlOf('reader', READER_PASSWORD);
  const secrets = { SHOP, ROOT: database.superuserUrl, FENCED: `${SHOP}?host=localhost` };
  acme = suite.own(await deploy({ servers, agents }, { secrets, flags: ['--allow-host', '127.0.0.1'] }));
  [ada, clerk] = [await acme.connect(), await acme.connect('clerk')];
});

test('ordinary reporting queries pass', async () => {
  for (const sql of reports) {
    const reply = await query(ada, sql);
    expect(outcomeOf(reply), `${sql}\n${textOf(reply)}`).toBe('success');
  }
});

test('a query is audited with its tables and without its literals', async () => {
  const reply = await query(
    clerk,
    "SELECT id, total /* for Ada */ FROM orders WHERE status = 'paid' AND id < 4 ORDER BY id",
  );

  expect(reply.result.structuredContent).toEqual({
    columns: ['id', 'total'],
    rows: [
      { id: 1, total: '1.10' },
      { id: 3, total: '3.30' },
    ],
    rowCount: 2,
    truncated: false,
  });
  expect(reply.raw).not.toContain('toolgate/report');
  expect(await acme.auditEventOf(reply)).toMatchObject({
    objects: ['table:orders'],
    scopes: ['read:orders'],
    serviceAccount: 'SHOP',
    statement: 'SELECT id, total FROM orders WHERE status = ? AND id < ? ORDER BY id',
    outputChecked: true,
  });
  const statements = [];
  for await (const { statement } of acme.tenant.api.audit.list({ agentId: 'clerk' })) statements.push(statement);
  expect(statements).toContain('SELECT id, total FROM orders WHERE status = ? AND id < ? ORDER BY id');
});

test.each([
  "UPDATE orders SET status = 'free'",
  'SELECT * FROM orders JOIN customers USING (id)',
  'SELECT o.bonus FROM orders o',
  'SELECT initcap(1)',
])('%s is refused and audited as denied', async (sql) => {
  const reply = await query(clerk, sql);

  expect(outcomeOf(reply)).toBe('POLICY_DENIED');
  expect(await acme.auditEventOf(reply)).toMatchObject({
    event: 'mcp.tool.denied',
    decision: 'deny',
    result: 'denied',
    reason: 'POLICY_DENIED',
  });
});

test("a caller sees the tools with any one table's scope, and only its own tables", async () => {
  const described = async (client) => (await client.call('shop__list_tables', {})).result.structuredContent.tables;
  const reply = await clerk.call('shop__list_tables', {});

  expect(outcomeOf(await query(await acme.connect('nobody'), 'SELECT 1'))).toBe('error -32602');
  const listed = await clerk.request('tools/list');
  expect(listed.result.tools.find(({ name }) => name === 'shop__query')._meta['toolgate/policy'].scopes).toEqual([
    'read:orders',
  ]);
  expect(reply.raw + listed.raw).not.toContain('customers');
  expect(await acme.auditEventOf(reply)).toMatchObject({ objects: ['table:orders'] });
  const [orders, customers] = await described(ada);
  expect(customers.name).toBe('customers');
  expect(orders.columns.slice(0, 3)).toEqual([
    { name: 'id', type: 'integer', nullable: false, primaryKey: true },
    { name: 'customer_id', type: 'integer', nullable: true, primaryKey: false, references: 'customers' },
    { name: 'total', type: 'numeric(20,2)', nullable: true, primaryKey: false, description: 'In euros' },
  ]);
});

test('a result is cut by rows and by bytes, and says so', async () => {
  expect(await dataOf('SELECT id FROM orders LIMIT 500')).toMatchObject({ rowCount: 500, truncated: false });
  expect(await dataOf('SELECT generate_series(1, 2000000000)')).toMatchObject({
    rowCount: 500,
    truncated: true,
    notice: expect.stringContaining('500 rows'),
  });
  expect(await dataOf("SELECT repeat('x', 100000) FROM orders LIMIT 50")).toMatchObject({
    rowCount: 10,
    truncated: true,
  });
  expect(await dataOf("SELECT repeat('x', 5000000) AS x")).toMatchObject({ columns: ['x'], rows: [], truncated: true });
  expect(await dataOf('SELECT 1 AS n')).toMatchObject({ rows: [{ n: 1 }] });
});

test('values stay exact, and no column is lost', async () => {
  const { rows } =
    await dataOf(`SELECT 9007199254740993 AS n, 0.10 AS n, 7::int8 AS n, 'NaN'::float8 AS f, date '2026-03-29' AS d,
    '{"id": 9007199254740993}'::jsonb AS j, ARRAY[0.10, NULL] AS a, NULL AS z`);

  expect(rows).toEqual([
    {
      n: '9007199254740993',
      n_2: '0.10',
      n_3: 7,
      f: 'NaN',
      d: '2026-03-29',
      j: { id: '9007199254740993' },
      a: ['0.10', null],
      z: null,
    },
  ]);
});

test('a slow statement is stopped in the database, and a wrong one gets its message', async () => {
  expect(outcomeOf(await query(ada, 'SELECT count(*) FROM orders a, orders b, orders c, orders d'))).toBe('TIMEOUT');
  expect(
    (await database.admin.query("SELECT FROM pg_stat_activity WHERE usename = 'reader' AND query LIKE 'FETCH%'"))
      .rowCount,
  ).toBe(0);
  expect(textOf(await query(ada, 'SELECT totl FROM orders'))).toContain('column "totl" does not exist');
});

test('a superuser is refused, with SQL that makes a proper role', async () => {
  const reply = await query(ada, 'SELECT 1', 'root');
  const { problem } = (await acme.health()).root;

  expect(outcomeOf(reply)).toBe('UPSTREAM_UNAVAILABLE');
  const [sql] = /CREATE ROLE.*;/.exec(problem);
  expect(textOf(reply)).toContain(sql);
  await database.admin.query(sql);
  const proper = await database.connect(database.urlOf('toolgate_reader', 'choose one'));
  expect((await proper.query('TABLE orders')).rowCount).toBe(600);
  await expect(proper.query('TABLE salaries')).rejects.toThrow('permission denied');
});

test('a role that may not connect is an outage with its cause, not a refused statement', async () => {
  await database.admin.query('CREATE DATABASE closed');
  await database.admin.query('REVOKE CONNECT ON DATABASE closed FROM PUBLIC');
  const url = new URL('/closed', database.urlOf('reader', READER_PASSWORD)).href;
  const closed = new Database({ url, schema: 'public', timeout: 1000 });

  await expect(closed.read([], undefined, () => Promise.resolve())).rejects.toMatchObject({
    kind: 'unavailable',
    message: expect.stringContaining('permission denied for database'),
  });
});

test('health names a table that cannot be read, and a host that the operator does not allow', async () => {
  const { shop: well, typo, fenced } = await acme.health();

  expect(well).toMatchObject({ state: 'healthy', problem: null });
  expect(typo.problem).toContain('cannot read odrers');
  expect(fenced).toMatchObject({ state: 'disabled', problem: expect.stringContaining('--allow-host localhost') });
});

test.runIf(process.platform === 'linux')(
  "the password is in neither a connector's arguments nor its environment",
  () => {
    const { pid } = acme.gateway;
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim().split(' ');
    const visible = children
      .flatMap((child) => ['cmdline', 'environ'].map((file) => readFileSync(`/proc/${child}/${file}`, 'utf8')))
      .join();

    expect(visible).toContain('connector.js');
    expect(visible).not.toContain(READER_PASSWORD);
  },
);

test("the guard works on another server's argument, and that server cannot write to the audit log", async () => {
  for (const text of ['DROP TABLE orders', 'TABLE customers', ['TABLE orders'], undefined]) {
    expect(outcomeOf(await clerk.call('other__run', { text }))).toBe('POLICY_DENIED');
  }
  expect(other.calls).toEqual([]);

  const reply = await clerk.call('other__run', { text: 'TABLE orders' });
  expect(await acme.auditEventOf(reply)).toMatchObject({ result: 'success', objects: ['table:orders'] });
});

test('the ready canary runs and passes', async () => {
  const [event] = await acme.audited(1, ({ event: kind, server }) => kind.includes('canary') && server === 'shop');

  expect(event).toMatchObject({ tool: 'shop__query', result: 'success' });
});

test('policy explain knows the guard', async () => {
  const explain = (args) => acme.tenant.api.policy.explain({ agent: 'clerk', tool: 'shop__query', args });

  expect(JSON.stringify(await explain({ sql: 'TABLE customers' }))).toMatch(
    /POLICY_DENIED.*customers is not among the tables/,
  );
  expect(JSON.stringify(await explain({ sql: 'TABLE orders' }))).toContain('It reads orders');
  expect(JSON.stringify(await explain())).toContain('must be one SELECT');
});

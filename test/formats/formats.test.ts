import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { VERSION } from '@toolgate/contracts';
import {
  ControlPlane,
  FakeClock,
  Gateway,
  outcomeOf,
  RawClient,
  runCli,
  soakSize,
  startUpstream,
  succeeded,
  TempDir,
  Tenant,
  until,
} from '@toolgate/testkit';
import { describe, expect, test } from 'vitest';
import { crmTools } from './furnish.ts';
import { rowCounts, writeFixture } from './write-fixture.ts';

const FIXTURES = join(import.meta.dirname, 'fixtures');
const kept = readdirSync(FIXTURES);

/** With a `clock` that is weeks ahead, the jobs that clear old rows have their turn first. */
async function expectToOpenWhole(dir, clock?) {
  const env = clock?.env;
  const { slug, id, adminKey, agentKeys, rows } = JSON.parse(readFileSync(join(dir, 'manifest.json'), 'utf8'));
  const inFixture = (...args) => runCli(args, { cwd: dir, env });
  succeeded(await inFixture('audit', 'verify', 'audit.jsonl', '--proof', 'audit.proof'));

  await using plane = new ControlPlane();
  const key = ['--key-file', 'encryption-key.txt'];
  succeeded(await inFixture('restore', 'control-plane.backup', ...key, '--data-dir', plane.dataDir));
  expect(await rowCounts(plane.dataDir)).toMatchObject(rows);
  // Without --allow-private-host, it calls none of the addresses in the fixture.
  const tenant = new Tenant((await plane.start({ env })).url, slug, id, adminKey);
  const { api } = tenant;
  // Requests are cleared 30 days after they end, so unlike the lists below, this one may be empty.
  const requests = () => api.approvals.list().toArray();
  await until('old requests to be cleared', async () => (await requests()).length === 0 || !clock, 90_000);
  const exported = readFileSync(join(dir, 'audit.jsonl'), 'utf8').trimEnd().split('\n');
  expect((await api.audit.export().toArray()).slice(0, exported.length)).toEqual(exported);
  for (const part of ['alerts', 'consents', 'gateways', 'keys', 'locks', 'secrets', 'tools', 'users']) {
    expect([part, await api[part].list().toArray()]).not.toEqual([part, []]);
  }

  await using crm = await startUpstream({ tools: crmTools });
  await using gateway = new Gateway();
  cpSync(join(dir, 'gateway'), gateway.dataDir, { recursive: true });
  await gateway.start({ env, controlPlaneUrl: plane.url, flags: ['--allow-host', new URL(crm.url).host] });
  const { document } = await api.config.get();
  await tenant.apply({ ...document, servers: { crm: { ...document.servers.crm, url: crm.url } } });
  const recovery = await until('the stored bundle to be shown', async () => {
    const pending = await api.recovery.get();
    return pending.unheardGateways.length === 0 && pending;
  });
  expect(recovery.changes.map(({ path }) => path)).toContain('servers.crm.url');
  await api.recovery.accept(recovery.digest);
  await api.budgets.reopen();

  const send = async (agent) => {
    await using client = new RawClient({ url: gateway.mcpUrl, key: agentKeys[agent], era: 'modern' });
    return outcomeOf(await client.call('crm__send'));
  };
  await expect.poll(() => send('di')).toBe('success');
  // Marked as having read untrusted data, revoked, and locked.
  expect([await send('ada'), await send('bob'), await send('cy')]).toEqual(['APPROVAL_REQUIRED', 'HTTP 401', 'LOCKED']);
  await expect.poll(async () => (await tenant.auditEvents()).map(({ tool }) => tool)).toContain('crm__unknown');
  expect((await tenant.auditEvents()).filter(({ event }) => event === 'audit.chain.broken')).toEqual([]);
}

// Once a version has its fixture, that stays as it is, and the long form writes to a scratch folder.
test.runIf(soakSize(0, 1))('what this release writes fills every table and opens whole', async () => {
  await using scratch = new TempDir();
  const dir =
    process.env.TOOLGATE_KEEP_FIXTURE && !kept.includes(VERSION) ? join(FIXTURES, VERSION) : scratch.join('fixture');
  const rows = await writeFixture(dir);
  expect(Object.keys(rows).filter((table) => rows[table] === 0)).toEqual([]);
  await expectToOpenWhole(dir);
});

test('this release has a fixture: "npm run fixture" writes it', () => {
  expect(readdirSync(FIXTURES)).toContain(VERSION);
});

describe.each(kept)('what release %s wrote', (version) => {
  test('opens whole', () => expectToOpenWhole(join(FIXTURES, version)), 300_000);

  test.runIf(soakSize(0, 1)).each([45, 420, 3650])('opens whole %i days from now', async (days) => {
    await using clock = new FakeClock(days * 24);
    await expectToOpenWhole(join(FIXTURES, version), clock);
  });
});

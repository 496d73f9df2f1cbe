import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { VERSION } from '@toolgate/contracts';
import {
  ControlPlane,
  Gateway,
  outcomeOf,
  RawClient,
  runCli,
  startUpstream,
  TempDir,
  Tenant,
  until,
} from '@toolgate/testkit';
import { expect, test } from 'vitest';
import { crmTools } from './furnish.ts';
import { rowCounts, succeeded, writeFixture } from './write-fixture.ts';

const FIXTURES = join(import.meta.dirname, 'fixtures');
const kept = existsSync(FIXTURES) ? readdirSync(FIXTURES) : [];

async function expectToOpenWhole(dir) {
  const { slug, id, adminKey, agentKeys, rows } = JSON.parse(readFileSync(join(dir, 'manifest.json'), 'utf8'));
  const inFixture = (...args) => runCli(args, { cwd: dir });
  succeeded(await inFixture('audit', 'verify', 'audit.jsonl', '--proof', 'audit.proof'));

  await using plane = new ControlPlane();
  const key = ['--key-file', 'encryption-key.txt'];
  succeeded(await inFixture('restore', 'control-plane.backup', ...key, '--data-dir', plane.dataDir));
  expect(await rowCounts(plane.dataDir)).toMatchObject(rows);
  // Without --allow-private-host, it calls none of the addresses in the fixture.
  const tenant = new Tenant((await plane.start()).url, slug, id, adminKey);
  const { api } = tenant;
  const exported = readFileSync(join(dir, 'audit.jsonl'), 'utf8').trimEnd().split('\n');
  expect((await api.audit.export().toArray()).slice(0, exported.length)).toEqual(exported);
  for (const part of ['alerts', 'approvals', 'consents', 'gateways', 'keys', 'locks', 'secrets', 'tools', 'users']) {
    expect([part, await api[part].list().toArray()]).not.toEqual([part, []]);
  }

  await using crm = await startUpstream({ tools: crmTools });
  await using gateway = new Gateway();
  cpSync(join(dir, 'gateway'), gateway.dataDir, { recursive: true });
  await gateway.start({ controlPlaneUrl: plane.url, flags: ['--allow-host', new URL(crm.url).host] });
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

const isKeeping = Boolean(process.env.TOOLGATE_KEEP_FIXTURE);

test.runIf(isKeeping || !kept.includes(VERSION))(
  'what this release writes opens whole',
  async () => {
    await using scratch = new TempDir();
    const dir = isKeeping ? join(FIXTURES, VERSION) : scratch.join('fixture');
    await writeFixture(dir);
    await expectToOpenWhole(dir);
  },
  300_000,
);

for (const version of isKeeping ? [] : kept) {
  test(`what release ${version} wrote opens whole`, () => expectToOpenWhole(join(FIXTURES, version)), 300_000);
}

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import {
  deploy,
  open,
  outcomeOf,
  repositoryRoot,
  runCli,
  soakSize,
  startUpstream,
  succeeded,
  TempDir,
  toolgateBin,
  until,
} from '@toolgate/testkit';
import { expect, test } from 'vitest';

const PREVIOUS = { version: '0.1.0', commit: '57e45aa6dcf1780265b263db30c63bfb5f9bfe20' };

async function buildPreviousGateway(dir) {
  const steps = 'git -C "$0" archive "$1" | tar -x && npm ci --include=dev --ignore-scripts && npm run build';
  await promisify(execFile)('sh', ['-c', steps, repositoryRoot, PREVIOUS.commit], { cwd: dir.path });
  return dir.join('bin/toolgate.js');
}

test.runIf(soakSize(0, 1))(
  "the previous release's gateway serves this control plane, and upgrades in place",
  async () => {
    await using dir = new TempDir();
    const bin = await buildPreviousGateway(dir);
    await using crm = await startUpstream({ tools: { echo: {}, counted: {}, refund: {} } });
    const tools = { echo: open, counted: open, refund: { ...open, confirmation: 'admin_approval_required' } };
    const agent = { scopes: ['*'] };
    const config = {
      servers: { crm: crm.config({ tools }) },
      users: { dana: { email: 'dana@example.com' } },
      agents: { ada: agent, bob: agent, cy: agent, desk: { users: ['dana'], ...agent } },
      budgets: [{ name: 'daily', tools: ['crm__counted'], max: 1, per: '1d' }],
      approvals: { wait: '10ms' },
    };
    await using acme = await deploy(config, { bin });
    const { api } = acme.tenant;
    const call = async (name, tool, options?) =>
      outcomeOf(await acme.client(name, { era: 'modern', ...options }).call(`crm__${tool}`));
    expect((await acme.status()).version).toBe(PREVIOUS.version);

    expect(await call('desk', 'echo', { key: await acme.accessToken('dana', 'desk'), url: acme.urlOf('desk') })).toBe(
      'success',
    );
    expect([await call('ada', 'counted'), await call('ada', 'counted')]).toEqual(['success', 'RATE_LIMITED']);
    expect(await call('ada', 'refund')).toBe('APPROVAL_REQUIRED');
    await api.approvals.approve((await api.approvals.list().toArray())[0].id);
    expect(await call('ada', 'refund')).toBe('success');

    const secret = { name: 'CRM', value: 'throwaway', destinations: [new URL(crm.url).origin] };
    await api.secrets.set(secret, await api.secrets.groupKey());
    await api.signingKeys.rotate();
    await api.gateways.rotateKey((await acme.status()).id);
    await until('the new key', () => acme.gateway.logs.includes("Replaced the gateway's key"));
    await acme.apply({ servers: { crm: crm.config({ tools, auth: { bearer: { secret: 'CRM' } } }) } });
    await api.keys.revoke((await api.keys.list({ agent: 'bob' }).toArray())[0].id);
    await api.locks.lock({ agent: 'cy' }, { waitMs: 30_000 });

    const outcomes = () => Promise.all(['ada', 'bob', 'cy'].map((name) => call(name, 'echo')));
    await expect.poll(outcomes).toEqual(['success', 'HTTP 401', 'LOCKED']);
    expect(crm.calls.at(-1).headers.authorization).toBe('Bearer throwaway');

    acme.gateway.bin = toolgateBin;
    await acme.gateway.restart();
    await expect.poll(outcomes).toEqual(['success', 'HTTP 401', 'LOCKED']);
    await expect.poll(async () => (await acme.status()).version).not.toBe(PREVIOUS.version);

    const served = await acme.audited(crm.calls.length, ({ callId, result }) => callId && result === 'success');
    expect(served).toHaveLength(crm.calls.length);
    const [events, proof] = [dir.join('events'), dir.join('proof')];
    succeeded(await acme.tenant.cli('audit', 'export', '--proof', proof, '-o', events));
    succeeded(await runCli(['audit', 'verify', events, '--proof', proof]));
  },
);

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type ControlPlane,
  createTenant,
  FakeClock,
  Gateway,
  type Owner,
  postAuth,
  runCli,
  startGateway,
  succeeded,
  type Tenant,
  until,
} from '@toolgate/testkit';
import { startReceiver } from '@toolgate/testkit/receivers';
import { BLOCK_SIZE } from '../../apps/control-plane/src/modules/audit/search/blocks.ts';
import { AuditShipper } from '../../apps/control-plane/src/testing/audit-shipper.ts';
import { SyncClient } from '../../apps/control-plane/src/testing/sync-client.ts';

const DAYS_AGO = 500;
const BATCH = 512;

async function shipCalls(tenant: Tenant, gateway: string, batches: number, at: Date): Promise<void> {
  const shipper = new AuditShipper(await SyncClient.enroll(await tenant.enroll(gateway)));
  const call = {
    event: 'mcp.tool.executed',
    createdAt: at.toISOString(),
    agentId: 'ada',
    tool: 'crm__read',
    result: 'success',
  };
  for (let batch = 0; batch < batches; batch++) await shipper.ship(Array.from({ length: BATCH }, () => call));
}

async function exchangeFiles(tenant: Tenant): Promise<void> {
  await using vault = new Gateway();
  const local = async (...args: string[]) => succeeded(await runCli(['gateway', ...args, '--data-dir', vault.dataDir]));
  const [out, answer] = [vault.home.join('out'), vault.home.join('answer')];
  await local('export', out, '--token', await tenant.enroll('vault'));
  succeeded(await tenant.cli('gateways', 'exchange', out, answer));
  await local('import', answer);
  await vault.start();
  await local('export', out);
  succeeded(await tenant.cli('gateways', 'exchange', out, answer));
}

/**
 * Starts the control plane, and gives it a tenant with a past: events that retention has removed, enough others to be
 * indexed, a gateway that syncs by file, and a recovery that waits.
 */
export async function furnishVeteran(owner: Owner, plane: ControlPlane, flags: string[]): Promise<Tenant> {
  const past = owner.own(new FakeClock(-DAYS_AGO * 24));
  const tenant = await createTenant(await plane.start({ env: past.env }));
  const { port } = owner.own(await startReceiver());
  await tenant.apply({
    notifications: { siem: { type: 'syslog', url: `tcp://127.0.0.1:${port}`, via: 'gateway', group: 'absent' } },
  });
  await shipCalls(tenant, 'old', 1, new Date(Date.now() - DAYS_AGO * 86_400_000));
  await plane.stop();
  await plane.start();
  await until('retention to run', () => tenant.api.audit.count({ event: 'audit.retention.removed' }), 120_000);

  await shipCalls(tenant, 'busy', BLOCK_SIZE / BATCH, new Date());
  await exchangeFiles(tenant);
  const gone = await createTenant(plane);
  succeeded(await gone.cli('tenants', 'delete', gone.slug, '--confirm', gone.slug));

  await using _witness = await startGateway({ token: await tenant.enroll('witness') });
  await plane.stop();
  succeeded(await runCli(['restore', '--mark-only', '--data-dir', plane.dataDir]));
  await plane.start({ flags });
  await until(
    'the gateway to be heard',
    async () => !(await tenant.api.recovery.get())!.unheardGateways.includes('witness'),
  );
  return tenant;
}

/** Leaves the rows that last only moments, or until a clean stop. */
export async function crashMidway(plane: ControlPlane, { slug, api }: Tenant): Promise<void> {
  await postAuth(plane.url, 'sign-in', { tenant: slug, email: 'admin@example.com', password: 'wrong' });
  // This waits some seconds for a gateway to collect it.
  api.destinations.test('siem').catch(() => undefined);
  await sleep(1000);
  await plane.stop('SIGKILL');
  await until('PostgreSQL to stop', () => !existsSync(join(plane.dataDir, 'postgres/data/postmaster.pid')));
}

import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startPrivatePostgres } from '@toolgate/control-plane/private-postgres';
import { ControlPlane, Owner, runCli, succeeded } from '@toolgate/testkit';
import pg from 'pg';
import { pino } from 'pino';
import { furnish } from './furnish.ts';
import { crashMidway, furnishVeteran } from './veteran.ts';

/** How many rows each table has, in the private database of a stopped control plane. */
export async function rowCounts(dataDir: string): Promise<Record<string, number>> {
  const postgres = await startPrivatePostgres({ dir: join(dataDir, 'postgres'), log: pino({ enabled: false }) });
  const client = new pg.Client(postgres.url);
  try {
    await client.connect();
    const counts: Record<string, number> = {};
    const tables = await client.query(`SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1`);
    for (const { tablename } of tables.rows) {
      counts[tablename] = (await client.query(`SELECT count(*)::int FROM ${tablename}`)).rows[0].count;
    }
    return counts;
  } finally {
    await client.end();
    await postgres.stop();
  }
}

/** Everything that this release stores, as the built product writes it. Its keys guard nothing. Gives the row counts. */
export async function writeFixture(dir: string): Promise<Record<string, number>> {
  await using owner = new Owner();
  const plane = owner.own(new ControlPlane());
  const veteran = await furnishVeteran(owner, plane, ['--allow-private-host', '127.0.0.1']);
  const { tenant, gateway } = await furnish(owner, plane);
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir, { recursive: true });

  succeeded(await tenant.cli('audit', 'export', '-o', join(dir, 'audit.jsonl'), '--proof', join(dir, 'audit.proof')));
  const { slug, id, adminKey, agentKeys } = tenant;
  await crashMidway(plane, veteran);
  succeeded(await runCli(['backup', join(dir, 'control-plane.backup'), '--data-dir', plane.dataDir]));
  cpSync(join(plane.dataDir, 'encryption.key'), join(dir, 'encryption-key.txt'));
  cpSync(gateway.dataDir, join(dir, 'gateway'), { recursive: true, filter: (path) => !path.endsWith('.gitignore') });

  const rows = await rowCounts(plane.dataDir);
  writeFileSync(join(dir, 'manifest.json'), `${JSON.stringify({ slug, id, adminKey, agentKeys, rows }, null, 2)}\n`);
  return rows;
}

import { startPrivatePostgres } from '@toolgate/control-plane/private-postgres';
import { Owner, startControlPlane, TempDir } from '@toolgate/testkit';
import pg from 'pg';
import { pino } from 'pino';
import { fillTenant, type FilledTenant } from './filled-tenant.ts';
import { startSqlMeter } from './sql-meter.ts';
import { startStandIns } from './stand-ins.ts';

export interface FilledPlane {
  sqlSoFar(): { statements: number; rows: number };
  tenants: [small: FilledTenant, large: FilledTenant];
}

/** Runs `measure` against one control plane that has a tenant with 10 rows of everything and one with `rows`. */
export async function withFilledPlane<T>(rows: number, measure: (plane: FilledPlane) => Promise<T>): Promise<T> {
  await using dir = new TempDir();
  const postgres = await startPrivatePostgres({ dir: `${dir.path}/postgres`, log: pino({ level: 'silent' }) });
  const meter = await startSqlMeter(postgres.url);
  const database = new pg.Client(postgres.url);
  try {
    await database.connect();
    await using owner = new Owner();
    const standIns = await startStandIns(owner);
    const flags = ['--allow-private-host', '127.0.0.1'];
    await using plane = await startControlPlane({ flags, env: { DATABASE_URL: meter.url } });
    const fill = (size: number) => fillTenant(plane, database, standIns, size);
    const [small, large] = [await fill(10), await fill(rows)];
    // Autovacuum would do it within a minute, in the middle of the measurement.
    await database.query('ANALYZE');
    return await measure({ sqlSoFar: meter.read, tenants: [small, large] });
  } finally {
    await database.end();
    meter.stop();
    await postgres.stop();
  }
}

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startPrivatePostgres } from '@toolgate/control-plane/private-postgres';
import { type Owner, prepareDatabase, startControlPlane, TempDir } from '@toolgate/testkit';
import pg from 'pg';
import { pino } from 'pino';

async function dumpOf(url: string): Promise<string> {
  const database = new pg.Client(url);
  await database.connect();
  const { rows: tables } = await database.query<{ name: string }>(
    "select format('%I.%I', schemaname, tablename) as name from pg_tables where schemaname not in ('pg_catalog', 'information_schema')",
  );
  let dump = '';
  for (const { name } of tables) {
    const { rows } = await database.query(`select * from ${name}`);
    dump += rows
      .flatMap(Object.values)
      .map((value) => (Buffer.isBuffer(value) ? value.toString() : JSON.stringify(value)))
      .join('\n');
  }
  await database.end();
  return dump;
}

/** A control plane whose whole database a test can search. `options` start it again, or start a replica. */
export async function startSearchablePlane(owner: Owner, flags: string[] = []) {
  const dir = owner.own(new TempDir());
  await prepareDatabase(dir.path);
  const postgres = await startPrivatePostgres({ dir: dir.join('postgres'), log: pino({ level: 'silent' }) });
  owner.own({ [Symbol.asyncDispose]: () => postgres.stop() });
  const env = { DATABASE_URL: postgres.url, TOOLGATE_LOG_LEVEL: 'debug', TOOLGATE_ENCRYPTION_KEY: crypto.randomUUID() };
  const options = { flags, env };
  return { plane: owner.own(await startControlPlane(options)), options, dump: () => dumpOf(postgres.url) };
}

export const filesIn = (dir: string): string =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
    .join('\n');

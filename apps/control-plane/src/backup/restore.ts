import { existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ToolgateError } from '@toolgate/contracts';
import pg from 'pg';
import { foundation, RESTORE_MARK } from '../database/migration.ts';
import { partsOf } from '../modules/index.ts';
import { TOMBSTONES } from '../modules/recovery/tombstones.ts';
import { invalidBackup, openBackup } from './backup-file.ts';
import { findKey } from './restore-key.ts';
import { noDatabase, type Place, privateDirOf, type Target, withTarget } from './target.ts';

const markIn = ({ schema }: Target) => `CREATE TABLE IF NOT EXISTS ${pg.escapeIdentifier(schema)}.${RESTORE_MARK} ();`;

/** Puts the whole backup in place, or changes nothing. The next start of the control plane begins the recovery. */
export async function restore(
  place: Place,
  file: string,
  { replace = false, keyFile = undefined as string | undefined },
) {
  const backup = await openBackup(file);
  const known = new Set([foundation, ...partsOf('migrations')].map((Migration) => new Migration().name));
  if (backup.migrations.some((name) => !known.has(name))) {
    throw invalidBackup(file, `is from a newer release, ${backup.version}`, 'Restore it with that release.');
  }
  const keepKey = await findKey(place, backup.keyChecks, keyFile);
  await withTarget(place, { url: place.databaseUrl }, async (target) => {
    if (target.schema !== backup.schema) {
      const cause = `holds the schema ${backup.schema}, and the database uses ${target.schema}`;
      throw invalidBackup(
        file,
        cause,
        `Create the schema ${backup.schema}, and put it first in the user's search_path.`,
      );
    }
    await requireStopped(target);
    await requireRoom(target, replace);
    await load(target, backup.dump());
  });
  await keepKey();
  return { createdAt: backup.createdAt, version: backup.version };
}

/** For a database that other means have put back, such as point-in-time recovery. */
export async function markRestored(place: Place): Promise<void> {
  if (!place.databaseUrl && !existsSync(privateDirOf(place))) throw noDatabase(place);
  await withTarget(place, { url: place.databaseUrl }, async (target) => {
    if (!(await target.tables()).includes('toolgate_migrations')) throw noDatabase(place);
    await requireStopped(target);
    await target.column(markIn(target));
  });
}

async function requireStopped(target: Target): Promise<void> {
  const users = await target.column(
    `SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'toolgate'`,
  );
  if (users.length === 0) return;
  const remedy = 'Stop every replica and worker first. Gateways can keep running.';
  throw new ToolgateError('DATABASE_IN_USE', 'A control plane is using the database.', remedy);
}

async function requireRoom(target: Target, replace: boolean): Promise<void> {
  const tables = await target.tables();
  const isOurs = tables.includes('toolgate_migrations');
  if (tables.length === 0 || (isOurs && replace)) return;
  throw new ToolgateError(
    'DATABASE_NOT_EMPTY',
    `The database holds ${isOurs ? "a control plane's data" : "tables that are not Toolgate's"}, so nothing was changed.`,
    `Restore to an empty database or another --data-dir${isOurs ? ', or add --replace to lose what is there' : ''}.`,
  );
}

/** SQL that puts back what the replaced database knows to have ended. */
async function tombstonesIn(target: Target): Promise<string> {
  if (!(await target.tables()).includes('tombstones')) return '';
  const rows = await target.column(`SELECT format('(%L, %L)', id, to_json(at) #>> '{}') FROM tombstones`);
  if (rows.length === 0) return '';
  return `SET search_path = ${pg.escapeIdentifier(target.schema)}; ${TOMBSTONES};
    INSERT INTO tombstones VALUES ${rows.join()} ON CONFLICT (id) DO UPDATE SET at = greatest(tombstones.at, excluded.at);`;
}

/** One transaction, which psql is told to commit only once pg_restore has read all of the archive. */
async function load(target: Target, dump: Readable): Promise<void> {
  const drops = await target.column(
    `SELECT format('DROP TABLE IF EXISTS %I CASCADE;', tablename) FROM pg_tables WHERE schemaname = current_schema()
     UNION ALL SELECT format('DROP FUNCTION IF EXISTS %s CASCADE;', oid::regprocedure) FROM pg_proc
     WHERE pronamespace = quote_ident(current_schema())::regnamespace
       AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = pg_proc.oid AND deptype = 'e')`,
  );
  const tombstones = await tombstonesIn(target);
  const script = target.run('pg_restore', ['--no-owner', `--schema=${target.schema}`, '--file=-'], { connect: false });
  const psql = target.run('psql', ['--no-psqlrc', '--quiet', '--set=ON_ERROR_STOP=1', '--set=VERBOSITY=terse']);
  psql.child.stdout.resume();
  dump.on('error', () => script.child.kill()).pipe(script.child.stdin);
  const failure = await pipeline(async function* () {
    yield `BEGIN; SET client_min_messages = error; ${drops.join(' ')}\n`;
    yield* script.child.stdout;
    await script.done;
    yield `\n${tombstones} ${markIn(target)} COMMIT; ANALYZE;\n`;
  }, psql.child.stdin).catch((error: Error) => error);
  await psql.done;
  if (failure) throw failure;
}

import type { MigrationInterface, QueryRunner } from 'typeorm';
import type { Class } from '../container.ts';

/** `name` ends in a 13-digit timestamp, which orders the migrations of all modules. */
export const sqlMigration = (name: string, sql: string): Class<MigrationInterface> =>
  class {
    name = name;

    async up(runner: QueryRunner) {
      await runner.query(sql);
    }

    down() {
      return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
    }
  };

export const TENANT_POLICY = 'tenant_isolation';

export const BACKUP_POLICY = 'backup';

/** A table that exists only from a restore until the next start. */
export const RESTORE_MARK = 'toolgate_restored';

/** The tables that belong to no tenant. Requests can use no others unless they are passed to `isolate`. */
export const sharedTables = [
  'encryption_check',
  'encryption_holders',
  'operator_keys',
  'operator_replies',
  'sign_in_attempts',
  'tombstones',
];

/** The first column of a tenant table. Foreign keys between such tables must include it: they ignore the policy. */
export const TENANT_COLUMN = 'tenant_id uuid NOT NULL DEFAULT current_tenant() REFERENCES tenants';

/** Confines every read and write of a table to the transaction's tenant. */
export const isolate = (table: string, column = 'tenant_id'): string => `
  ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
  CREATE POLICY ${TENANT_POLICY} ON ${table} USING (${column} = current_tenant());
  CREATE POLICY ${BACKUP_POLICY} ON ${table} FOR SELECT USING (backing_up());`;

/** Lets the search for due work read every tenant's rows. For tables that hold only how far some work has come. */
export const showToDispatcher = (table: string): string =>
  `CREATE POLICY dispatch ON ${table} FOR SELECT USING (current_setting('toolgate.all_tenants', true) = 'on');`;

export const foundation = sqlMigration(
  'Foundation1798700000000',
  `-- After a transaction that set it, the setting reads as '' and not as null.
  CREATE FUNCTION current_tenant() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    AS $$ SELECT nullif(current_setting('toolgate.tenant', true), '')::uuid $$;
  -- Lets an owner who cannot bypass row-level security run pg_dump. The setting is fixed for a connection, and as
  -- IMMUTABLE the planner drops the policy from every other query.
  CREATE FUNCTION backing_up() RETURNS boolean LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    AS $$ BEGIN RETURN current_setting('toolgate.backup', true) IS NOT DISTINCT FROM 'on'; END $$;
  -- One row: the check values of the encryption key and, during a rotation, of the one before.
  CREATE TABLE encryption_check (value text PRIMARY KEY, retiring text, digest_key text NOT NULL);
  -- Each running replica: the keys that it has, and the one that it encrypts with.
  CREATE TABLE encryption_holders (id uuid PRIMARY KEY, host text NOT NULL, checks text[] NOT NULL, uses text NOT NULL, seen_at timestamptz NOT NULL);`,
);

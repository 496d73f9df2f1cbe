import { hash } from 'node:crypto';
import type { Transaction } from '../../database/tenant-context.ts';

// What ended above the tenants: each deleted tenant, and the operator keys up to their latest rotation.
// A restore carries these rows over from the database that it replaces.

/** A restore makes it too, as a backup can be older than its migration. */
export const TOMBSTONES = 'CREATE TABLE IF NOT EXISTS tombstones (id text PRIMARY KEY, at timestamptz NOT NULL)';

export const OPERATOR_KEYS = 'operator keys';

/** A digest, so that nothing names a deleted tenant. */
export const tombstoneOf = (tenantId: string): string => hash('sha256', tenantId);

/** Locks no row that is as late already, since the recoveries of all tenants would queue for it. */
export const setTombstone = (tx: Transaction, id: string, at?: Date) =>
  tx.rows(
    `INSERT INTO tombstones SELECT $1, ended FROM coalesce($2, now()) AS ended
     WHERE NOT EXISTS (SELECT FROM tombstones WHERE id = $1 AND at >= ended)
     ON CONFLICT (id) DO UPDATE SET at = greatest(tombstones.at, excluded.at)`,
    [id, at],
  );

export const hasTombstone = async (tx: Transaction, id: string): Promise<boolean> =>
  (await tx.rows('SELECT FROM tombstones WHERE id = $1', [id])).length > 0;

export const removeTombstone = (tx: Transaction, id: string) => tx.rows('DELETE FROM tombstones WHERE id = $1', [id]);

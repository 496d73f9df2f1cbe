import type { TenantTransaction } from '../../database/tenant-context.ts';

const STEP_ROWS = 10_000;
/** Small tables stay whole until the end, so that the tenant's gateways go on getting their locks. */
const SPARED_ROWS = 100;

/** Found in the database, so that a new table needs no line here. Each comes before those that its rows refer to. */
const tenantTables = (tx: TenantTransaction) =>
  tx.rows<{ name: string; refers: boolean }>(
    `SELECT pg_class.oid::regclass::text AS name,
       EXISTS (SELECT FROM pg_constraint WHERE conrelid = pg_class.oid AND contype = 'f' AND confrelid <> 'tenants'::regclass) AS refers
     FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
     WHERE attname = 'tenant_id' AND relkind IN ('r', 'p') AND NOT relispartition
       AND relnamespace = current_schema()::regnamespace
     ORDER BY EXISTS (SELECT FROM pg_constraint WHERE confrelid = pg_class.oid), refers DESC, name`,
  );

/** Deletes a bounded number of a tenant's rows. False once few are left. Needs the owner's rights. */
export async function thinOut(tx: TenantTransaction): Promise<boolean> {
  // Any other scan would read the rows that earlier steps deleted, again and again.
  await tx.db.query('SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off');
  let room = STEP_ROWS;
  for (const { name, refers } of await tenantTables(tx)) {
    // The config in force must stay the one in force.
    const order = name === 'config_versions' ? 'ORDER BY version DESC' : '';
    const deleted = await tx.rows(
      `DELETE FROM ${name} WHERE tenant_id = $1 AND ctid = ANY(ARRAY(
         SELECT ctid FROM ${name} WHERE tenant_id = $1 ${order} OFFSET $2 LIMIT $3)) RETURNING 1`,
      [tx.tenantId, refers ? 0 : SPARED_ROWS, room],
    );
    room -= deleted.length;
    if (room === 0) return true;
  }
  return false;
}

/** Deletes all of a tenant's rows at once. Needs the owner's rights. */
export async function purge(tx: TenantTransaction): Promise<void> {
  const { tenantId } = tx;
  // In the order in which changes take them. From here on no request can add anything for the tenant.
  await tx.rows('SELECT FROM serials WHERE tenant_id = $1 FOR UPDATE', [tenantId]);
  await tx.rows('SELECT FROM tenants WHERE id = $1 FOR UPDATE', [tenantId]);
  await tx.rows('SELECT FROM audit_logs WHERE tenant_id = $1 FOR UPDATE', [tenantId]);
  const tables = await tenantTables(tx);
  // One statement, at whose end the foreign keys are checked: the order of the tables then does not matter.
  const deletions = tables.map(({ name }, index) => `d${index} AS (DELETE FROM ${name} WHERE tenant_id = $1)`);
  const sweep = () => tx.rows(`WITH ${deletions.join(', ')} DELETE FROM tenants WHERE id = $1`, [tenantId]);
  await sweep();
  // A job that the first sweep waited for may have added rows to a table that has no foreign key.
  await sweep();
}

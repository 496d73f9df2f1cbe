import { ToolgateError } from '@toolgate/contracts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';

export const isSuspended = (tenant: TenantContext): Promise<boolean> =>
  tenant.transaction(async (tx) => (await tx.rows('SELECT FROM tenants WHERE suspended_at IS NOT NULL')).length > 0);

/** A tenant whose deletion has begun is suspended for good, as some of its rows are gone. */
export async function requireNotDeleting(tx: TenantTransaction): Promise<void> {
  if ((await tx.rows('SELECT FROM tenants WHERE deleting_since IS NOT NULL')).length === 0) return;
  throw new ToolgateError(
    'TENANT_SUSPENDED',
    'This organisation is being deleted.',
    'That cannot be stopped or undone.',
  );
}

/** Whether that changed anything. Gateways hear of it with the next revocation serial. */
export async function markSuspended(tx: TenantTransaction, suspended: boolean): Promise<boolean> {
  if (!suspended) await requireNotDeleting(tx);
  const changed = await tx.rows(
    'UPDATE tenants SET suspended_at = CASE WHEN $1 THEN now() END WHERE (suspended_at IS NULL) = $1 RETURNING id',
    [suspended],
  );
  return changed.length > 0;
}

export async function requireUnsuspended(tenant: TenantContext): Promise<void> {
  if (!(await isSuspended(tenant))) return;
  await tenant.transaction(requireNotDeleting);
  throw new ToolgateError(
    'TENANT_SUSPENDED',
    'This organisation is suspended. Its data is kept.',
    'Ask the operator of this control plane to resume it.',
  );
}

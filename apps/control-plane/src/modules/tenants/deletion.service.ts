import { ToolgateError } from '@toolgate/contracts';
import { Service } from '../../container.ts';
import { Database } from '../../database/database.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { Runtime } from '../../runtime.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { recordingRefusal } from '../audit/own-chain/refusals.ts';
import { LegalHoldService } from '../audit/retention/legal-hold.service.ts';
import { ConfirmationService } from '../gateways/confirmation.service.ts';
import { LockService } from '../locks/lock.service.ts';
import { setTombstone, tombstoneOf } from '../recovery/tombstones.ts';
import { SerialService } from '../serials/serial.service.ts';
import { purge, thinOut } from './purge.ts';
import { TenantService } from './tenant.service.ts';
import type { DeletedTenant, DeletionArgs } from './tenant.types.ts';

const DEED = 'deleting the tenant';
const isDeadlock = (error: unknown) => (error as { code?: string }).code === '40P01';

@Service()
export class DeletionService {
  constructor(
    private readonly runtime: Runtime,
    private readonly database: Database,
    private readonly tenants: TenantService,
    private readonly serials: SerialService,
    private readonly locks: LockService,
    private readonly confirmations: ConfirmationService,
    private readonly holds: LegalHoldService,
    private readonly log: OwnChainService,
  ) {}

  async delete(tenant: TenantContext, { confirm, force }: DeletionArgs): Promise<DeletedTenant> {
    const { id, slug } = await this.tenants.own(tenant);
    if (confirm !== slug) {
      const remedy = `To delete it with all its data, confirm with exactly "${slug}".`;
      throw new ToolgateError('NOT_CONFIRMED', "The confirmation is not the tenant's slug.", remedy);
    }
    await this.requireNoHold(tenant);
    const pendingGateways = await this.stopGateways(tenant);
    if (pendingGateways.length > 0 && !force) {
      throw new ToolgateError(
        'GATEWAYS_PENDING',
        `The tenant is now locked but not deleted, because these gateways have not confirmed the lock: ${pendingGateways.join(', ')}.`,
        'Bring them online, or shut them down and add --force: one that runs serves calls until its config expires. To keep the tenant, run "toolgate unlock --all".',
      );
    }
    await this.serials.inTurn(tenant, async (tx) => {
      // Once more, as one may have been placed while the gateways were told.
      await this.holds.requireNone(tx, DEED);
      await tx.rows('UPDATE tenants SET deleting_since = now(), suspended_at = coalesce(suspended_at, now())');
      await setTombstone(tx, tombstoneOf(id));
    });
    this.runtime.log.warn(
      { tenantId: id, actor: tenant.actor, pendingGateways },
      `The tenant ${slug} is being deleted`,
    );
    await this.finish(tenant);
    return { tenantId: id, slug, pendingGateways };
  }

  /** Removes the rows of a tenant whose deletion has begun. No transaction grows with the tenant. */
  async finish(tenant: TenantContext): Promise<void> {
    const attempt = <T>(work: (tx: TenantTransaction) => Promise<T>) =>
      tenant.transaction(async (tx) => {
        await tx.lock(`deletion:${tx.tenantId}`);
        return this.database.withOwnerRights(tx, () => work(tx));
      });
    // A request that was under way can hold a row and want another.
    const step: typeof attempt = (work) =>
      attempt(work).catch((error: unknown) => (isDeadlock(error) ? attempt(work) : Promise.reject(error)));
    while (await step(thinOut)) this.runtime.stopping.throwIfAborted();
    await step(purge);
    this.runtime.log.warn({ tenantId: tenant.tenantId, actor: tenant.actor }, 'The tenant was deleted');
  }

  private requireNoHold(tenant: TenantContext): Promise<void> {
    return recordingRefusal(
      () => tenant.transaction((tx) => this.holds.requireNone(tx, DEED)),
      (reason) => this.log.record(tenant, { event: 'tenant.deletion.refused', reason }),
    );
  }

  /** A gateway obeys only what its tenant's key has signed, so it is told while that key exists. Returns those that did not hear. */
  private async stopGateways(tenant: TenantContext): Promise<string[]> {
    const { serial } = await this.locks.lock(tenant, { all: true, reason: 'The tenant is being deleted.' });
    return this.confirmations.unconfirmed(tenant, serial);
  }
}

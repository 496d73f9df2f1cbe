import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { ConfirmationService } from '../gateways/confirmation.service.ts';
import { removeTombstone, tombstoneOf } from '../recovery/tombstones.ts';
import { SerialService } from '../serials/serial.service.ts';
import { markSuspended } from './suspension.ts';
import { TenantService } from './tenant.service.ts';
import type { Suspension } from './tenant.types.ts';

/** Gateways learn of a suspension as a lock on everything, which their leases carry and which no admin can lift. */
@Service()
export class SuspensionService {
  constructor(
    private readonly tenants: TenantService,
    private readonly serials: SerialService,
    private readonly confirmations: ConfirmationService,
    private readonly log: OwnChainService,
  ) {}

  async set(tenant: TenantContext, suspended: boolean): Promise<Suspension> {
    const serial = await this.serials.inTurn(tenant, async (tx) => {
      if (!(await markSuspended(tx, suspended))) return (await this.serials.current(tx)).revocation;
      // Resuming a tenant that a restore brought back undoes its deletion.
      if (!suspended) await removeTombstone(tx, tombstoneOf(tx.tenantId));
      await this.log.record(tx, { event: suspended ? 'tenant.suspended' : 'tenant.resumed' });
      return this.serials.raiseRevocation(tx);
    });
    const pendingGateways = await this.confirmations.unconfirmed(tenant, serial);
    return { tenant: await this.tenants.own(tenant), pendingGateways };
  }
}

import { Arg, Args, Authorized, Ctx, Float, Query, Resolver } from 'type-graphql';
import { Action } from '../../api/action.ts';
import { pageType } from '../../api/paging.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { ConfirmationService } from '../gateways/confirmation.service.ts';
import { Lock } from './lock.entity.ts';
import { LockService } from './lock.service.ts';
import { LockArgs, LockChange, LockFilter, PendingGateway, PendingGatewayFilter, UnlockArgs } from './lock.types.ts';

const LockPage = pageType(Lock);
const PendingGatewayPage = pageType(PendingGateway);

@Resolver()
export class LockResolver {
  constructor(
    private readonly service: LockService,
    private readonly confirmations: ConfirmationService,
  ) {}

  @Authorized('gateway:read')
  @Query(() => LockPage, { description: "The locks in force, oldest first. An operator's are under `gateways`." })
  locks(@Ctx('tenant') tenant: TenantContext, @Args(() => LockFilter) filter: LockFilter) {
    return this.service.list(tenant, filter);
  }

  @Authorized('gateway:read')
  @Query(() => PendingGatewayPage, { description: 'The gateways that have not confirmed a lock change, by name.' })
  unconfirmedGateways(
    @Ctx('tenant') tenant: TenantContext,
    @Args(() => PendingGatewayFilter) filter: PendingGatewayFilter,
  ) {
    return this.confirmations.page(tenant, filter);
  }

  @Authorized('gateway:read')
  @Query(() => [PendingGateway], {
    description: 'The gateways, online or not, that have not confirmed a lock change.',
    deprecationReason: 'Use `unconfirmedGateways`, which gives pages.',
  })
  pendingGateways(
    @Ctx('tenant') tenant: TenantContext,
    @Arg('serial', () => Float, { description: 'From `lock` or `unlock`.' }) serial: number,
  ) {
    return this.confirmations.behind(tenant, { serial });
  }

  @Action('lock:write', LockChange, 'Stops calls at once. Locking the same again never brings the end nearer.')
  lock(@Ctx('tenant') tenant: TenantContext, @Args(() => LockArgs) args: LockArgs) {
    return this.service.lock(tenant, args);
  }

  @Action('lock:write', LockChange, 'Lifts the lock on exactly this combination.')
  unlock(@Ctx('tenant') tenant: TenantContext, @Args(() => UnlockArgs) args: UnlockArgs) {
    return this.service.unlock(tenant, args);
  }
}

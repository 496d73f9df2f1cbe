import { Arg, Args, Authorized, Ctx, ID, Query, Resolver } from 'type-graphql';
import { Action } from '../../api/action.ts';
import { PageArgs, pageType } from '../../api/paging.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { EnrollmentToken } from './enrollment-token.entity.ts';
import { EnrollmentService } from './enrollment.service.ts';
import { GatewayService } from './gateway.service.ts';
import { EnrollmentArgs, Gateway, GatewayFilter, NewEnrollmentToken } from './gateway.types.ts';

const GatewayPage = pageType(Gateway);
const EnrollmentTokenPage = pageType(EnrollmentToken);

@Resolver()
export class GatewayResolver {
  constructor(
    private readonly service: GatewayService,
    private readonly enrollment: EnrollmentService,
  ) {}

  @Authorized('gateway:read')
  @Query(() => GatewayPage, {
    description:
      "The tenant's gateways and their health, including revoked ones, but not replicas that have been scaled away or replaced.",
  })
  gateways(@Ctx('tenant') tenant: TenantContext, @Args(() => GatewayFilter) filter: GatewayFilter) {
    return this.service.list(tenant, filter);
  }

  @Authorized('gateway:read')
  @Query(() => EnrollmentTokenPage, { description: 'The enrolment tokens that still work.' })
  enrollmentTokens(@Ctx('tenant') tenant: TenantContext, @Args(() => PageArgs) page: PageArgs) {
    return this.enrollment.listTokens(tenant, page);
  }

  @Action('gateway:write', NewEnrollmentToken, 'Makes the token with which a gateway joins the tenant.')
  createEnrollmentToken(
    @Ctx('tenant') tenant: TenantContext,
    @Ctx('publicUrl') publicUrl: string,
    @Args(() => EnrollmentArgs) args: EnrollmentArgs,
  ) {
    return this.enrollment.createToken(tenant, args, publicUrl);
  }

  @Action('gateway:write', EnrollmentToken, 'Ends an enrolment token. Gateways that used it go on.')
  revokeEnrollmentToken(
    @Ctx('tenant') tenant: TenantContext,
    @Arg('id', () => ID, { description: "The token's id." }) id: string,
  ) {
    return this.enrollment.revokeToken(tenant, id);
  }

  @Action('gateway:write', Gateway, 'Asks a gateway to replace its own key. Its earlier audit batches still verify.')
  rotateGatewayKey(
    @Ctx('tenant') tenant: TenantContext,
    @Arg('id', () => ID, { description: "The gateway's id." }) id: string,
  ) {
    return this.service.askForNewKey(tenant, id);
  }

  @Action('gateway:write', Gateway, 'Stops a gateway for good. It can still hand in the audit events that it holds.')
  revokeGateway(
    @Ctx('tenant') tenant: TenantContext,
    @Arg('id', () => ID, { description: "The gateway's id." }) id: string,
    @Arg('refuseEvents', () => Boolean, { defaultValue: false, description: 'Refuses those too, for a stolen key.' })
    refuseEvents: boolean,
  ) {
    return this.service.revoke(tenant, id, refuseEvents);
  }
}

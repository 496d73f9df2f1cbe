import { Arg, Args, Authorized, Ctx, ID, Query, Resolver } from 'type-graphql';
import { Action } from '../../api/action.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { AuthorizationRequestService } from './authorization-request.service.ts';
import { AuthorizationDecision, AuthorizationRequest, DecisionArgs } from './authorization-request.types.ts';

@Resolver()
export class AuthorizationRequestResolver {
  constructor(private readonly requests: AuthorizationRequestService) {}

  @Authorized('account:write')
  @Query(() => AuthorizationRequest, { description: "What an OAuth client is waiting for the caller's answer to." })
  authorizationRequest(
    @Ctx('tenant') tenant: TenantContext,
    @Arg('id', () => ID, { description: "From the consent page's address." }) id: string,
  ) {
    return this.requests.describe(tenant, id);
  }

  // It leads to tokens, which a key must not be able to make.
  @Action('account:secure', AuthorizationDecision, "Allows or denies an OAuth client's request.")
  decideAuthorization(@Ctx('tenant') tenant: TenantContext, @Args(() => DecisionArgs) args: DecisionArgs) {
    return this.requests.decide(tenant, args);
  }
}

import { Arg, Args, Authorized, Ctx, ID, Query, Resolver } from 'type-graphql';
import { Action } from '../../api/action.ts';
import { pageType, SearchArgs } from '../../api/paging.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { ConfigEditorService } from '../config/config-editor.service.ts';
import { ConfigUpdate, DeleteArgs, PutArgs } from '../config/config.types.ts';
import { AccessService } from './access.service.ts';
import { UserSearchService } from './user-search.service.ts';
import { UserService } from './user.service.ts';
import { DisableArgs, User, UserArgs } from './user.types.ts';

const UserPage = pageType(User);

@Resolver()
export class UserResolver {
  constructor(
    private readonly service: UserService,
    private readonly searching: UserSearchService,
    private readonly access: AccessService,
    private readonly editor: ConfigEditorService,
  ) {}

  @Authorized('user:read')
  @Query(() => UserPage, {
    description:
      "The tenant's people, oldest first. A search looks at ids and roles and, unless people are pseudonymous, at names, addresses and groups.",
  })
  users(@Ctx('tenant') tenant: TenantContext, @Args(() => SearchArgs) { search, ...page }: SearchArgs) {
    return search ? this.searching.find(tenant, search, page) : this.service.list(tenant, page);
  }

  @Authorized('user:read')
  @Query(() => User, { description: 'The person behind an id, even if they were removed.' })
  user(@Ctx('tenant') tenant: TenantContext, @Arg('id', () => ID, { description: "The user's id." }) id: string) {
    return this.service.get(tenant, id);
  }

  @Action(
    'user:write',
    User,
    "Ends a person's sessions, tokens, grants and keys, and those of agents that act for them.",
  )
  disableUser(@Ctx('tenant') tenant: TenantContext, @Args(() => DisableArgs) args: DisableArgs) {
    return this.access.disable(tenant, args);
  }

  @Action('user:write', User, 'Lets a disabled person sign in again. What they lost stays revoked.')
  enableUser(@Ctx('tenant') tenant: TenantContext, @Args(() => UserArgs) { user }: UserArgs) {
    return this.access.enable(tenant, user);
  }

  @Action('config:write', ConfigUpdate, 'Adds or replaces a user of the config.')
  putUser(@Ctx('tenant') tenant: TenantContext, @Args(() => PutArgs) args: PutArgs) {
    return this.editor.put(tenant, ['users'], args);
  }

  @Action('config:write', ConfigUpdate, 'Removes a user from the config and revokes their personal keys.')
  deleteUser(@Ctx('tenant') tenant: TenantContext, @Args(() => DeleteArgs) args: DeleteArgs) {
    return this.editor.delete(tenant, ['users'], args);
  }
}

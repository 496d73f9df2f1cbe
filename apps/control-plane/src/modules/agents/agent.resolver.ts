import type { RoleName } from '@toolgate/contracts';
import { Args, Authorized, Ctx, Field, ObjectType, Query, Resolver } from 'type-graphql';
import { Action } from '../../api/action.ts';
import type { ApiContext } from '../../api/context.ts';
import { RoleEnum } from '../../api/enums.ts';
import { pageByName, pageType, SearchArgs, searchFor } from '../../api/paging.ts';
import { seesPeopleIn } from '../../api/pseudonyms/fields.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { ConfigEditorService } from '../config/config-editor.service.ts';
import { ConfigService } from '../config/config.service.ts';
import { ConfigUpdate, DeleteArgs, PutArgs } from '../config/config.types.ts';

@ObjectType({ description: 'A program that calls tools through a gateway.' })
class Agent {
  @Field({ description: 'Its name in the config, and its `agentId` in audit events.' })
  name!: string;

  @Field(() => String, { nullable: true, description: 'The user for whom it acts with its key.' })
  user?: string;

  @Field(() => [String], { nullable: true, description: 'It acts for whichever of these signs in, and has no key.' })
  users?: string[];

  @Field(() => RoleEnum, { nullable: true, description: 'Its own role, if the config gives one.' })
  role?: RoleName;

  @Field(() => [String], { description: 'Granted tool scopes.' })
  scopes!: string[];

  @Field(() => [String], { description: 'Granted resource scopes.' })
  resources!: string[];

  @Field(() => [String], { nullable: true, description: 'The objects to which it is confined.' })
  within?: string[];
}

const AgentPage = pageType(Agent);

@Resolver()
export class AgentResolver {
  constructor(
    private readonly configs: ConfigService,
    private readonly editor: ConfigEditorService,
  ) {}

  @Authorized('config:read')
  @Query(() => AgentPage, { description: "The config's agents, by name. A search looks at names, people and scopes." })
  async agents(@Ctx() context: ApiContext, @Args(() => SearchArgs) { search, ...page }: SearchArgs) {
    const { config } = await this.configs.current(context.tenant!);
    const [finds, seesPeople] = [searchFor(search), seesPeopleIn(config, context)];
    const found = Object.entries(config.agents).filter(
      ([name, { scopes, user, users = [] }]) => finds(name, ...scopes) || (seesPeople && finds(user, ...users)),
    );
    return pageByName<Agent>(
      page,
      found.map(([name, agent]) => ({ name, ...agent })),
    );
  }

  @Action('config:write', ConfigUpdate, 'Adds or replaces an agent. A new one gets a key, unless it has `users`.')
  putAgent(@Ctx('tenant') tenant: TenantContext, @Args(() => PutArgs) args: PutArgs) {
    return this.editor.put(tenant, ['agents'], args);
  }

  @Action('config:write', ConfigUpdate, 'Removes an agent and revokes its keys.')
  deleteAgent(@Ctx('tenant') tenant: TenantContext, @Args(() => DeleteArgs) args: DeleteArgs) {
    return this.editor.delete(tenant, ['agents'], args);
  }
}

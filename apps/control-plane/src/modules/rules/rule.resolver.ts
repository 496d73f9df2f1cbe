import { Args, Authorized, Ctx, Field, ObjectType, Query, Resolver } from 'type-graphql';
import { Action } from '../../api/action.ts';
import type { ApiContext } from '../../api/context.ts';
import { pageByName, pageType, SearchArgs, searchFor } from '../../api/paging.ts';
import { seesPeopleIn } from '../../api/pseudonyms/fields.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { ConfigEditorService } from '../config/config-editor.service.ts';
import { ConfigService } from '../config/config.service.ts';
import { ConfigUpdate, DeleteArgs, PutArgs } from '../config/config.types.ts';

@ObjectType({ description: 'A condition under which a call is denied or needs more confirmation.' })
class Rule {
  @Field({ description: 'As audit events show it.' })
  name!: string;

  @Field(() => [String], { description: 'The names or patterns of the tools that it guards.' })
  tools!: string[];

  @Field({ description: 'The condition, in CEL.' })
  when!: string;

  @Field({ description: '`deny`, or a confirmation policy.' })
  // oxlint-disable-next-line unicorn/no-thenable -- the key's name in toolgate.yaml
  then!: string;

  @Field(() => [String], { nullable: true, description: 'Who may approve.' })
  approvers?: string[];

  @Field({ description: '`enforce`, or `observe` if it is only noted in the audit log.' })
  mode!: string;
}

const RulePage = pageType(Rule);

@Resolver()
export class RuleResolver {
  constructor(
    private readonly configs: ConfigService,
    private readonly editor: ConfigEditorService,
  ) {}

  @Authorized('config:read')
  @Query(() => RulePage, { description: "The config's rules, by name. A search looks at names, tools and conditions." })
  async rules(@Ctx() context: ApiContext, @Args(() => SearchArgs) { search, ...page }: SearchArgs) {
    const { config } = await this.configs.current(context.tenant!);
    const [finds, seesPeople] = [searchFor(search), seesPeopleIn(config, context)];
    return pageByName<Rule>(
      page,
      config.rules.filter(({ name, tools, when }) => finds(name, ...tools) || (seesPeople && finds(when))),
    );
  }

  @Action('config:write', ConfigUpdate, 'Adds a rule, or replaces the one with this name.')
  putRule(@Ctx('tenant') tenant: TenantContext, @Args(() => PutArgs) args: PutArgs) {
    return this.editor.put(tenant, ['rules'], args);
  }

  @Action('config:write', ConfigUpdate, 'Removes a rule.')
  deleteRule(@Ctx('tenant') tenant: TenantContext, @Args(() => DeleteArgs) args: DeleteArgs) {
    return this.editor.delete(tenant, ['rules'], args);
  }
}

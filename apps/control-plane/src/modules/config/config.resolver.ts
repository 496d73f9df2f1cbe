import { Args, Authorized, Ctx, Query, Resolver } from 'type-graphql';
import { Action } from '../../api/action.ts';
import type { ApiContext } from '../../api/context.ts';
import { PageArgs, pageType } from '../../api/paging.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { ConfigEditorService } from './config-editor.service.ts';
import { ConfigVersion } from './config-version.entity.ts';
import { ConfigService } from './config.service.ts';
import {
  ApplyArgs,
  Config,
  ConfigArgs,
  ConfigDiff,
  ConfigReview,
  ConfigUpdate,
  DiffArgs,
  RollBackArgs,
} from './config.types.ts';
import { HistoryService } from './history.service.ts';
import { partOf } from './part.ts';

const ConfigVersionPage = pageType(ConfigVersion);

@Resolver()
export class ConfigResolver {
  constructor(
    private readonly service: ConfigService,
    private readonly editor: ConfigEditorService,
    private readonly history: HistoryService,
  ) {}

  @Authorized('config:read')
  @Query(() => Config, { description: "The tenant's config, with every value that was written into it." })
  async config(@Ctx('tenant') tenant: TenantContext, @Args(() => ConfigArgs) args: ConfigArgs) {
    const { version, document } = await this.service.get(tenant, args.version ?? null);
    return { version, document: partOf(document, args) };
  }

  @Authorized('config:read')
  @Query(() => ConfigVersionPage, { description: 'Who changed what and when, newest first.' })
  configHistory(@Ctx('tenant') tenant: TenantContext, @Args(() => PageArgs) page: PageArgs) {
    return this.history.list(tenant, page);
  }

  @Authorized('config:read')
  @Query(() => ConfigDiff, { description: 'How two versions differ, with values.' })
  configDiff(@Ctx('tenant') tenant: TenantContext, @Args(() => DiffArgs) args: DiffArgs) {
    return this.history.diff(tenant, args);
  }

  @Authorized('config:read')
  @Query(() => ConfigReview, { description: 'What the entries of the config in force match, and warnings about it.' })
  configReview(@Ctx('tenant') tenant: TenantContext) {
    return this.editor.review(tenant);
  }

  @Action('config:write', ConfigUpdate, 'Replaces the whole config. Agents that it leaves out lose their keys.')
  applyConfig(@Ctx() { tenant, session }: ApiContext, @Args(() => ApplyArgs) args: ApplyArgs) {
    return this.editor.apply(tenant!, args, !session);
  }

  @Action(
    'config:write',
    ConfigUpdate,
    'Makes a new version that equals an earlier one. Agents that come back get new keys.',
  )
  rollBackConfig(@Ctx('tenant') tenant: TenantContext, @Args(() => RollBackArgs) args: RollBackArgs) {
    return this.editor.rollBack(tenant, args);
  }
}

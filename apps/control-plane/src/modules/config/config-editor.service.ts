import { type Config, ToolgateError } from '@toolgate/contracts';
import { checkArguments, parseExpressions, reviewConfig } from '@toolgate/policy';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { InvalidConfigError } from '../../failure.ts';
import { runInSlices } from '../../slices.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { KeyService } from '../keys/key.service.ts';
import { GrantService } from '../oauth/grant.service.ts';
import { OutboxService } from '../outbox/outbox.service.ts';
import { QuotaService } from '../quotas/quota.service.ts';
import { ItemService } from '../registry/item.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { AccessService } from '../users/access.service.ts';
import { AccountService } from '../users/account.service.ts';
import { UserService } from '../users/user.service.ts';
import { AppliedFileService } from './applied-file.service.ts';
import { changeEvent, namesIn, retentionEvents } from './change-event.ts';
import { ConfigService, type StoredConfig } from './config.service.ts';
import type {
  ApplyArgs,
  ConfigChange,
  ConfigReview,
  ConfigUpdate,
  DeleteArgs,
  EditArgs,
  PutArgs,
  RollBackArgs,
} from './config.types.ts';
import { diffConfigs, shownDifferences } from './diff.ts';
import { type Draft, draftOfEdit, draftOfParsed, requireTenant } from './draft.ts';
import { type Section, type ToolEntry, withItem, withoutItem, withToolEntries } from './edits.ts';
import { ConfigReaderService } from './reading/reader.service.ts';

@Service()
export class ConfigEditorService {
  constructor(
    private readonly configs: ConfigService,
    private readonly reader: ConfigReaderService,
    private readonly applied: AppliedFileService,
    private readonly serials: SerialService,
    private readonly users: UserService,
    private readonly accounts: AccountService,
    private readonly access: AccessService,
    private readonly keys: KeyService,
    private readonly oauthGrants: GrantService,
    private readonly items: ItemService,
    private readonly outbox: OutboxService,
    private readonly log: OwnChainService,
    private readonly quotas: QuotaService,
  ) {}

  /** The console sends whole documents too, but those come from no file that would keep their changes. */
  async apply(tenant: TenantContext, args: ApplyArgs, isFile = true): Promise<ConfigUpdate> {
    const draft = await this.reader.read(tenant, args.source);
    return this.edit(tenant, args, () => ({ ...draft, isFile }));
  }

  put(tenant: TenantContext, section: Section, args: PutArgs): Promise<ConfigUpdate> {
    return this.edit(tenant, args, (current) =>
      draftOfEdit(current, section[0], withItem(current.document, section, args.name, args.settings)),
    );
  }

  putToolEntries(tenant: TenantContext, entries: ToolEntry[], args: EditArgs): Promise<ConfigUpdate> {
    return this.edit(tenant, args, (current) =>
      draftOfEdit(current, 'servers', withToolEntries(current.document, entries)),
    );
  }

  delete(tenant: TenantContext, section: Section, args: DeleteArgs): Promise<ConfigUpdate> {
    return this.edit(tenant, args, (current) =>
      draftOfEdit(current, section[0], withoutItem(current.document, section, args.name)),
    );
  }

  /** Only the document goes back: locks, keys and people who came by sign-in live outside it. */
  async rollBack(tenant: TenantContext, args: RollBackArgs): Promise<ConfigUpdate> {
    const earlier = await this.configs.get(tenant, args.version);
    await runInSlices(parseExpressions(earlier.config));
    return this.edit(tenant, args, () => ({ ...draftOfParsed(earlier), restores: earlier.version }));
  }

  review(tenant: TenantContext): Promise<ConfigReview> {
    return tenant.transaction(async (tx) => {
      const { config } = await this.configs.current(tx);
      return this.reviewed(tx, config, config);
    });
  }

  private async reviewed(tx: TenantTransaction, config: Config, previous: Config) {
    const items = await this.items.cached(tx, Object.keys(config.servers));
    const { matches, warnings } = reviewConfig(config, items);
    const found = await runInSlices(checkArguments(config, items, previous));
    return { matches, warnings: [...warnings, ...found.warnings], errors: found.errors };
  }

  /** Every change to a config comes through here. */
  private edit(tenant: TenantContext, args: EditArgs, draftFrom: (current: StoredConfig) => Draft) {
    return this.serials.inTurn(tenant, async (tx): Promise<ConfigUpdate> => {
      const current = await this.configs.current(tx);
      requireVersion(current.version, args.expectedVersion ?? current.version);
      // The first edit after a start would otherwise parse them all in one go.
      await runInSlices(parseExpressions(current.config));
      const draft = draftFrom(current);
      requireTenant(draft, current.config.tenant);

      const { document, config } = draft;
      await this.quotas.admitConfig(tx, current.config, config);
      const changes = diffConfigs(current.document, document);
      const { matches, warnings, errors } = await this.reviewed(tx, config, current.config);
      if (errors.length > 0) throw new InvalidConfigError(errors.map((error) => draft.locate(error)));
      const report = {
        changes,
        matches,
        warnings: warnings.map((warning) => draft.locate(warning)),
        differences: args.dryRun ? shownDifferences(current.document, document) : [],
        overwritten: draft.isFile ? await this.applied.overwrittenBy(tx, current.document, document) : [],
      };
      const version = args.dryRun || changes.length === 0 ? current.version : current.version + 1;
      if (draft.isFile && !args.dryRun) await this.applied.remember(tx, version);
      if (version === current.version) return { ...report, version, agentKeys: [] };

      const issued = await this.store(tx, current, draft, changes);
      const agentKeys = issued.map(({ key, secret }) => ({ agent: key.agent!, keyId: key.id, secret }));
      return { ...report, version, agentKeys };
    });
  }

  /** The next version commits together with all that follows from it. Returns the keys of its new agents. */
  private async store(tx: TenantTransaction, current: StoredConfig, draft: Draft, changes: ConfigChange[]) {
    const { document, config, restores } = draft;
    const version = current.version + 1;
    const named = namesIn(changes);
    const formerIds = await this.users.idsByName(tx, named);
    await this.access.keepingAnAdmin(tx, async () => {
      await this.configs.append(tx, { version, document, changes, restores }, config);
      await this.accounts.follow(tx, current.config, config);
    });
    const ids = new Map([...formerIds, ...(await this.users.idsByName(tx, named))]);
    await this.log.record(tx, changeEvent({ version, changes, restores }, ids));
    for (const event of retentionEvents(version, current.config, config)) await this.log.record(tx, event);
    await this.oauthGrants.follow(tx, current.config, config);
    const issued = await this.keys.follow(tx, current.config, config);
    await this.outbox.follow(tx, current.config, config);
    await this.serials.raise(tx);
    return issued;
  }
}

function requireVersion(actual: number, expected: number): void {
  if (actual === expected) return;
  throw new ToolgateError(
    'VERSION_CONFLICT',
    `The config is at version ${actual}, not ${expected}.`,
    'Read it again, and repeat the change if it still fits.',
  );
}

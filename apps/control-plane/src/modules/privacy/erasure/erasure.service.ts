import { ToolgateError } from '@toolgate/contracts';
import { Service } from '../../../container.ts';
import { Database } from '../../../database/database.ts';
import type { TenantContext, TenantTransaction } from '../../../database/tenant-context.ts';
import { recordingRefusal } from '../../audit/own-chain/refusals.ts';
import { LegalHoldService } from '../../audit/retention/legal-hold.service.ts';
import { ConfigEditorService } from '../../config/config-editor.service.ts';
import { ConfigService } from '../../config/config.service.ts';
import { diffConfigs } from '../../config/diff.ts';
import { type Aliases, withIds } from '../../config/mentions.ts';
import { ForgettingService } from '../../outbox/forgetting.service.ts';
import { SerialService } from '../../serials/serial.service.ts';
import { AccessService } from '../../users/access.service.ts';
import { AccountService } from '../../users/account.service.ts';
import { type Identity, IdentityService } from '../identity.service.ts';
import type { Erasure, ReasonedArgs } from '../privacy.types.ts';
import { aliasesIn, rewriteHistory } from './config-history.ts';
import { eraseMentions, eraseOwnRows } from './rows.ts';

/** Cuts every link between a person and their ids, in one transaction. The log is not touched, so it still verifies. */
@Service()
export class ErasureService {
  constructor(
    private readonly database: Database,
    private readonly serials: SerialService,
    private readonly configs: ConfigService,
    private readonly editor: ConfigEditorService,
    private readonly accounts: AccountService,
    private readonly access: AccessService,
    private readonly identities: IdentityService,
    private readonly outbox: ForgettingService,
    private readonly holds: LegalHoldService,
  ) {}

  async erase(tenant: TenantContext, { user, reason }: ReasonedArgs): Promise<Erasure> {
    const accounts = await this.identities.accountsOf(tenant, user);
    const userIds = accounts.map(({ id }) => id);
    if (userIds.includes(tenant.actor)) {
      throw new ToolgateError('INVALID_INPUT', 'You cannot erase yourself.', 'Ask another admin.');
    }
    const erasing = async (tx: TenantTransaction) => {
      for (const userId of userIds)
        await this.identities.recordWithReason(tx, { event: 'person.erased', userId }, reason);
      await this.holds.requireNone(tx, 'erasing a person');
      await this.unlink(tx, accounts);
    };
    await recordingRefusal(
      () => tenant.transaction(erasing),
      (code) =>
        this.identities.recordWithReason(
          tenant,
          { event: 'person.erasure.refused', userId: userIds[0], reason: code },
          reason,
        ),
    );
    return { userIds };
  }

  /** For someone whom a restore has brought back. A refusal comes before any change. */
  async eraseAgain(tx: TenantTransaction, userId: string): Promise<void> {
    const accounts = (await this.identities.everyone(tx)).filter(({ id }) => id === userId);
    if (accounts.length === 0) return;
    await this.holds.requireNone(tx, 'erasing a person');
    await this.unlink(tx, accounts);
    await this.identities.recordWithReason(tx, { event: 'person.erased', userId }, 'Erased before a restore');
  }

  private unlink(tenant: TenantContext, accounts: Identity[]): Promise<void> {
    const userIds = accounts.map(({ id }) => id);
    return this.serials.inTurn(tenant, async (tx) => {
      const everyone = await this.identities.aliases(tx);
      await this.access.keepingAnAdmin(tx, async () => {
        await this.takeOutOfConfig(tx, accounts, everyone);
        for (const id of userIds) await this.accounts.disable(tx, id);
      });
      await eraseOwnRows(tx, userIds);
      const aliases = await this.database.withOwnerRights(tx, async () => {
        const found = await rewriteHistory(tx, accounts, everyone);
        await eraseMentions(tx, found);
        return found;
      });
      await this.outbox.forget(tx, userIds, [...aliases.addresses.keys()]);
      await this.serials.raise(tx, { revocation: true });
    });
  }

  /** Only their own entry. Without an approver or an agent's user a policy would mean something else, which is an admin's call. */
  private async takeOutOfConfig(tx: TenantTransaction, accounts: Identity[], everyone: Aliases): Promise<void> {
    const { document } = await this.configs.current(tx);
    const aliases = aliasesIn(document, accounts, everyone);
    const rest = { ...document, users: {} };
    const places = diffConfigs(rest, withIds(rest, aliases)).map(({ path }) => path);
    if (places.length > 0) {
      throw new ToolgateError(
        'STILL_IN_CONFIG',
        `The config still relies on this person at ${places.slice(0, 10).join(', ')}.`,
        'Take them out there, apply it, and erase them again.',
      );
    }
    for (const name of aliases.names.keys()) await this.editor.delete(tx, ['users'], { name });
  }
}

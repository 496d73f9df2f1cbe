import type { Config } from '@toolgate/contracts';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { mailAddress, parseInput } from '../../input.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { QuotaService } from '../quotas/quota.service.ts';
import { SupersededService } from '../recovery/superseded.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { newUserId, sameSet } from './describe-user.ts';
import { demoted, followIssuer, followUsers, idsOf } from './follow-config.ts';
import { samePerson } from './same-person.ts';
import { UserRow } from './user.entity.ts';
import type { UserStatus } from './user.types.ts';

type DisabledListener = (tx: TenantTransaction, userId: string) => Promise<unknown>;
type OpenedListener = (tx: TenantTransaction, userIds: string[]) => Promise<unknown>;

/** Makes and changes people's accounts, and tells the modules that hold something of theirs. */
@Service()
export class AccountService {
  private readonly disabledListeners: DisabledListener[] = [];
  private readonly openedListeners: OpenedListener[] = [];

  constructor(
    private readonly serials: SerialService,
    private readonly log: OwnChainService,
    private readonly quotas: QuotaService,
    private readonly superseded: SupersededService,
  ) {}

  /** The listener runs in the transaction that disables or removes someone, and takes away what they hold. */
  onDisabled(listener: DisabledListener): void {
    this.disabledListeners.push(listener);
  }

  /** The listener runs in the transaction in which an admin does something that could let them into others' accounts. */
  onOpened(listener: OpenedListener): void {
    this.openedListeners.push(listener);
  }

  async announceOpened(tx: TenantTransaction, ids: string[]): Promise<void> {
    const others = ids.filter((id) => id !== tx.actor);
    for (const listener of this.openedListeners) await listener(tx, others);
  }

  /** The first admin lives outside the config, so that no `apply` can demote them. */
  createFirstAdmin(tx: TenantTransaction, email: string): Promise<string> {
    return insert(tx, {
      email: parseInput(mailAddress, email, "admin's address"),
      origin: 'first_admin',
      role: 'admin',
    });
  }

  /** The first admin, enabled again if they were not, or a new one if they were erased. For the operator. */
  async restoreFirstAdmin(tx: TenantTransaction): Promise<{ id: string }> {
    const enabled = await tx.rows<{ id: string }>(
      `UPDATE users SET status = 'active', issuer = NULL, subject = NULL, account = NULL, password_hash = NULL
       WHERE origin = 'first_admin' AND status <> 'active' RETURNING id`,
    );
    await this.superseded.note(tx, 'password', idsOf(enabled));
    const first = await tx.db.findOneBy(UserRow, { origin: 'first_admin' });
    return first ?? { id: await insert(tx, { email: 'admin@people.invalid', origin: 'first_admin', role: 'admin' }) };
  }

  create(tx: TenantTransaction, user: Pick<UserRow, 'email' | 'origin'> & Partial<UserRow>): Promise<string> {
    return this.quotas.within(tx, 'users', () => insert(tx, user));
  }

  async setRole(tx: TenantTransaction, id: string, access: Pick<UserRow, 'role' | 'within'>): Promise<void> {
    const { role, within } = await tx.db.findOneByOrFail(UserRow, { id });
    if (role === access.role && sameSet(within, access.within)) return;
    await tx.db.update(UserRow, { id }, access);
    if (access.role !== 'admin') await this.superseded.note(tx, 'role', [id]);
    await this.voidTokens(tx, [id]);
  }

  /**
   * Any status but `active` ends sessions and tokens. Being disabled also takes keys and grants, for good.
   * It holds for every id of the person, except that the first admin is not paused through another.
   */
  setStatus(tenant: TenantContext, id: string, status: UserStatus, from: UserStatus[]): Promise<void> {
    return this.serials.inTurn(tenant, async (tx) => {
      const changed = idsOf(
        await tx.rows(
          `UPDATE users SET status = $2, epoch = epoch + 1 WHERE id IN (${samePerson('$1')}) AND status = ANY($3)
             AND (id = $1 OR (origin, status, $2) <> ('first_admin', 'active', 'unconfirmed')) RETURNING id`,
          [id, status, from],
        ),
      );
      if (changed.length === 0) return;
      for (const userId of changed) await this.log.record(tx, { event: 'user.status.changed', userId, status });
      if (status === 'disabled' || status === 'disabled_at_provider') await this.announceDisabled(tx, changed);
      await (status === 'active' ? this.serials.raise(tx) : this.voidTokens(tx, changed));
    });
  }

  disable(tenant: TenantContext, id: string): Promise<void> {
    return this.setStatus(tenant, id, 'disabled', ['active', 'unconfirmed', 'disabled_at_provider']);
  }

  /** Makes the rows match the config. An entry with a new address may be a new person, so it keeps no credential. */
  async follow(tx: TenantTransaction, before: Config, after: Config): Promise<void> {
    if (before.users === after.users && before.identity === after.identity) return;
    const { removed, readdressed } = await this.quotas.within(tx, 'users', () => followUsers(tx, after.users));
    const gone = [...removed, ...readdressed];
    await tx.rows(
      `UPDATE users SET password_hash = NULL, issuer = NULL, subject = NULL, account = NULL, groups = '{}', epoch = epoch + 1,
         status = CASE status WHEN 'unconfirmed' THEN 'active' ELSE status END
       WHERE id = ANY($1)`,
      [gone],
    );
    await this.superseded.note(tx, 'password', readdressed);
    await this.superseded.note(tx, 'role', await demoted(tx, before.users, after.users));
    await this.announceDisabled(tx, gone);
    const issuer = after.identity?.issuer;
    await this.voidTokens(tx, [...gone, ...(issuer === before.identity?.issuer ? [] : await followIssuer(tx, issuer))]);
    // A new provider can vouch for any address.
    if (issuer && issuer !== before.identity?.issuer) {
      await this.announceOpened(tx, idsOf(await tx.rows('SELECT id FROM users')));
    }
  }

  private async announceDisabled(tx: TenantTransaction, ids: string[]): Promise<void> {
    for (const id of ids) for (const listener of this.disabledListeners) await listener(tx, id);
  }

  async voidTokens(tx: TenantTransaction, ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    await tx.rows('UPDATE users SET revoked_before = $2 WHERE id = ANY($1)', [ids, new Date()]);
    await this.serials.raise(tx, { revocation: true });
  }
}

async function insert({ db, tenantId }: TenantTransaction, user: Partial<UserRow>): Promise<string> {
  const id = newUserId();
  await db.insert(UserRow, { tenantId, id, ...user });
  return id;
}

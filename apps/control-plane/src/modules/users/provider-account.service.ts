import type { PersonFacts } from '@toolgate/contracts';
import { personOf } from '@toolgate/policy';
import { Any, IsNull } from 'typeorm';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { ConfigService } from '../config/config.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { AccountService } from './account.service.ts';
import { sameAddress, sameSet } from './describe-user.ts';
import { idsOf } from './follow-config.ts';
import { UserRow } from './user.entity.ts';
import { UserService } from './user.service.ts';
import type { ProviderIdentity, User } from './user.types.ts';

const SIGNS_IN = 'EXISTS (SELECT FROM provider_links WHERE user_id = person.id)';

/** Links accounts at the tenant's identity provider to people here. */
@Service()
export class ProviderAccountService {
  constructor(
    private readonly configs: ConfigService,
    private readonly serials: SerialService,
    private readonly users: UserService,
    private readonly accounts: AccountService,
    private readonly log: OwnChainService,
  ) {}

  /** Whether this account at the provider is the actor's. */
  isLinkedTo(tenant: TenantContext, account: Pick<ProviderIdentity, 'issuer' | 'subject'>): Promise<boolean> {
    return tenant.transaction(({ db }) => db.existsBy(UserRow, { ...account, id: tenant.actor }));
  }

  /**
   * The person behind an account at the provider, with their groups brought up to date. They may be disabled.
   * Undefined for a newcomer whose groups give no role.
   */
  fromProvider(tenant: TenantContext, identity: ProviderIdentity): Promise<User | undefined> {
    const { issuer, subject, email, emailVerified, groups } = identity;
    return this.serials.inTurn(tenant, async (tx) => {
      const rows = await candidates(tx, identity);
      // An access token may have made a row without the verified address that links a listed person.
      const row =
        rows.find((each) => each.subject === subject) ??
        (rows.every(isOnlyFromProvider) ? await linkable(tx, identity) : undefined) ??
        rows[0];
      const account = identity.account ?? (row?.issuer === issuer ? row.account : null);
      if (account && account !== row?.account) await this.askAgainAbout(tx, identity, rows);
      if (!row) {
        const { config } = await this.configs.current(tx);
        if (!personOf(config, { id: '', email, groups })) return undefined;
        const userId = await this.accounts.create(tx, {
          issuer,
          subject,
          account,
          email,
          emailVerified,
          groups,
          origin: 'provider',
        });
        await this.log.record(tx, { event: 'user.joined', userId });
        return this.users.get(tx, userId);
      }
      const address = isOnlyFromProvider(row) ? { email, emailVerified } : row;
      await tx.db.update(
        UserRow,
        { id: row.id },
        { issuer, subject, account, groups, email: address.email, emailVerified: address.emailVerified },
      );
      await this.unite(tx, account, row, rows);
      const same =
        sameSet(row.groups, groups) && address.email === row.email && address.emailVerified === row.emailVerified;
      if (!same) {
        await this.accounts.voidTokens(tx, [row.id]);
        await this.log.record(tx, { event: 'user.updated', userId: row.id });
      }
      return this.users.get(tx, row.id);
    });
  }

  /**
   * The person behind an access token of the provider. It may be hours old, so it changes nothing that is known.
   * One that does not tell the account makes no newcomer, who could be someone disabled.
   */
  behindToken(tenant: TenantContext, identity: ProviderIdentity): Promise<PersonFacts | undefined> {
    const { subject, account } = identity;
    return this.serials.inTurn(tenant, async (tx) => {
      const found = await candidates(tx, identity);
      // A login can pass to another account, whose row then cannot have it as its subject.
      const rows = found.filter((row) => !account || (row.account ?? account) === account);
      // Someone stored twice is the one who signs in, unless that would drop what the config or an invitation says.
      const row = rows.find((each) => each.subject === subject && !isOnlyFromProvider(each)) ?? rows[0];
      if (row) await this.unite(tx, account, row, rows);
      const id = row?.id ?? (account && (await this.admit(tx, { ...identity, subject: found[0] ? account : subject })));
      return id ? this.users.facts(tx, id) : undefined;
    });
  }

  private async admit(tx: TenantTransaction, identity: ProviderIdentity): Promise<string | undefined> {
    const { issuer, subject, account } = identity;
    const row = await linkable(tx, identity);
    if (row) await tx.db.update(UserRow, { id: row.id }, { issuer, subject, account });
    return (row ?? (await this.fromProvider(tx, identity)))?.id;
  }

  /** Notes that these rows are one account. If one is disabled, all are. */
  private async unite(tx: TenantTransaction, account: string | null, kept: UserRow, found: UserRow[]): Promise<void> {
    const others = found.filter(({ id }) => id !== kept.id);
    const rows = [kept, ...others];
    if (!account || rows.every((row) => row.account === account)) return;
    await tx.db.update(UserRow, { id: Any(idsOf(rows)) }, { account });
    await this.accounts.voidTokens(tx, idsOf(others));
    for (const { id } of others) await this.log.record(tx, { event: 'user.updated', userId: id, sameAs: kept.id });
    if (rows.some(({ status }) => status === 'disabled')) await this.accounts.disable(tx, kept.id);
    else if (rows.some(({ status }) => status === 'disabled_at_provider'))
      await this.accounts.setStatus(tx, kept.id, 'disabled_at_provider', ['active', 'unconfirmed']);
  }

  /**
   * A 0.1.0 gateway remembers whose a token is until that person's tokens are voided. So that is done to those with
   * this address whose account is not known: their next token tells whether they are the same person.
   */
  private async askAgainAbout(tx: TenantTransaction, { issuer, email }: ProviderIdentity, except: UserRow[]) {
    const alike = await tx.rows<{ id: string }>(
      `SELECT id FROM users AS person WHERE issuer = $1 AND account IS NULL AND lower(email) = lower($2)
       AND id <> ALL($3) AND NOT ${SIGNS_IN}`,
      [issuer, email, idsOf(except)],
    );
    await this.accounts.voidTokens(tx, idsOf(alike));
  }
}

const isOnlyFromProvider = ({ origin, name }: UserRow) => origin === 'provider' && name === null;

/** The rows under this subject or account. One that signs in comes first, then the oldest. */
const candidates = ({ db }: TenantTransaction, { issuer, subject, account }: ProviderIdentity) =>
  db
    .createQueryBuilder(UserRow, 'person')
    .where('issuer = :issuer AND (subject IN (:subject, :account) OR account = :account)', { issuer, subject, account })
    .orderBy(SIGNS_IN, 'DESC')
    .addOrderBy('id')
    .getMany();

/** Addresses get reused, so one that belongs to another account of the same provider links nothing. */
async function linkable({ db }: TenantTransaction, { issuer, email, emailVerified }: ProviderIdentity) {
  if (!emailVerified) return undefined;
  const where = { email: sameAddress(email), emailVerified: true, removedAt: IsNull() };
  const rows = await db.find(UserRow, { where, order: { id: 'DESC' } });
  return rows.some((row) => row.issuer === issuer) ? undefined : rows[0];
}

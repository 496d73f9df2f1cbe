import type { PersonFacts } from '@toolgate/contracts';
import { personOf } from '@toolgate/policy';
import { IsNull } from 'typeorm';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { ConfigService } from '../config/config.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { AccountService } from './account.service.ts';
import { sameAddress, sameSet } from './describe-user.ts';
import { UserRow } from './user.entity.ts';
import { UserService } from './user.service.ts';
import type { ProviderIdentity, User } from './user.types.ts';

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
      const row = (await tx.db.findOneBy(UserRow, { issuer, subject })) ?? (await linkable(tx, identity));
      if (!row) {
        const { config } = await this.configs.current(tx);
        if (!personOf(config, { id: '', email, groups })) return undefined;
        const userId = await this.accounts.create(tx, {
          issuer,
          subject,
          email,
          emailVerified,
          groups,
          origin: 'provider',
        });
        await this.log.record(tx, { event: 'user.joined', userId });
        return this.users.get(tx, userId);
      }
      const address = row.origin === 'provider' && row.name === null ? { email, emailVerified } : row;
      await tx.db.update(
        UserRow,
        { id: row.id },
        { issuer, subject, groups, email: address.email, emailVerified: address.emailVerified },
      );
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
   * Someone whom 0.1.0 stored under their `login` stays that person, who may be disabled.
   */
  behindToken(tenant: TenantContext, identity: ProviderIdentity, login?: string): Promise<PersonFacts | undefined> {
    const { issuer, subject } = identity;
    return this.serials.inTurn(tenant, async (tx) => {
      const under = (name?: string) => (name ? tx.db.findOneBy(UserRow, { issuer, subject: name }) : null);
      const row = (await under(login)) ?? (await under(subject)) ?? (await linkable(tx, identity));
      if (row && row.issuer !== issuer) await tx.db.update(UserRow, { id: row.id }, { issuer, subject });
      const id = (row ?? (await this.fromProvider(tx, identity)))?.id;
      return id === undefined ? undefined : this.users.facts(tx, id);
    });
  }
}

/** Addresses get reused, so one that belongs to another account of the same provider links nothing. */
async function linkable({ db }: TenantTransaction, { issuer, email, emailVerified }: ProviderIdentity) {
  if (!emailVerified) return undefined;
  const where = { email: sameAddress(email), emailVerified: true, removedAt: IsNull() };
  const rows = await db.find(UserRow, { where, order: { id: 'DESC' } });
  return rows.some((row) => row.issuer === issuer) ? undefined : rows[0];
}

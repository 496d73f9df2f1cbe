import { type Config, type Lease, type PersonFacts, ToolgateError } from '@toolgate/contracts';
import { isAmong, type Person, personOf } from '@toolgate/policy';
import { Any, type FindOptionsWhere, In, IsNull, MoreThan, Raw } from 'typeorm';
import { byId, type Page, type PageArgs, readPage } from '../../api/paging.ts';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { mailAddress, notFound, parseInput } from '../../input.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { ConfigService } from '../config/config.service.ts';
import { QuotaService } from '../quotas/quota.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { describeUser, factsOf, hasAccess, newUserId, possibleAdmins } from './describe-user.ts';
import { followIssuer, followUsers } from './follow-config.ts';
import { UserRow } from './user.entity.ts';
import type { ProviderIdentity, User, UserStatus } from './user.types.ts';

type DisabledListener = (tx: TenantTransaction, userId: string) => Promise<unknown>;
type OpenedListener = (tx: TenantTransaction, userIds: string[]) => Promise<unknown>;

const sameAddress = (email: string) => Raw((column) => `lower(${column}) = lower(:email)`, { email });
const sameSet = (a: string[] | null, b: string[] | null) =>
  JSON.stringify(a?.toSorted()) === JSON.stringify(b?.toSorted());

@Service()
export class UserService {
  private readonly disabledListeners: DisabledListener[] = [];
  private readonly openedListeners: OpenedListener[] = [];

  constructor(
    private readonly configs: ConfigService,
    private readonly serials: SerialService,
    private readonly log: OwnChainService,
    private readonly quotas: QuotaService,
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
    await tx.rows(
      `UPDATE users SET status = 'active', issuer = NULL, subject = NULL, password_hash = NULL
       WHERE origin = 'first_admin' AND status <> 'active'`,
    );
    const first = await tx.db.findOneBy(UserRow, { origin: 'first_admin' });
    return first ?? { id: await insert(tx, { email: 'admin@people.invalid', origin: 'first_admin', role: 'admin' }) };
  }

  /** Finds removed users too, because audit events go on naming them. */
  async get(tenant: TenantContext, id: string): Promise<User> {
    const [user] = await this.where(tenant, { id });
    if (!user) throw notFound('user', id);
    return user;
  }

  /** By id, name in the config, or address. */
  async find(tenant: TenantContext, who: string): Promise<User[]> {
    const found = await this.where(tenant, [{ id: who }, { name: who }, { email: sameAddress(who) }]);
    return found.filter(({ removedAt }) => !removedAt);
  }

  /** The same, where exactly one must match. */
  async named(tenant: TenantContext, who: string): Promise<User> {
    const [user, ...others] = await this.find(tenant, who);
    if (!user) throw notFound('user', who);
    if (others.length === 0) return user;
    const ids = [user, ...others].map(({ id }) => id).join(', ');
    throw new ToolgateError('AMBIGUOUS_NAME', `Several people have the address ${who}.`, `Give an id: ${ids}.`);
  }

  /** Those whom no admin has disabled: the rest can come back by signing in. */
  async admins(tx: TenantTransaction): Promise<User[]> {
    const { config } = await this.configs.current(tx);
    return (await tx.db.findBy(UserRow, possibleAdmins(config)))
      .map((row) => describeUser(row, config))
      .filter(({ role, status }) => role === 'admin' && status !== 'disabled');
  }

  /** Whether this account at the provider is the actor's. */
  isLinkedTo(tenant: TenantContext, account: Pick<ProviderIdentity, 'issuer' | 'subject'>): Promise<boolean> {
    return tenant.transaction(({ db }) => db.existsBy(UserRow, { ...account, id: tenant.actor }));
  }

  /** The names of the agents that may act for them. */
  agentsOf(tenant: TenantContext, id: string): Promise<string[]> {
    return tenant.transaction(async (tx) => {
      const row = await tx.db.findOneByOrFail(UserRow, { id });
      const { config } = await this.configs.current(tx);
      const person = personOf(config, factsOf(row), row.name ?? undefined);
      return Object.entries(config.agents)
        .filter(([, { user, users = [] }]) => person && isAmong(user ? [user] : users, person))
        .map(([name]) => name);
    });
  }

  list(tenant: TenantContext, page: PageArgs): Promise<Page<User>> {
    return readPage<User, string>(page, byId, (after = '', take) =>
      this.where(tenant, { id: MoreThan(after), removedAt: IsNull() }, { take }),
    );
  }

  /** Undefined unless they have access and a role. */
  async active(tenant: TenantContext, id: string, config?: Config): Promise<User | undefined> {
    return (await this.where(tenant, { id }, { config })).find((user) => hasAccess(user) && user.role);
  }

  /** What a token says of them. Undefined once they are disabled or removed. */
  async facts(tenant: TenantContext, id: string): Promise<PersonFacts | undefined> {
    const row = await tenant.transaction(({ db }) => db.findOneBy(UserRow, { id }));
    return row && hasAccess(row) ? factsOf(row) : undefined;
  }

  /** The same for everyone who has access. */
  async allFacts({ db }: TenantTransaction): Promise<PersonFacts[]> {
    return (await db.find(UserRow, { order: { id: 'ASC' } })).filter(hasAccess).map(factsOf);
  }

  /** By id, of removed users too. */
  async addressesOf(tenant: TenantContext, ids: string[]): Promise<Map<string, string>> {
    const rows = await tenant.transaction((tx) =>
      tx.rows<User>('SELECT id, email FROM users WHERE id = ANY($1)', [ids]),
    );
    return new Map(rows.map(({ id, email }) => [id, email]));
  }

  /** Those who have a role and are not disabled: everyone, or those among `ids`. */
  async people(tx: TenantTransaction, ids?: string[]): Promise<Person[]> {
    const status = In(['active', 'unconfirmed']);
    const rows = await tx.db.findBy(UserRow, { ...(ids && { id: Any(ids) }), status, removedAt: IsNull() });
    const { config } = await this.configs.current(tx);
    return rows.flatMap((row) => personOf(config, factsOf(row), row.name ?? undefined) ?? []);
  }

  /** The ids of those who can get in only once an admin invites them. */
  async notLetIn(tx: TenantTransaction): Promise<Set<string>> {
    if ((await this.configs.current(tx)).config.identity) return new Set();
    const rows = await tx.rows<{ id: string }>(
      `SELECT id FROM users WHERE password_hash IS NULL AND origin <> 'first_admin'`,
    );
    return new Set(rows.map(({ id }) => id));
  }

  /** Leaves out those without access, so that agents do not act for them. */
  idsInConfig(tx: TenantTransaction): Promise<{ name: string; id: string }[]> {
    return tx.rows(
      `SELECT name, id FROM users WHERE name IS NOT NULL AND removed_at IS NULL AND status = 'active' ORDER BY id`,
    );
  }

  /** Of those among these names who are in the config. */
  async idsByName(tx: TenantTransaction, names: string[]): Promise<Map<string, string>> {
    if (names.length === 0) return new Map();
    const rows = await tx.rows<{ name: string; id: string }>(
      'SELECT name, id FROM users WHERE name = ANY($1) AND removed_at IS NULL',
      [names],
    );
    return new Map(rows.map(({ name, id }) => [name, id]));
  }

  /** Whose tokens are void, and up to when: everyone, or the one person. */
  async revoked(tx: TenantTransaction, userId?: string): Promise<Lease['revokedUsers']> {
    const rows = await tx.rows<{ id: string; before: Date }>(
      `SELECT id, revoked_before AS before FROM users
       WHERE revoked_before IS NOT NULL AND (id = $1 OR $1 IS NULL) ORDER BY id`,
      [userId],
    );
    return rows.map(({ id, before }) => ({ id, before: before.getTime() }));
  }

  createInvited(tx: TenantTransaction, invited: Pick<UserRow, 'email' | 'role' | 'within'>): Promise<string> {
    return this.quotas.within(tx, 'users', () => insert(tx, { ...invited, origin: 'invitation' }));
  }

  async setRole(tx: TenantTransaction, id: string, access: Pick<UserRow, 'role' | 'within'>): Promise<void> {
    const { role, within } = await tx.db.findOneByOrFail(UserRow, { id });
    if (role === access.role && sameSet(within, access.within)) return;
    await tx.db.update(UserRow, { id }, access);
    await this.voidTokens(tx, [id]);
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
        const userId = await this.quotas.within(tx, 'users', () =>
          insert(tx, { issuer, subject, email, emailVerified, groups, origin: 'provider' }),
        );
        await this.log.record(tx, { event: 'user.joined', userId });
        return this.get(tx, userId);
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
        await this.voidTokens(tx, [row.id]);
        await this.log.record(tx, { event: 'user.updated', userId: row.id });
      }
      return this.get(tx, row.id);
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
      return id === undefined ? undefined : this.facts(tx, id);
    });
  }

  /** Any status but `active` ends sessions and tokens. Being disabled also takes keys and grants, for good. */
  setStatus(tenant: TenantContext, id: string, status: UserStatus, from: UserStatus[]): Promise<void> {
    return this.serials.inTurn(tenant, async (tx) => {
      const changed = await tx.rows(
        'UPDATE users SET status = $2, epoch = epoch + 1 WHERE id = $1 AND status = ANY($3) RETURNING id',
        [id, status, from],
      );
      if (changed.length === 0) return;
      await this.log.record(tx, { event: 'user.status.changed', userId: id, status });
      if (status === 'disabled' || status === 'disabled_at_provider') await this.announceDisabled(tx, [id]);
      await (status === 'active' ? this.serials.raise(tx) : this.voidTokens(tx, [id]));
    });
  }

  /** Makes the rows match the config. An entry with a new address may be a new person, so it keeps no credential. */
  async follow(tx: TenantTransaction, before: Config, after: Config): Promise<void> {
    if (before.users === after.users && before.identity === after.identity) return;
    const { removed, readdressed } = await this.quotas.within(tx, 'users', () => followUsers(tx, after.users));
    const gone = [...removed, ...readdressed];
    await tx.rows(
      `UPDATE users SET password_hash = NULL, issuer = NULL, subject = NULL, groups = '{}', epoch = epoch + 1,
         status = CASE status WHEN 'unconfirmed' THEN 'active' ELSE status END
       WHERE id = ANY($1)`,
      [gone],
    );
    await this.announceDisabled(tx, gone);
    const issuer = after.identity?.issuer;
    await this.voidTokens(tx, [...gone, ...(issuer === before.identity?.issuer ? [] : await followIssuer(tx, issuer))]);
    // A new provider can vouch for any address.
    if (issuer && issuer !== before.identity?.issuer) {
      const everyone = await tx.rows<{ id: string }>('SELECT id FROM users');
      await this.announceOpened(
        tx,
        everyone.map(({ id }) => id),
      );
    }
  }

  private async announceDisabled(tx: TenantTransaction, ids: string[]): Promise<void> {
    for (const id of ids) for (const listener of this.disabledListeners) await listener(tx, id);
  }

  private async voidTokens(tx: TenantTransaction, ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    await tx.rows('UPDATE users SET revoked_before = $2 WHERE id = ANY($1)', [ids, new Date()]);
    await this.serials.raise(tx, { revocation: true });
  }

  private where(
    tenant: TenantContext,
    where: FindOptionsWhere<UserRow> | FindOptionsWhere<UserRow>[],
    { take, config: known }: { take?: number; config?: Config } = {},
  ) {
    return tenant.transaction(async (tx) => {
      const rows = await tx.db.find(UserRow, { where, order: { id: 'ASC' }, take });
      const config = known ?? (await this.configs.current(tx)).config;
      return rows.map((row) => describeUser(row, config));
    });
  }
}

async function insert({ db, tenantId }: TenantTransaction, user: Partial<UserRow>): Promise<string> {
  const id = newUserId();
  await db.insert(UserRow, { tenantId, id, ...user });
  return id;
}

/** Addresses get reused, so one that belongs to another account of the same provider links nothing. */
async function linkable({ db }: TenantTransaction, { issuer, email, emailVerified }: ProviderIdentity) {
  if (!emailVerified) return undefined;
  const where = { email: sameAddress(email), emailVerified: true, removedAt: IsNull() };
  const rows = await db.find(UserRow, { where, order: { id: 'DESC' } });
  return rows.some((row) => row.issuer === issuer) ? undefined : rows[0];
}

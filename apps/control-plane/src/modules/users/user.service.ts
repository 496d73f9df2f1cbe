import { type Config, type Lease, type PersonFacts, ToolgateError } from '@toolgate/contracts';
import { isAmong, type Person, personOf } from '@toolgate/policy';
import { Any, type FindOptionsWhere, In, IsNull, MoreThan } from 'typeorm';
import { byId, type Page, type PageArgs, readPage } from '../../api/paging.ts';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { notFound } from '../../input.ts';
import { ConfigService } from '../config/config.service.ts';
import { describeUser, factsOf, hasAccess, possibleAdmins, sameAddress } from './describe-user.ts';
import { samePerson } from './same-person.ts';
import { UserRow } from './user.entity.ts';
import type { User } from './user.types.ts';

/** Looks people up. `AccountService` changes them. */
@Service()
export class UserService {
  constructor(private readonly configs: ConfigService) {}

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

  /** For each of these, the other ids of the same person. */
  async otherIdsOf(tx: TenantTransaction, ids: string[]): Promise<Map<string, string[]>> {
    if (ids.length === 0) return new Map();
    const rows = await tx.rows<{ id: string; others: string[] }>(
      `SELECT given.id, array_remove(ARRAY(${samePerson('given.id')} ORDER BY 1), given.id) AS others
       FROM unnest($1::text[]) AS given (id)`,
      [ids],
    );
    return new Map(rows.map(({ id, others }) => [id, others]));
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

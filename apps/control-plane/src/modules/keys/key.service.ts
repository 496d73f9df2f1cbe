import { type AgentKey, type Config, type Lease, ToolgateError } from '@toolgate/contracts';
import { createKey, hashKey } from '@toolgate/signing';
import { IsNull, MoreThan } from 'typeorm';
import { monotonicFactory } from 'ulid';
import { byId, type Page, readPage } from '../../api/paging.ts';
import { Service } from '../../container.ts';
import { Database } from '../../database/database.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { fromNow, notFound } from '../../input.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { ConfigService } from '../config/config.service.ts';
import { QuotaService } from '../quotas/quota.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { AccessService } from '../users/access.service.ts';
import { AccountService } from '../users/account.service.ts';
import { UserService } from '../users/user.service.ts';
import { Key } from './key.entity.ts';
import type { KeyFilter, NewKey, RotateKeyArgs } from './key.types.ts';

type Holder = Pick<Key, 'agent' | 'userId'> & { sensitive?: boolean };

const ulid = monotonicFactory();
const expiryOf = (expiresIn: string | null | undefined) =>
  typeof expiresIn === 'string' ? fromNow(expiresIn, 'lifetime') : null;

/** An agent with `users` acts for whoever signs in, so a key of its own would stand for nobody. */
const keyHolders = ({ agents }: Config) => new Set(Object.keys(agents).filter((name) => !agents[name]!.users));

const factsOf = ({ id, agent, userId }: Key) => ({ keyId: id, agentId: agent, ...(userId && { userId }) });

@Service()
export class KeyService {
  constructor(
    private readonly database: Database,
    private readonly serials: SerialService,
    private readonly config: ConfigService,
    private readonly users: UserService,
    accounts: AccountService,
    private readonly access: AccessService,
    private readonly log: OwnChainService,
    private readonly quotas: QuotaService,
  ) {
    accounts.onDisabled((tx, userId) => this.revokeAllOf(tx, userId));
  }

  /** Whose personal key this is, if it works. */
  async findPersonal(secret: string): Promise<{ tenantId: string; userId: string; sensitive: boolean } | undefined> {
    const hash = hashKey(secret);
    const key = await this.database.transaction(({ db }) => db.findOneBy(Key, { hash }), { keyHash: hash });
    return key?.works && key.userId
      ? { tenantId: key.tenantId, userId: key.userId, sensitive: key.sensitive }
      : undefined;
  }

  list(tenant: TenantContext, { agent, userId, ...page }: KeyFilter): Promise<Page<Key>> {
    const holder = { ...(typeof agent === 'string' && { agent }), ...(typeof userId === 'string' && { userId }) };
    return readPage<Key, string>(page, byId, (after = '', take) =>
      tenant.transaction(({ db }) =>
        db.find(Key, { where: { ...holder, id: MoreThan(after) }, order: { id: 'ASC' }, take }),
      ),
    );
  }

  async own(tenant: TenantContext): Promise<Key[]> {
    const where = { userId: tenant.actor, revokedAt: IsNull() };
    return (await tenant.transaction(({ db }) => db.find(Key, { where, order: { id: 'ASC' } }))).filter(
      ({ works }) => works,
    );
  }

  createPersonal(
    tenant: TenantContext,
    userId: string,
    { expiresIn, sensitive }: { expiresIn?: string | null; sensitive: boolean },
  ): Promise<NewKey> {
    return this.serials.inTurn(tenant, async (tx) => {
      if ((await this.users.get(tx, userId)).removedAt) throw notFound('user', userId);
      return (await this.issue(tx, [{ agent: null, userId, sensitive }], expiryOf(expiresIn)))[0]!;
    });
  }

  createForAgent(tenant: TenantContext, agent: string, expiresIn?: string | null): Promise<NewKey> {
    return this.serials.inTurn(tenant, async (tx) => {
      const { config } = await this.config.current(tx);
      if (!Object.hasOwn(config.agents, agent)) throw notFound('agent', agent);
      if (!keyHolders(config).has(agent)) {
        throw new ToolgateError(
          'INVALID_INPUT',
          `The agent "${agent}" acts for people who sign in, so it has no key.`,
          'Give it `user` in place of `users`, or add another agent.',
        );
      }
      const [created] = await this.issue(tx, [{ agent, userId: null }], expiryOf(expiresIn));
      await this.serials.raise(tx);
      return created!;
    });
  }

  rotate(tenant: TenantContext, { id, overlap, expiresIn }: RotateKeyArgs): Promise<NewKey> {
    return this.serials.inTurn(tenant, async (tx) => {
      const old = await find(tx, id);
      if (old.userId && old.userId !== tx.actor) {
        const remedy = 'Revoke it. They can make a new one on their Account page in the console.';
        throw new ToolgateError('FORBIDDEN', "The new key would be someone else's personal key.", remedy);
      }
      if (old.revokedAt || old.retiresAt) {
        throw new ToolgateError('KEY_REVOKED', `The key ${id} was already revoked or rotated.`, 'Create a new key.');
      }
      const sameLifetime = old.expiresAt && new Date(Date.now() + old.expiresAt.getTime() - old.createdAt.getTime());
      const [created] = await this.issueUncounted(tx, [old], expiryOf(expiresIn) ?? sameLifetime);
      await this.withdraw(tx, old, overlap ? { retiresAt: fromNow(overlap, 'overlap') } : { revokedAt: new Date() });
      return created!;
    });
  }

  /** With `userId`, only if it is that person's. */
  revoke(
    tenant: TenantContext,
    id: string,
    { force, userId }: { force?: boolean; userId?: string } = {},
  ): Promise<Key> {
    return this.serials.inTurn(tenant, async (tx) => {
      const key = await find(tx, id);
      if (userId && key.userId !== userId) throw notFound('key', id);
      const end = () => this.withdraw(tx, key, { revokedAt: new Date() });
      if (!key.revokedAt) await this.access.keepingAnAdmin(tx, end, force || !key.userId);
      return key;
    });
  }

  /** Revokes the keys of agents that left the config, and makes one for each agent that joined it. */
  async follow(tx: TenantTransaction, before: Config, after: Config): Promise<NewKey[]> {
    const [had, has] = [keyHolders(before), keyHolders(after)];
    const revoked = await this.revokeHeld(
      tx,
      null,
      [...had].filter((agent) => !has.has(agent)),
    );
    if (revoked.length > 0) await this.serials.raise(tx, { revocation: true });
    const joined = [...has].filter((agent) => !had.has(agent)).map((agent) => ({ agent, userId: null }));
    return this.issue(tx, joined, null);
  }

  /** The agent keys that a bundle carries. */
  async inForce(tx: TenantTransaction): Promise<AgentKey[]> {
    const keys = await tx.rows<Omit<AgentKey, 'expiresAt'> & { endsAt: Date | null }>(
      `SELECT id, hash, agent, least(expires_at, retires_at) AS "endsAt" FROM keys
       WHERE agent IS NOT NULL AND revoked_at IS NULL ORDER BY id`,
    );
    return keys.map(({ endsAt, ...key }) => ({ ...key, expiresAt: endsAt?.getTime() ?? null }));
  }

  /** The agent keys that an older bundle may still hold. A revoked one is dead from time 0, whatever a clock says. */
  async withdrawn(tx: TenantTransaction): Promise<Lease['revokedKeys']> {
    const keys = await tx.rows<{ id: string; retiresAt: Date | null }>(
      `SELECT id, CASE WHEN revoked_at IS NULL THEN retires_at END AS "retiresAt" FROM keys
       WHERE agent IS NOT NULL AND (revoked_at IS NOT NULL OR retires_at IS NOT NULL) ORDER BY id`,
    );
    return keys.map(({ id, retiresAt }) => ({ id, from: retiresAt?.getTime() ?? 0 }));
  }

  /** Their personal keys and, unless only their entry changed, the keys of the agents that act for them. */
  private async revokeAllOf(tx: TenantTransaction, userId: string): Promise<void> {
    const { name, status } = await this.users.get(tx, userId);
    const { agents } = (await this.config.current(tx)).config;
    await this.revokeHeld(
      tx,
      userId,
      Object.keys(agents).filter((agent) => status !== 'active' && agents[agent]!.user === name),
    );
  }

  private async revokeHeld(tx: TenantTransaction, userId: string | null, agents: string[]) {
    const revoked = await tx.rows<Key>(
      `UPDATE keys SET revoked_at = now() WHERE revoked_at IS NULL AND (user_id = $1 OR agent = ANY($2))
       RETURNING id, agent, user_id AS "userId"`,
      [userId, agents],
    );
    for (const key of revoked) await this.log.record(tx, { event: 'key.revoked', ...factsOf(key) });
    return revoked;
  }

  /** The operator's key for an admin is the way back in, so no quota holds it up. */
  private issue(tx: TenantTransaction, holders: Holder[], expiresAt: Date | null): Promise<NewKey[]> {
    const issue = () => this.issueUncounted(tx, holders, expiresAt);
    return tx.actor === 'operator' || holders.length === 0 ? issue() : this.quotas.within(tx, 'keys', issue);
  }

  private async issueUncounted(tx: TenantTransaction, holders: Holder[], expiresAt: Date | null): Promise<NewKey[]> {
    const issued = await insertKeys(tx, holders, expiresAt);
    for (const { key } of issued) {
      await this.log.record(tx, { event: 'key.created', ...factsOf(key), sensitive: key.sensitive, expiresAt });
    }
    return issued;
  }

  private async withdraw(tx: TenantTransaction, key: Key, end: { revokedAt: Date } | { retiresAt: Date }) {
    await tx.db.update(Key, { id: key.id }, end);
    Object.assign(key, end);
    await this.log.record(tx, { event: 'key.revoked', ...factsOf(key), ...end });
    // Leases carry personal keys too, in case of a restore.
    await (key.agent ? this.serials.raise(tx, { revocation: true }) : this.serials.raiseRevocation(tx));
  }
}

async function find({ db }: TenantTransaction, id: string): Promise<Key> {
  const key = await db.findOneBy(Key, { id });
  if (!key) throw notFound('key', id);
  return key;
}

/** One statement, because a config can bring thousands of agents. */
async function insertKeys(tx: TenantTransaction, holders: Holder[], expiresAt: Date | null): Promise<NewKey[]> {
  const createdAt = new Date();
  const issued = holders.map(({ agent, userId, sensitive = false }) => {
    const secret = createKey(agent ? 'agent' : 'user');
    const stored = { id: `key_${ulid()}`, hash: hashKey(secret), hint: secret.slice(-4), agent, userId, sensitive };
    return { secret, key: Object.assign(new Key(), stored, { createdAt, expiresAt }) };
  });
  await tx.rows(
    `INSERT INTO keys (id, hash, hint, agent, user_id, sensitive, created_at, expires_at)
     SELECT *, $2::timestamptz, $3::timestamptz
     FROM json_to_recordset($1) AS issued (id text, hash text, hint text, agent text, "userId" text, sensitive boolean)`,
    [JSON.stringify(issued.map(({ key }) => key)), createdAt, expiresAt],
  );
  return issued;
}

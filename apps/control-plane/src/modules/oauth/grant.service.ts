import type { Config, Lease } from '@toolgate/contracts';
import { createKey, hashKey } from '@toolgate/signing';
import { type FindOptionsWhere, In, IsNull, MoreThan, Not } from 'typeorm';
import { monotonicFactory } from 'ulid';
import { byId, type Page, readPage } from '../../api/paging.ts';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { notFound } from '../../input.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { ConfigService } from '../config/config.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { AccountService } from '../users/account.service.ts';
import { OAuthGrant } from './grant.entity.ts';
import type { GrantFilter } from './grant.types.ts';
import { lifetimes, secondsAhead } from './lifetimes.ts';

const ulid = monotonicFactory();
const secrets = { secretHash: Not(IsNull()), revokedAt: IsNull() };
/** By then, every token of a grant that has ended has expired too, even on a gateway whose clock is behind. */
const longOver = () => secondsAhead(-2 * lifetimes.accessToken);

@Service()
export class GrantService {
  constructor(
    private readonly serials: SerialService,
    private readonly configs: ConfigService,
    accounts: AccountService,
    private readonly log: OwnChainService,
  ) {
    accounts.onDisabled((tx, userId) => this.revokeWhere(tx, { userId }));
  }

  /** Those that work. A consent counts from its first token. */
  list(tenant: TenantContext, { first, after, ...filter }: GrantFilter): Promise<Page<OAuthGrant>> {
    const wanted = Object.fromEntries(Object.entries(filter).filter(([, value]) => typeof value === 'string'));
    const consents = { revokedAt: IsNull(), lastUsedAt: Not(IsNull()), expiresAt: MoreThan(new Date()) };
    return readPage<OAuthGrant, string>({ first, after }, byId, (last = '', take) => {
      const where = [consents, secrets].map((kind) => ({ ...kind, ...wanted, id: MoreThan(last) }));
      return tenant.transaction(({ db }) => db.find(OAuthGrant, { where, order: { id: 'ASC' }, take }));
    });
  }

  async working(tenant: TenantContext, id: string): Promise<OAuthGrant | undefined> {
    const grant = await tenant.transaction(({ db }) => db.findOneBy(OAuthGrant, { id, revokedAt: IsNull() }));
    return grant && !(grant.expiresAt && grant.expiresAt <= new Date()) ? grant : undefined;
  }

  /** As it was when the client last got a grant. */
  async clientNameOf({ db }: TenantTransaction, clientId: string): Promise<string | undefined> {
    return (await db.findOne(OAuthGrant, { where: { clientId }, order: { id: 'DESC' } }))?.clientName;
  }

  secretOf(tenant: TenantContext, clientId: string): Promise<OAuthGrant | null> {
    return tenant.transaction(({ db }) => db.findOneBy(OAuthGrant, { clientId, ...secrets }));
  }

  async create(tx: TenantTransaction, terms: Partial<OAuthGrant>): Promise<OAuthGrant> {
    const { db, tenantId } = tx;
    const grant = Object.assign(new OAuthGrant(), terms, { tenantId, id: `grt_${ulid()}` });
    await db.insert(OAuthGrant, grant);
    await this.record(tx, 'created', grant);
    return grant;
  }

  /** Ends the client's earlier secret, and the tokens that it got with it. */
  createSecret(
    tenant: TenantContext,
    clientName: string,
  ): Promise<{ secret: string; grant: OAuthGrant; slug: string }> {
    return this.serials.inTurn(tenant, async (tx) => {
      const { clients, tenant: slug } = (await this.configs.current(tx)).config;
      if (!Object.hasOwn(clients, clientName)) throw notFound('client', clientName);
      const { id: clientId = clientName, agent = null } = clients[clientName]!;
      await this.revokeWhere(tx, { clientId, ...secrets });
      const secret = createKey('client');
      return {
        secret,
        slug,
        grant: await this.create(tx, { clientId, clientName, agent, secretHash: hashKey(secret) }),
      };
    });
  }

  /** False if it has been revoked meanwhile. */
  async noteUse({ db }: TenantTransaction, { id, userId }: OAuthGrant): Promise<boolean> {
    const use = { lastUsedAt: new Date(), expiresAt: userId ? secondsAhead(lifetimes.refreshToken) : null };
    return (await db.update(OAuthGrant, { id, revokedAt: IsNull() }, use)).affected === 1;
  }

  /** With `userId`, only if it is that person's. */
  revoke(tenant: TenantContext, id: string, userId?: string): Promise<OAuthGrant> {
    return this.serials.inTurn(tenant, async (tx) => {
      const where = { id, ...(userId !== undefined && { userId }) };
      await this.revokeWhere(tx, where);
      const grant = await tx.db.findOneBy(OAuthGrant, where);
      if (!grant) throw notFound('grant', id);
      return grant;
    });
  }

  /** A name that returns to the config must not bring back what was granted under it before. */
  async follow(tx: TenantTransaction, before: Config, after: Config): Promise<void> {
    const agents = Object.keys(before.agents).filter((name) => !Object.hasOwn(after.agents, name));
    const clients = Object.entries(before.clients).filter(([name, { id, agent }]) => {
      const now = Object.hasOwn(after.clients, name) && after.clients[name];
      return !now || now.id !== id || now.agent !== agent;
    });
    if (agents.length > 0) await this.revokeWhere(tx, { agent: In(agents) });
    if (clients.length > 0) await this.revokeWhere(tx, { ...secrets, clientName: In(clients.map(([name]) => name)) });
  }

  /** Those whose tokens may still be about. */
  async withdrawn({ db }: TenantTransaction): Promise<Lease['revokedKeys']> {
    const where = { revokedAt: MoreThan(longOver()), lastUsedAt: Not(IsNull()) };
    const grants = await db.find(OAuthGrant, { select: { tenantId: true, id: true }, where });
    return grants.map(({ id }) => ({ id, from: 0 }));
  }

  async clearEnded(tx: TenantTransaction): Promise<void> {
    await tx.rows('DELETE FROM oauth_grants WHERE least(revoked_at, expires_at) < $1', [longOver()]);
  }

  private async revokeWhere(tx: TenantTransaction, where: FindOptionsWhere<OAuthGrant>): Promise<void> {
    const standing = { ...where, revokedAt: IsNull() };
    for (const grant of await tx.db.findBy(OAuthGrant, standing)) await this.record(tx, 'revoked', grant);
    const { affected } = await tx.db.update(OAuthGrant, standing, { revokedAt: new Date() });
    if (affected) await this.serials.raise(tx, { revocation: true });
  }

  private record(tx: TenantTransaction, what: string, { id, userId, agent, clientId, scope }: OAuthGrant) {
    const facts = { grantId: id, agentId: agent, clientId, scope, ...(userId && { userId }) };
    return this.log.record(tx, { event: `oauth.${userId ? 'grant' : 'secret'}.${what}`, ...facts });
  }
}

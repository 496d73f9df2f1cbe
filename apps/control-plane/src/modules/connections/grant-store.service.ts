import { randomUUID } from 'node:crypto';
import { MAX_TOKEN_KEPT_MS } from '@toolgate/contracts';
import type { OAuthClient, Tokens } from '@toolgate/oauth-client';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { Vault } from '../../vault.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { AccountService } from '../users/account.service.ts';

/** Whom to ask for tokens. It is fixed when a person connects, so no later metadata can redirect their refresh token. */
export interface GrantClient {
  /** Holds a secret only if it registered itself. */
  client: OAuthClient;
  resource?: string;
  revocationUrl?: string;
}

export interface GrantSecrets extends GrantClient {
  accessToken: string;
  refreshToken?: string;
  renewAt: number;
  usableUntil: number;
}

interface Place {
  server: string;
  userId: string;
  binding: string;
}

export interface Grant extends Place {
  id: string;
  connectedAt: Date;
  encrypted: string;
}

const COLUMNS = 'id, server, user_id AS "userId", binding, encrypted, connected_at AS "connectedAt"';
/** Longer than a request to a token endpoint can take. */
const CLAIM = `interval '30s'`;
const KEPT = `interval '${MAX_TOKEN_KEPT_MS} milliseconds'`;

const ownerOf = ({ tenantId }: TenantContext, { userId, server, binding }: Place) =>
  `grant ${tenantId} ${userId} ${server} ${binding}`;

/** JSON has no Infinity. */
const after = (start: number, millis: number) => Math.min(start + millis, Number.MAX_SAFE_INTEGER);

export const timed = ({ accessToken, refreshToken, renewInMs, usableMs }: Tokens, askedAt: number) => ({
  accessToken,
  refreshToken,
  renewAt: after(askedAt, renewInMs),
  usableUntil: after(askedAt, usableMs),
});

/** People's grants at servers, encrypted. Gateways hear of each one that ends. */
@Service()
export class GrantStore {
  constructor(
    private readonly vault: Vault,
    private readonly serials: SerialService,
    accounts: AccountService,
    private readonly log: OwnChainService,
  ) {
    accounts.onDisabled(async (tx, userId) => {
      await tx.rows('DELETE FROM connection_attempts WHERE user_id = $1', [userId]);
      await this.end(tx, await this.heldBy(tx, userId));
    });
  }

  heldBy(tenant: TenantContext, userId: string): Promise<Grant[]> {
    return tenant.transaction((tx) => tx.rows(`SELECT ${COLUMNS} FROM delegated_grants WHERE user_id = $1`, [userId]));
  }

  /** Without a user, the newest: if one person's account is of no use, the next to connect puts that right. */
  async find(tenant: TenantContext, server: string, binding: string, userId: string | null) {
    const sql = `SELECT ${COLUMNS} FROM delegated_grants
      WHERE server = $1 AND binding = $2 AND ($3::text IS NULL OR user_id = $3) ORDER BY connected_at DESC LIMIT 1`;
    return (await tenant.transaction((tx) => tx.rows<Grant>(sql, [server, binding, userId]))).at(0);
  }

  open(tenant: TenantContext, grant: Grant): GrantSecrets {
    return JSON.parse(this.vault.decrypt(grant.encrypted, ownerOf(tenant, grant))) as GrantSecrets;
  }

  async replace(tx: TenantTransaction, place: Place, secrets: GrantSecrets): Promise<void> {
    const earlier = (await this.heldBy(tx, place.userId)).filter(({ server }) => server === place.server);
    await this.end(tx, earlier);
    await tx.rows(
      `INSERT INTO delegated_grants (id, server, user_id, binding, encrypted, connected_at)
       VALUES ($1, $2, $3, $4, $5, now())`,
      [randomUUID(), place.server, place.userId, place.binding, this.seal(tx, place, secrets)],
    );
    await this.log.record(tx, { event: 'connection.made', userId: place.userId, server: place.server });
  }

  /**
   * True for the one replica that may refresh the grant as it was read. A claim, unlike a lock, holds no connection
   * while a token endpoint takes its time.
   */
  async claim(tenant: TenantContext, { userId, encrypted }: Grant): Promise<boolean> {
    const sql = `UPDATE delegated_grants SET refreshing_until = now() + ${CLAIM}
      WHERE user_id = $1 AND encrypted = $2 AND (refreshing_until > now()) IS NOT TRUE RETURNING id`;
    return (await tenant.transaction((tx) => tx.rows(sql, [userId, encrypted]))).length > 0;
  }

  /** Ends a claim. False if the grant has ended meanwhile. */
  async release(tenant: TenantContext, grant: Grant, secrets: GrantSecrets): Promise<boolean> {
    const sql = `UPDATE delegated_grants SET encrypted = $3, refreshing_until = NULL
      WHERE user_id = $1 AND id = $2 RETURNING id`;
    const values = [grant.userId, grant.id, this.seal(tenant, grant, secrets)];
    return (await tenant.transaction((tx) => tx.rows(sql, values))).length > 0;
  }

  async end(tenant: TenantContext, grants: Grant[]): Promise<void> {
    if (grants.length === 0) return;
    await this.serials.inTurn(tenant, async (tx) => {
      await tx.rows(`DELETE FROM ended_grants WHERE ended_at < now() - ${KEPT}`);
      await tx.rows(
        `WITH ended AS (DELETE FROM delegated_grants WHERE id = ANY($1) RETURNING id)
         INSERT INTO ended_grants (id) SELECT id FROM ended`,
        [grants.map(({ id }) => id)],
      );
      for (const { userId, server } of grants) await this.log.record(tx, { event: 'connection.ended', userId, server });
      await this.serials.raise(tx, { revocation: true });
    });
  }

  /** Those whose tokens a gateway may still hold. */
  async latelyEnded(tx: TenantTransaction): Promise<string[]> {
    const ended = await tx.rows<{ id: string }>(`SELECT id FROM ended_grants WHERE ended_at >= now() - ${KEPT}`);
    return ended.map(({ id }) => id);
  }

  private seal(tenant: TenantContext, place: Place, secrets: GrantSecrets): string {
    return this.vault.encrypt(JSON.stringify(secrets), ownerOf(tenant, place));
  }
}

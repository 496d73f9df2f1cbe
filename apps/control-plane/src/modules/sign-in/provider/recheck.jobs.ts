import { messageOf } from '@toolgate/contracts';
import { Service } from '../../../container.ts';
import { Database } from '../../../database/database.ts';
import type { TenantContext, TenantTransaction } from '../../../database/tenant-context.ts';
import type { Job } from '../../../module.ts';
import { Runtime } from '../../../runtime.ts';
import { Settings } from '../../../settings.ts';
import { sameSecret, Vault } from '../../../vault.ts';
import { SerialService } from '../../serials/serial.service.ts';
import { AccountService } from '../../users/account.service.ts';
import { ProviderAccountService } from '../../users/provider-account.service.ts';
import type { Identity, ProviderClient } from './provider-client.ts';
import { ProviderService, tokenOwner } from './provider.service.ts';
import { refusalOf } from './refusal.ts';

interface Link {
  userId: string;
  subject: string;
  encrypted: string;
}

const LONGEST_TICK_MS = 30_000;
/** A run takes on no one new after this long, so that a slow provider holds up no other job. */
const RUN_MS = 15_000;
const AT_ONCE = 8;
const LINKS = 'provider_links JOIN users ON id = user_id';
/** Someone who is disabled is asked about only to learn their account, which may have a second id here. */
const DUE = `${LINKS} WHERE issuer = $1 AND refresh_token IS NOT NULL
  AND (status IN ('active', 'unconfirmed') OR account IS NULL)
  AND checked_at <= now() - $2 * interval '1 millisecond' ORDER BY checked_at LIMIT 1`;

/** Asks each tenant's provider whether its people still have their accounts, and which groups they are in. */
@Service()
export class RecheckJob implements Job {
  readonly name = 'recheck-people';
  readonly everyMs: number;

  constructor(
    private readonly runtime: Runtime,
    private readonly settings: Settings,
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly serials: SerialService,
    private readonly provider: ProviderService,
    private readonly accounts: AccountService,
    private readonly providerAccounts: ProviderAccountService,
  ) {
    this.everyMs = Math.ceil(Math.min(settings.recheckMs, LONGEST_TICK_MS));
  }

  async run(): Promise<void> {
    const deadline = Date.now() + RUN_MS;
    const checks = [];
    for (const tenant of await this.database.tenantsWhere('SELECT FROM provider_links')) {
      const identity = await this.provider.identityOf(tenant);
      if (!identity) continue;
      checks.push(this.checkTenant(tenant, identity, deadline).catch((error: unknown) => this.warn(tenant, error)));
    }
    await Promise.all(checks);
  }

  private async checkTenant(tenant: TenantContext, identity: Identity, deadline: number): Promise<void> {
    await this.checkDue(tenant, identity, deadline).catch((error: unknown) => this.warn(tenant, error));
    if (!this.runtime.stopping.aborted) await this.pauseUnconfirmed(tenant, identity);
  }

  private async checkDue(tenant: TenantContext, { issuer, trustFor }: Identity, deadline: number): Promise<void> {
    const due = [issuer, Math.min(this.settings.recheckMs, trustFor / 3)];
    if ((await tenant.transaction((tx) => tx.rows(`SELECT FROM ${DUE}`, due))).length === 0) return;
    const client = await this.provider.clientOf(tenant);

    const work = async () => {
      while (Date.now() < deadline && !this.runtime.stopping.aborted) {
        // Claimed first, because a provider that sees one refresh token twice may revoke it.
        const [link] = await tenant.transaction((tx) =>
          tx.rows<Link>(
            `WITH due AS (SELECT user_id AS claimed, subject FROM ${DUE} FOR UPDATE OF provider_links SKIP LOCKED)
             UPDATE provider_links SET checked_at = now() FROM due WHERE user_id = claimed
             RETURNING user_id AS "userId", subject, refresh_token AS encrypted`,
            due,
          ),
        );
        if (!link) return;
        await this.check(tenant, client, link).catch((error: unknown) => this.warn(tenant, error));
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }

  private async check(tenant: TenantContext, client: ProviderClient, link: Link): Promise<void> {
    const { userId, subject } = link;
    const owner = tokenOwner(tenant, client.identity, subject);
    const tokens = await client.refresh(this.vault.decrypt(link.encrypted, owner)).catch((error: unknown) => {
      const refusal = refusalOf(error);
      if (refusal) return refusal;
      throw error;
    });
    if (typeof tokens === 'string') {
      return this.serials.inTurn(tenant, async (tx) => {
        // Someone whose token has only expired goes unconfirmed, and so is paused.
        if ((await replaceToken(tx, link, null)) && tokens === 'withdrawn')
          await this.accounts.setStatus(tx, userId, 'disabled_at_provider', ['active', 'unconfirmed']);
      });
    }

    // Stored at once: the old one may be spent, and what follows can fail.
    const encrypted = tokens.refresh_token ? this.vault.encrypt(tokens.refresh_token, owner) : link.encrypted;
    if (!(await tenant.transaction((tx) => replaceToken(tx, link, encrypted)))) return;
    const identity = await client.describe(tokens, subject);
    await this.serials.inTurn(tenant, async (tx) => {
      if (identity) await this.providerAccounts.fromProvider(tx, identity);
      await tx.rows('UPDATE provider_links SET confirmed_at = now() WHERE user_id = $1', [userId]);
      await this.accounts.setStatus(tx, userId, 'active', ['unconfirmed']);
    });
  }

  /** Spares the first admin, who may be needed to mend the very setting that broke the checks. */
  private async pauseUnconfirmed(tenant: TenantContext, { issuer, trustFor }: Identity): Promise<void> {
    const overdue = (tx: TenantTransaction) =>
      tx.rows<{ id: string }>(
        `SELECT id FROM ${LINKS} WHERE issuer = $1 AND status = 'active' AND origin <> 'first_admin'
         AND confirmed_at <= now() - $2 * interval '1 millisecond'`,
        // Early by a tick and a run, so that the limit holds between runs too.
        [issuer, trustFor - Math.min(this.everyMs + RUN_MS * 2, trustFor / 10)],
      );
    if ((await tenant.transaction(overdue)).length === 0) return;
    await this.serials.inTurn(tenant, async (tx) => {
      for (const { id } of await overdue(tx)) await this.accounts.setStatus(tx, id, 'unconfirmed', ['active']);
    });
  }

  private warn({ tenantId }: TenantContext, error: unknown): void {
    this.runtime.log.warn({ tenantId }, `A check with the identity provider failed: ${messageOf(error)}`);
  }
}

/** False if the person has signed in meanwhile, which makes the answer to the old token out of date. */
async function replaceToken(tx: TenantTransaction, { userId, encrypted }: Link, next: string | null): Promise<boolean> {
  const replaced = await tx.rows(
    `UPDATE provider_links SET refresh_token = CASE WHEN $3::text = $2::text THEN refresh_token ELSE $3 END
     WHERE user_id = $1 AND ${sameSecret('refresh_token', '$2')} RETURNING user_id`,
    [userId, encrypted, next],
  );
  return replaced.length > 0;
}

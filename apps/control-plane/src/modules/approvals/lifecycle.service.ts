import type { ApprovalStatus } from '@toolgate/contracts';
import { Service } from '../../container.ts';
import { Notifications } from '../../database/notifications.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { ConsentService } from '../consents/consent.service.ts';
import { AccountService } from '../users/account.service.ts';

const topicOf = ({ tenantId }: TenantContext) => `approvals:${tenantId}`;

const LONG_OVER = `greatest(expires_at, extended_until) < now() - interval '30 days'`;
/** Finds rows if `sweep` may have anything to do. */
export const TO_SWEEP = `SELECT FROM approvals WHERE status IN ('pending', 'approved') OR sealed IS NOT NULL OR ${LONG_OVER}`;

/** Ends requests that nobody decided or used, and tells watchers of every change. */
@Service()
export class LifecycleService {
  constructor(
    private readonly notifications: Notifications,
    consents: ConsentService,
    accounts: AccountService,
  ) {
    consents.onRevoked(async (tx, id) => {
      await tx.rows('UPDATE approvals SET revoked = true WHERE id = $1', [id]);
      await this.end(tx, [id], 'approved', 'revoked');
      await this.announce(tx);
    });
    // The account may come back as someone else's, who is then newer than the request.
    accounts.onDisabled((tx, id) =>
      this.unseat(tx, [id], `status IN ('pending', 'approved') OR extended_until > now()`),
    );
    // What the person approved before that was still their own doing.
    accounts.onOpened((tx, ids) => this.unseat(tx, ids, `status = 'pending'`));
  }

  /** Wakes at each change to a request or consent, on any replica. Returns the function that stops watching. */
  watch(tenant: TenantContext, wake: () => void): () => void {
    return this.notifications.subscribe(topicOf(tenant), wake);
  }

  announce(tx: TenantTransaction): Promise<void> {
    return this.notifications.publish(tx, topicOf(tx));
  }

  /** Ends those that still have the status `from`. */
  async end(tx: TenantTransaction, ids: string[], from: ApprovalStatus, to: ApprovalStatus): Promise<void> {
    if (ids.length === 0) return;
    await tx.rows('UPDATE approvals SET status = $3, preview = NULL WHERE id = ANY($1) AND status = $2', [
      ids,
      from,
      to,
    ]);
    await this.announce(tx);
  }

  /** A row that another transaction holds is left for the next time. */
  async expireDue(tx: TenantTransaction): Promise<void> {
    const expired = await tx.rows(
      `UPDATE approvals SET status = 'expired', preview = NULL, sealed = NULL WHERE id IN (
         SELECT id FROM approvals WHERE status IN ('pending', 'approved') AND expires_at <= $1 FOR UPDATE SKIP LOCKED
       ) RETURNING 1`,
      [new Date()],
    );
    if (expired.length > 0) await this.announce(tx);
  }

  /** A sealed call outlasts its use by an hour, for the call's further rounds. The ledger outlasts everything. */
  sweep(tenant: TenantContext): Promise<void> {
    return tenant.transaction(async (tx) => {
      await this.expireDue(tx);
      await tx.rows(
        `UPDATE approvals SET sealed = NULL WHERE sealed IS NOT NULL AND status NOT IN ('pending', 'approved')
           AND greatest(created_at, decided_at, spent_at) < now() - interval '1 hour'`,
      );
      await tx.rows(`DELETE FROM approvals WHERE ${LONG_OVER}`);
    });
  }

  private async unseat(tx: TenantTransaction, userIds: string[], condition: string): Promise<void> {
    const changed = await tx.rows(
      `UPDATE approvals SET seating = seating - $1::text[] WHERE (${condition}) AND seating ?| $1 RETURNING 1`,
      [userIds],
    );
    if (changed.length > 0) await this.announce(tx);
  }
}

import type { PollRequest } from '@toolgate/contracts';
import { IsNull } from 'typeorm';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { ConfigService } from '../config/config.service.ts';
import { EnrolledGateway } from './gateway.entity.ts';
import type { GatewayIdentity } from './identity.ts';

export interface SilentGateway extends GatewayIdentity {
  lastSeenAt: Date;
}

/** Each runs in the transaction that notes the change. */
interface SilenceListener {
  began(tx: TenantTransaction, gateways: SilentGateway[]): Promise<void>;
  ended(tx: TenantTransaction, gatewayId: string): Promise<void>;
}

/** How long after the end of one poll the next may take, which includes loading a bundle. */
const NEXT_POLL_MS = 10_000;
/** The same after a gateway hung up, which it does both to stop and to report news at once. */
const REDIAL_MS = 1500;
const SILENT_AFTER_MS = 300_000;
/** After an outage of the control plane every gateway seems silent, and needs this long to dial in again. */
const REPORT_AFTER_MS = 50_000;

/** Another gateway of the group of `gone` that is connected. */
const SIBLING = `SELECT FROM gateways other WHERE other."group" = gone."group" AND other.id <> gone.id
  AND other.revoked_at IS NULL AND other.retired_at IS NULL AND other.online_until > now()`;

/** Finds rows if `markSilent` or `retireReplaced` may have anything to do. */
export const UNHEARD_OF = `SELECT FROM gateways WHERE revoked_at IS NULL AND retired_at IS NULL
  AND coalesce(last_seen_at, enrolled_at) < now() - interval '${SILENT_AFTER_MS} ms'
  AND (silent_since IS NULL OR replaceable) OR report_silence_at IS NOT NULL`;

/** Tells from their polls which gateways are online, have gone silent, or have been replaced. */
@Service()
export class PresenceService {
  private readonly silenceListeners: SilenceListener[] = [];

  constructor(private readonly configs: ConfigService) {}

  onSilence(listener: SilenceListener): void {
    this.silenceListeners.push(listener);
  }

  /** Of two polls that overtake each other, the later one stays. A gap of over 5 s is a clock that was set back. */
  async recordPoll(tx: TenantTransaction, { id }: GatewayIdentity, poll: PollRequest, arrivedAt: Date, waitMs: number) {
    const [updated] = await tx.rows<{ wasSilent: boolean }>(
      `WITH earlier AS (SELECT silent_since IS NOT NULL AS silent FROM gateways WHERE id = $1 FOR UPDATE)
       UPDATE gateways
       SET last_poll = $2, last_seen_at = $3, online_until = $4, silent_since = NULL, report_silence_at = NULL,
           retired_at = CASE WHEN retired_at > $3 THEN retired_at END
       FROM earlier WHERE id = $1 AND (last_seen_at > $3 AND last_seen_at < $3 + interval '5s') IS NOT TRUE
       RETURNING silent AS "wasSilent"`,
      [id, JSON.stringify(poll), arrivedAt, new Date(Date.now() + waitMs + NEXT_POLL_MS)],
    );
    if (updated?.wasSilent) await this.endSilence(tx, id);
  }

  /** Of a revoked gateway. True, once, when it has halted and handed in its last event; no more are taken then. */
  async recordLastPoll(tx: TenantTransaction, { id }: GatewayIdentity, poll: PollRequest): Promise<boolean> {
    const isOver = Boolean(poll.status.halted) && poll.status.spool.backlogEvents === 0;
    const changes = { lastPoll: poll, lastSeenAt: new Date(), eventsClosedAt: isOver ? new Date() : null };
    const { affected } = await tx.db.update(EnrolledGateway, { id, eventsClosedAt: IsNull() }, changes);
    return isOver && affected === 1;
  }

  /** An air-gapped gateway is offline as soon as it has been answered, and that is no cause for an alert. */
  async expectSilence(tx: TenantTransaction, { id }: GatewayIdentity): Promise<void> {
    await tx.rows('UPDATE gateways SET online_until = NULL, silent_since = last_seen_at WHERE id = $1', [id]);
  }

  /** Does nothing if a later poll has arrived. */
  async recordHangUp(tenant: TenantContext, { id }: GatewayIdentity, arrivedAt: Date): Promise<void> {
    const onlineUntil = new Date(Date.now() + REDIAL_MS);
    await tenant.transaction(({ db }) => db.update(EnrolledGateway, { id, lastSeenAt: arrivedAt }, { onlineUntil }));
  }

  /** Returns those that were not marked before. Listeners hear of those that are still silent a round later. */
  markSilent(tenant: TenantContext): Promise<GatewayIdentity[]> {
    return tenant.transaction(async (tx) => {
      const now = Date.now();
      const marked = await tx.rows<GatewayIdentity>(
        `UPDATE gateways SET silent_since = coalesce(last_seen_at, enrolled_at), report_silence_at = $2
         WHERE silent_since IS NULL AND revoked_at IS NULL AND retired_at IS NULL AND coalesce(last_seen_at, enrolled_at) < $1
         RETURNING id, name, "group"`,
        [new Date(now - SILENT_AFTER_MS), new Date(now + REPORT_AFTER_MS)],
      );
      const stillSilent = await tx.rows<SilentGateway>(
        `UPDATE gateways SET report_silence_at = NULL WHERE report_silence_at <= $1 AND revoked_at IS NULL
         RETURNING id, name, "group", silent_since AS "lastSeenAt"`,
        [new Date(now)],
      );
      if (stillSilent.length > 0) for (const listener of this.silenceListeners) await listener.began(tx, stillSilent);
      return marked;
    });
  }

  /** A replica that stops in good order is retired, unless it is the last of its group: that one is missed. */
  recordFarewell(tenant: TenantContext, { id, group }: GatewayIdentity): Promise<unknown> {
    return tenant.transaction(async (tx) => {
      await tx.lock(`farewell:${tx.tenantId}:${group}`);
      return this.retire(tx, `id = $2 AND EXISTS (${SIBLING})`, [id]);
    });
  }

  /** One that vanished may be serving calls out of sight, until another has taken its place or its bundle has expired. */
  retireReplaced(tenant: TenantContext): Promise<GatewayIdentity[]> {
    return tenant.transaction(async (tx) => {
      const { offlineFor } = (await this.configs.current(tx)).config;
      const heard = 'coalesce(gone.last_seen_at, gone.enrolled_at)';
      return this.retire(
        tx,
        `${heard} < $2 AND EXISTS (${SIBLING} AND (other.name = gone.name AND other.enrolled_at > ${heard} OR ${heard} < $3))`,
        [new Date(Date.now() - SILENT_AFTER_MS), new Date(Date.now() - offlineFor)],
      );
    });
  }

  private async retire(tx: TenantTransaction, condition: string, parameters: unknown[]): Promise<GatewayIdentity[]> {
    const retired = await tx.rows<GatewayIdentity & { wasSilent: boolean }>(
      `UPDATE gateways gone SET retired_at = $1, report_silence_at = NULL
       WHERE replaceable AND retired_at IS NULL AND revoked_at IS NULL AND ${condition}
       RETURNING id, name, "group", silent_since IS NOT NULL AS "wasSilent"`,
      [new Date(), ...parameters],
    );
    for (const { id, wasSilent } of retired) if (wasSilent) await this.endSilence(tx, id);
    return retired;
  }

  async endSilence(tx: TenantTransaction, id: string): Promise<void> {
    for (const listener of this.silenceListeners) await listener.ended(tx, id);
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { PollRequest, PublicKey, SealingKey } from '@toolgate/contracts';
import { IsNull, MoreThan, Not, Raw } from 'typeorm';
import { byUuid, type Page, readPage } from '../../api/paging.ts';
import { Service } from '../../container.ts';
import { Database } from '../../database/database.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { isUuid, notFound } from '../../input.ts';
import { ConfigService } from '../config/config.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { describeGateway } from './describe-gateway.ts';
import { EnrolledGateway } from './gateway.entity.ts';
import type { Gateway, GatewayFilter } from './gateway.types.ts';
import { findIdentity, keysOf, requireUnrevoked } from './identity.ts';

const CONFIRM_WITHIN_MS = 10_000;

/** A kind of statement that a gateway signs, such as `signedProof` or `signedSeal`. */
interface GatewayStatement<Claims> {
  peek(jws: string): Claims;
  verifyWithAny(jws: string, keys: PublicKey[]): Promise<Claims>;
}

/** A gateway that has proved who it is. */
export interface GatewayIdentity {
  id: string;
  name: string;
  group: string;
}

export interface SilentGateway extends GatewayIdentity {
  lastSeenAt: Date;
}

/** Each runs in the transaction that notes the change. */
interface SilenceListener {
  began(tx: TenantTransaction, gateway: SilentGateway): Promise<void>;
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

const inService = () => ({ revokedAt: IsNull(), retiredAt: IsNull() });

@Service()
export class GatewayService {
  private readonly silenceListeners: SilenceListener[] = [];

  constructor(
    private readonly database: Database,
    private readonly serials: SerialService,
    private readonly configs: ConfigService,
  ) {}

  onSilence(listener: SilenceListener): void {
    this.silenceListeners.push(listener);
  }

  /**
   * Finds the gateway that a statement names, and checks that it signed it. A revoked one is let in only for a `poll`,
   * which tells it so, and with its last `events`.
   */
  async authenticate<Claims extends { tenantId: string; gatewayId: string }>(
    statement: GatewayStatement<Claims>,
    jws: string,
    purpose?: 'poll' | 'events',
  ): Promise<{ tenant: TenantContext; gateway: GatewayIdentity; claims: Claims; revoked: boolean }> {
    const { tenantId, gatewayId } = statement.peek(jws);
    const tenant = this.database.tenant(tenantId.toLowerCase(), 'gateway');
    const gateway = await tenant.transaction((tx) => findIdentity(tx, gatewayId));
    const claims = await statement.verifyWithAny(jws, keysOf(gateway));
    if (!purpose || (purpose === 'events' && gateway.eventsClosedAt)) requireUnrevoked(gateway);
    return { tenant, gateway, claims, revoked: gateway.revokedAt !== null };
  }

  /** For a request that has waited since it was authenticated. */
  async requireUnrevoked(tx: TenantTransaction, { id }: GatewayIdentity): Promise<void> {
    requireUnrevoked(await findIdentity(tx, id));
  }

  /** What a lease tells this gateway alone. */
  async orders(tx: TenantTransaction, { id }: GatewayIdentity): Promise<{ revoked: boolean; replaceKey?: PublicKey }> {
    const { revokedAt, keyRotationAskedAt, publicKey } = await findIdentity(tx, id);
    return { revoked: revokedAt !== null, replaceKey: keyRotationAskedAt ? publicKey : undefined };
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

  list(tenant: TenantContext, { revoked, onlyOnline, onlyLocked, ...page }: GatewayFilter): Promise<Page<Gateway>> {
    const wanted = {
      ...(onlyOnline && { revokedAt: IsNull(), onlineUntil: MoreThan(new Date()) }),
      ...(typeof revoked === 'boolean' && { revokedAt: revoked ? Not(IsNull()) : IsNull() }),
      ...(onlyLocked && { lastPoll: Raw((poll) => `strpos(${poll}, '"localLocks":[{') > 0`) }),
    };
    return readPage<Gateway, string>(page, byUuid, (after, take) =>
      tenant.transaction(async (tx) => {
        const where = { ...wanted, retiredAt: IsNull(), ...(after && { id: MoreThan(after) }) };
        return this.describe(tx, await tx.db.find(EnrolledGateway, { where, order: { id: 'ASC' }, take }));
      }),
    );
  }

  async online(tx: TenantTransaction): Promise<Gateway[]> {
    const online = await tx.db.findBy(EnrolledGateway, { ...inService(), onlineUntil: MoreThan(new Date()) });
    return this.describe(tx, online);
  }

  /** What a group's online gateways report, or all of them if none is online. */
  async sealingKeys({ db }: TenantTransaction, group: string): Promise<{ name: string; key: SealingKey }[]> {
    const find = (more: object) =>
      db.find(EnrolledGateway, { where: { group, revokedAt: IsNull(), ...more }, order: { enrolledAt: 'ASC' } });
    const online = await find({ onlineUntil: MoreThan(new Date()) });
    return (online.length > 0 ? online : await find({})).flatMap(({ name, lastPoll }) =>
      lastPoll?.status.sealingKey ? { name, key: lastPoll.status.sealingKey } : [],
    );
  }

  /** Those, online or not, whose latest poll did not confirm this revocation serial. */
  behind(tenant: TenantContext, revocationSerial: number): Promise<Pick<Gateway, 'name' | 'online'>[]> {
    // As text, because PostgreSQL's JSON functions refuse a poll in which a server's words hold a NUL.
    return tenant.transaction((tx) =>
      tx.rows(
        `SELECT name, coalesce(online_until > $2, false) AS online FROM gateways
         WHERE revoked_at IS NULL AND retired_at IS NULL
           AND coalesce(substring(split_part(last_poll, '"revocationSerial":', 2) FROM '^-?[0-9]+')::float8, -1) < $1
         ORDER BY name`,
        [revocationSerial, new Date()],
      ),
    );
  }

  /** Gives the online gateways some time to take a lease. Returns the names of all that have not. */
  async unconfirmed(tenant: TenantContext, revocationSerial: number): Promise<string[]> {
    for (const deadline = Date.now() + CONFIRM_WITHIN_MS; ; await sleep(100)) {
      const behind = await this.behind(tenant, revocationSerial);
      if (!behind.some(({ online }) => online) || Date.now() > deadline) return behind.map(({ name }) => name);
    }
  }

  /** Where callers reach the tenant's gateways, as each last said. */
  async origins(tenant: TenantContext): Promise<string[]> {
    const gateways = await tenant.transaction(({ db }) => db.findBy(EnrolledGateway, { revokedAt: IsNull() }));
    return gateways.flatMap(({ lastPoll }) => lastPoll?.origins ?? []);
  }

  /** The gateway makes the key, at once if it is connected and otherwise when it is back. */
  askForNewKey(tenant: TenantContext, id: string): Promise<Gateway> {
    return this.serials.inTurn(tenant, async (tx) => {
      const gateway = await requireGateway(tx, id);
      requireUnrevoked(gateway);
      gateway.keyRotationAskedAt ??= new Date();
      await tx.db.update(EnrolledGateway, { id }, { keyRotationAskedAt: gateway.keyRotationAskedAt });
      await this.serials.raiseRevocation(tx);
      return (await this.describe(tx, [gateway]))[0]!;
    });
  }

  revoke(tenant: TenantContext, id: string, refuseEvents = false): Promise<Gateway> {
    return tenant.transaction(async (tx) => {
      const gateway = await requireGateway(tx, id);
      const revokedAt = (gateway.revokedAt ??= new Date());
      const eventsClosedAt = (gateway.eventsClosedAt ??= refuseEvents ? new Date() : null);
      await tx.db.update(EnrolledGateway, { id }, { revokedAt, eventsClosedAt, keyRotationAskedAt: null });
      await this.serials.wakeGateways(tx);
      if (gateway.silentSince) await this.endSilence(tx, id);
      return (await this.describe(tx, [gateway]))[0]!;
    });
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
      for (const gateway of stillSilent)
        for (const listener of this.silenceListeners) await listener.began(tx, gateway);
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

  private async endSilence(tx: TenantTransaction, id: string): Promise<void> {
    for (const listener of this.silenceListeners) await listener.ended(tx, id);
  }

  private async describe(tx: TenantTransaction, gateways: EnrolledGateway[]): Promise<Gateway[]> {
    const serials = await this.serials.current(tx);
    const { config } = await this.configs.current(tx);
    return gateways.map((gateway) => describeGateway(gateway, serials, config));
  }
}

async function requireGateway({ db }: TenantTransaction, id: string): Promise<EnrolledGateway> {
  const gateway =
    isUuid(id) && (await db.findOne(EnrolledGateway, { where: { id }, lock: { mode: 'for_no_key_update' } }));
  if (!gateway) throw notFound('gateway', id);
  return gateway;
}

import type { PublicKey, SealingKey } from '@toolgate/contracts';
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
import { findIdentity, type GatewayIdentity, keysOf, requireUnrevoked } from './identity.ts';
import { PresenceService } from './presence.service.ts';

export type { GatewayIdentity };

/** A kind of statement that a gateway signs, such as `signedProof` or `signedSeal`. */
interface GatewayStatement<Claims> {
  peek(jws: string): Claims;
  verifyWithAny(jws: string, keys: PublicKey[]): Promise<Claims>;
}

const inService = () => ({ revokedAt: IsNull(), retiredAt: IsNull() });

/** Who the tenant's gateways are, and what admins see of them and do to them. */
@Service()
export class GatewayService {
  constructor(
    private readonly database: Database,
    private readonly serials: SerialService,
    private readonly configs: ConfigService,
    private readonly presence: PresenceService,
  ) {}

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
      if (gateway.silentSince) await this.presence.endSilence(tx, id);
      return (await this.describe(tx, [gateway]))[0]!;
    });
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

import { type Lease, ToolgateError } from '@toolgate/contracts';
import { signedBundle, signedLease } from '@toolgate/signing';
import { Service } from '../../container.ts';
import { Database } from '../../database/database.ts';
import { RESTORE_MARK } from '../../database/migration.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { Runtime } from '../../runtime.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { ClosureService } from '../budgets/closure.service.ts';
import type { GatewayIdentity } from '../gateways/gateway.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { SigningKeyService } from '../signing-keys/signing-key.service.ts';
import { LeaseCountService } from './lease-count.service.ts';
import { ReErasureService } from './re-erasure.service.ts';
import type { Recovery } from './recovery.types.ts';
import { ReviewService } from './review.service.ts';
import { TakeBackService } from './take-back.service.ts';

/** Brings a tenant back after its database went back in time. It believes only what it signed itself. */
@Service()
export class RecoveryService {
  constructor(
    private readonly runtime: Runtime,
    private readonly database: Database,
    private readonly serials: SerialService,
    private readonly signingKeys: SigningKeyService,
    private readonly leases: LeaseCountService,
    private readonly takeBack: TakeBackService,
    private readonly erasures: ReErasureService,
    private readonly budgets: ClosureService,
    private readonly review: ReviewService,
    private readonly log: OwnChainService,
  ) {}

  /** Runs before the first request. If it is cut short, the mark stays and the next start does it again. */
  beginIfRestored(): Promise<void> {
    return this.database.asOwner(async (owner) => {
      await owner.lock('restore');
      if ((await owner.rows('SELECT WHERE to_regclass($1) IS NOT NULL', [RESTORE_MARK])).length === 0) return;
      await owner.rows(`SET LOCAL idle_in_transaction_session_timeout = 0`);
      await this.takeBack.endOperatorKeys(owner);
      for (const tenant of await this.database.everyTenant()) await this.serials.inTurn(tenant, (tx) => this.begin(tx));
      await owner.rows(`DROP TABLE ${RESTORE_MARK}`);
    });
  }

  /** Anyone may bring a lease: it acts once, and only if the database has lost it. */
  async hearLease(jws: string): Promise<void> {
    const claimed = signedLease.peek(jws);
    const tenant = this.database.tenant(claimed.tenantId, 'system');
    const isLost = (tx: TenantTransaction) =>
      this.leases.of(tx, claimed.gatewayId).then(({ issued }) => claimed.number > issued);
    const isOurs = (tx: TenantTransaction) => tx.rows('SELECT FROM tenants').then((found) => found.length > 0);
    if (!(await tenant.transaction(async (tx) => (await isOurs(tx)) && isLost(tx)))) return;
    const keys = await this.signingKeys.withLostHeirs(tenant, claimed.successions);
    const lease = await signedLease.verifyWithAny(jws, keys);
    await this.serials.inTurn(tenant, async (tx) => {
      if (await isLost(tx)) await this.learnFrom(tx, lease, keys.length > 1);
    });
  }

  /** A bundle that cannot be verified is left out of the review, so that it does not keep its gateway from locks. */
  async hearBundle(tenant: TenantContext, { id, group }: GatewayIdentity, jws: string | null, successions?: string[]) {
    const keys = await this.signingKeys.withLostHeirs(tenant, successions);
    const bundle = jws === null ? undefined : await signedBundle.verifyWithAny(jws, keys).catch(() => undefined);
    await this.serials.inTurn(tenant, async (tx) => {
      await tx.rows('UPDATE gateway_leases SET heard = true WHERE gateway_id = $1', [id]);
      if (bundle?.group !== group || (await this.leases.hold(tx)) === undefined) return;
      await tx.rows(
        `INSERT INTO recovery_bundles AS known ("group", serial, bundle) VALUES ($1, $2, $3)
         ON CONFLICT (tenant_id, "group") DO UPDATE SET serial = $2, bundle = $3 WHERE known.serial < $2`,
        [group, bundle.serial, jws],
      );
    });
  }

  accept(tenant: TenantContext, digest: string): Promise<Recovery> {
    return this.serials.inTurn(tenant, async (tx) => {
      const recovery = await this.review.pending(tx);
      if (!recovery) throw new ToolgateError('NOT_FOUND', 'No recovery is waiting.', 'There is nothing to accept.');
      if (recovery.digest !== digest) {
        const message = 'The differences are not the ones with that digest.';
        throw new ToolgateError('VERSION_CONFLICT', message, 'Review them again, with "toolgate recovery show".');
      }
      await this.erasures.finish(tx);
      await tx.rows(`UPDATE recoveries SET accepted_at = now(), taken_back = '[]'`);
      await tx.rows('DELETE FROM recovery_bundles');
      await this.budgets.endIfOver(tx);
      await this.log.record(tx, { event: 'recovery.accepted', digest, changeCount: recovery.changes.length });
      await this.publish(tx);
      return recovery;
    });
  }

  /** A tenant without gateways has nothing to compare, and so nothing to accept. */
  private async begin(tx: TenantTransaction): Promise<void> {
    await this.takeBack.voidUncertain(tx);
    await this.takeBack.suspendIfDeleted(tx);
    const gateways = await tx.rows(
      `INSERT INTO gateway_leases (gateway_id, heard) SELECT id, false FROM gateways WHERE revoked_at IS NULL
       ON CONFLICT (tenant_id, gateway_id) DO UPDATE SET heard = false RETURNING 1`,
    );
    await this.log.record(tx, { event: 'recovery.started' });
    if (gateways.length === 0) return this.budgets.endIfOver(tx);
    await tx.rows('DELETE FROM recovery_bundles');
    await tx.rows(
      'INSERT INTO recoveries (started_at) VALUES ($1) ON CONFLICT (tenant_id) DO UPDATE SET started_at = $1, accepted_at = NULL',
      [new Date()],
    );
    this.runtime.log.warn(
      { tenantId: tx.tenantId },
      'The database went back in time. Nothing is published until an admin has run "toolgate recovery show" and accepted.',
    );
  }

  private async learnFrom(tx: TenantTransaction, lease: Lease, followsLostKey: boolean): Promise<void> {
    const { gatewayId, number, issuedAt, renews, revocationSerial } = lease;
    const readmitted = await this.readmit(tx, lease);
    // A lease from before the latest recovery began is a latecomer to it.
    const [known] = await tx.rows('SELECT FROM recoveries WHERE started_at > $1', [new Date(issuedAt)]);
    if (!known) await this.begin(tx);
    await tx.rows(
      `INSERT INTO gateway_leases (gateway_id, issued, heard) VALUES ($1, $2, false)
       ON CONFLICT (tenant_id, gateway_id) DO UPDATE SET issued = $2, heard = false`,
      [gatewayId, number],
    );
    const taken = [...readmitted, ...(await this.takeBack.from(tx, lease))];
    if (followsLostKey) taken.push(`gateway ${lease.holder?.name} must enrol again: it follows a lost signing key`);
    await tx.rows(
      'UPDATE recoveries SET highest_bundle = greatest(highest_bundle, $1), taken_back = taken_back || $2',
      [renews?.serial ?? 0, JSON.stringify(taken)],
    );
    await this.log.record(tx, { event: 'recovery.lease.shown', gateway: gatewayId, changeCount: taken.length });
    await tx.rows('UPDATE serials SET revocation = greatest(revocation, $1)', [revocationSerial]);
    await this.serials.raiseRevocation(tx);
    if ((await this.leases.hold(tx)) === undefined) await this.publish(tx);
  }

  /** A gateway that enrolled, or replaced its key, after the backup is named in its own lease. */
  private async readmit(tx: TenantTransaction, { gatewayId, holder }: Lease): Promise<string[]> {
    if (!holder || (await this.leases.of(tx, gatewayId)).revoked) return [];
    const identity = [gatewayId, JSON.stringify(holder.publicKey), JSON.stringify(holder.successions) ?? null];
    const added = await tx.rows(
      `INSERT INTO gateways (id, public_key, key_successions, name, "group", token_hash, enrolled_at)
       VALUES ($1, $2, $3, $4, $5, gen_random_uuid(), now()) ON CONFLICT DO NOTHING RETURNING 1`,
      [...identity, holder.name, holder.group],
    );
    const rekeyed = await tx.rows(
      `UPDATE gateways SET public_key = $2, key_successions = $3, key_rotation_asked_at = NULL
       WHERE id = $1 AND public_key::jsonb <> $2::text::jsonb RETURNING 1`,
      identity,
    );
    return [
      ...added.map(() => `enrolled gateway ${holder.name}`),
      ...rekeyed.map(() => `key of gateway ${holder.name}`),
    ];
  }

  /** Gateways take no bundle that is numbered below their own. */
  private async publish(tx: TenantTransaction): Promise<void> {
    await tx.rows('UPDATE serials SET bundle = greatest(bundle, (SELECT highest_bundle FROM recoveries))');
    await this.serials.raise(tx);
  }
}

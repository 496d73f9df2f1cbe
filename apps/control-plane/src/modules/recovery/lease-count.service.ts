import { type Lease, type PollRequest, RESTORED, ToolgateError } from '@toolgate/contracts';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import type { GatewayIdentity } from '../gateways/gateway.service.ts';
import { OPERATOR_KEYS } from './tombstones.ts';

/**
 * Numbers each gateway's leases. A gateway that holds a higher number than the database has given out proves that the
 * database went back. Serials cannot show that: changes made after a restore catch up with them.
 */
@Service()
export class LeaseCountService {
  /** A new lease would replace the only record of what was lost, so none is issued until the old one has been shown. */
  async requireHeard(tenant: TenantContext, { id }: GatewayIdentity, { leaseNumber = 0 }: PollRequest): Promise<void> {
    const { issued, heard } = await tenant.transaction((tx) => this.of(tx, id));
    if (heard && leaseNumber <= issued) return;
    throw new ToolgateError(
      RESTORED,
      "The control plane's database is older than what this gateway holds.",
      'The gateway now shows it that, and keeps serving. An admin then runs "toolgate recovery show".',
    );
  }

  async of(tx: TenantTransaction, gatewayId: string) {
    const [row] = await tx.rows<{ issued: number; heard: boolean; revoked: boolean }>(
      'SELECT issued, heard, revoked FROM gateway_leases WHERE gateway_id = $1',
      [gatewayId],
    );
    return row ?? { issued: 0, heard: true, revoked: false };
  }

  /** The next lease's number, and whom it is for. */
  next(tenant: TenantContext, { id }: GatewayIdentity): Promise<Pick<Lease, 'number' | 'holder'>> {
    return tenant.transaction(async (tx) => {
      const [next] = await tx.rows<Pick<Lease, 'number' | 'holder'>>(
        `INSERT INTO gateway_leases AS leases (gateway_id, issued) VALUES ($1, 1)
         ON CONFLICT (tenant_id, gateway_id) DO UPDATE SET issued = leases.issued + 1
         RETURNING issued AS number, (
           SELECT json_strip_nulls(json_build_object(
             'name', name, 'group', "group", 'publicKey', public_key::json, 'successions', key_successions::json))
           FROM gateways WHERE id = $1) AS holder`,
        [id],
      );
      return next!;
    });
  }

  /** What no gateway enforces, but each keeps in its lease, so that a restore cannot revive it. */
  async withdrawn(tx: TenantTransaction): Promise<Lease['withdrawn']> {
    const [lists] = await tx.rows<Lease['withdrawn']>(
      `SELECT ARRAY(SELECT id FROM keys WHERE user_id IS NOT NULL AND (revoked_at IS NOT NULL OR retires_at IS NOT NULL))
                AS "personalKeys",
              ARRAY(SELECT id::text FROM gateways WHERE revoked_at IS NOT NULL) AS gateways,
              ARRAY(SELECT id FROM users WHERE revoked_before IS NOT NULL AND (status = 'disabled' OR removed_at IS NOT NULL))
                AS users,
              ARRAY(SELECT id FROM users WHERE revoked_before IS NOT NULL AND origin = 'erased') AS erased,
              ARRAY(SELECT json_build_object('kind', kind, 'id', id, 'at', at) FROM superseded) AS superseded,
              ARRAY(SELECT id FROM oauth_grants WHERE secret_hash IS NOT NULL AND revoked_at IS NULL)
                AS "clientSecretsExcept",
              coalesce((SELECT floor(extract(epoch FROM at) * 1000)::float8 FROM tombstones WHERE id = $1), 0)
                AS "operatorKeysBefore"`,
      [OPERATOR_KEYS],
    );
    return lists!;
  }

  /** While a recovery awaits an admin: the highest bundle serial that a gateway can hold. */
  async hold(tx: TenantTransaction): Promise<number | undefined> {
    const [held] = await tx.rows<{ highest: number }>(
      'SELECT greatest(highest_bundle, bundle) AS highest FROM recoveries, serials WHERE accepted_at IS NULL',
    );
    return held?.highest;
  }

  /** A report could pin definitions for a config that is about to change, and a new key would vouch for no lease. */
  async requireNoHold(tenant: TenantContext): Promise<void> {
    if ((await tenant.transaction((tx) => this.hold(tx))) === undefined) return;
    throw new ToolgateError(
      'UNAVAILABLE',
      'The control plane was restored from a backup, and publishes nothing until an admin accepts that.',
      'Run "toolgate recovery show".',
    );
  }
}

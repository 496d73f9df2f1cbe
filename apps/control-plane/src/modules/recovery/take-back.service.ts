import { describeLock, type Lease } from '@toolgate/contracts';
import { Service } from '../../container.ts';
import type { TenantTransaction, Transaction } from '../../database/tenant-context.ts';
import { Runtime } from '../../runtime.ts';
import { LifecycleService } from '../approvals/lifecycle.service.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { ClosureService } from '../budgets/closure.service.ts';
import { ConsentService } from '../consents/consent.service.ts';
import { GatewayService } from '../gateways/gateway.service.ts';
import { KeyService } from '../keys/key.service.ts';
import { LockService } from '../locks/lock.service.ts';
import { GrantService } from '../oauth/grant.service.ts';
import { OperatorService } from '../operators/operator.service.ts';
import { markSuspended } from '../tenants/suspension.ts';
import { AccountService } from '../users/account.service.ts';
import { ReErasureService } from './re-erasure.service.ts';
import { SupersededService } from './superseded.service.ts';
import { hasTombstone, OPERATOR_KEYS, setTombstone, tombstoneOf } from './tombstones.ts';

/** Each may have been used up or ended since the backup, and is easily made again. */
const SHORT_LIVED = [
  'DELETE FROM sessions',
  'DELETE FROM invitations',
  'DELETE FROM enrollment_tokens',
  'DELETE FROM connection_attempts',
  `DELETE FROM oauth_records WHERE kind <> 'Client'`,
  `DELETE FROM step_up_credentials WHERE method = 'recovery_code'`,
];

const idsOf = async (tx: TenantTransaction, sql: string, ...parameters: unknown[]) =>
  (await tx.rows<{ id: string }>(sql, parameters)).map(({ id }) => id);

/** Ends again what an older database has brought back to life. It only ever takes access away. */
@Service()
export class TakeBackService {
  constructor(
    private readonly runtime: Runtime,
    private readonly operators: OperatorService,
    private readonly approvals: LifecycleService,
    private readonly consents: ConsentService,
    private readonly gateways: GatewayService,
    private readonly keys: KeyService,
    private readonly locks: LockService,
    private readonly grants: GrantService,
    private readonly accounts: AccountService,
    private readonly superseded: SupersededService,
    private readonly erasures: ReErasureService,
    private readonly budgets: ClosureService,
    private readonly log: OwnChainService,
  ) {}

  /** That of which nothing tells whether it still held. */
  async voidUncertain(tx: TenantTransaction): Promise<void> {
    const open = await idsOf(
      tx,
      `SELECT id FROM approvals JOIN consents USING (tenant_id, id)
       WHERE NOT revoked AND (status = 'approved' OR extended_until > now())`,
    );
    for (const id of open) await this.consents.withdraw(tx, id, 'system');
    await this.approvals.end(
      tx,
      await idsOf(tx, `SELECT id FROM approvals WHERE status = 'pending'`),
      'pending',
      'expired',
    );
    // A gateway can give back an approval that it took.
    await tx.rows(`UPDATE approvals SET revoked = true WHERE status = 'used' AND expires_at > now()`);
    for (const statement of SHORT_LIVED) await tx.rows(statement);
    await this.budgets.close(tx);
  }

  /** Not deleted again, so that a restore can undo a mistake. */
  async suspendIfDeleted(tx: TenantTransaction): Promise<void> {
    if (!(await hasTombstone(tx, tombstoneOf(tx.tenantId))) || !(await this.suspend(tx))) return;
    this.runtime.log.warn(
      { tenantId: tx.tenantId },
      'A tenant that was deleted after the backup is back, and suspended. Delete it again, or resume it.',
    );
  }

  /** `before` is the time of a rotation that a lease tells of. */
  async endOperatorKeys(tx: Transaction, before = 0): Promise<void> {
    if (before > 0) await setTombstone(tx, OPERATOR_KEYS, new Date(before));
    if (!(await this.operators.endReplacedKeys(tx))) return;
    this.runtime.log.warn(
      'The operator keys of the backup had been replaced, and stay void. "toolgate control-plane operator-key" makes one.',
    );
  }

  /** All that the lease shows to have been locked or revoked. Returns a line for each thing that it changed. */
  async from(tx: TenantTransaction, lease: Lease): Promise<string[]> {
    await this.endOperatorKeys(tx, lease.withdrawn.operatorKeysBefore);
    const locks = lease.locks.filter(({ suspension }) => !suspension);
    const wasSuspended = locks.length < lease.locks.length;
    const steps = {
      'suspension of': async () => (wasSuspended && (await this.suspend(tx)) ? ['the tenant'] : []),
      'lock on': async () => (await this.locks.reinstate(tx, locks)).map(describeLock),
      'revoked key': () => this.revokeKeys(tx, lease),
      'revoked grant': () => this.revokeGrants(tx, lease),
      'disabled user': () => this.disableUsers(tx, lease),
      'replaced password of': () => this.voidPasswords(tx, lease),
      'removed step-up method': () => this.removeStepUpMethods(tx, lease),
      'changed role, by disabling': async () => this.disable(tx, await this.superseded.learn(tx, 'role', lease)),
      'erasure of': () => this.erasures.begin(tx, lease.withdrawn.erased),
      'revoked gateway': () => this.revokeGateways(tx, lease),
    };
    const lines = [];
    for (const [what, step] of Object.entries(steps)) lines.push(...(await step()).map((each) => `${what} ${each}`));
    return lines;
  }

  private async suspend(tx: TenantTransaction): Promise<boolean> {
    if (!(await markSuspended(tx, true))) return false;
    await this.log.record(tx, { event: 'tenant.suspended' });
    return true;
  }

  private async revokeKeys(tx: TenantTransaction, { revokedKeys, withdrawn }: Lease): Promise<string[]> {
    const ending = revokedKeys.filter(({ from }) => from > Date.now());
    const retired = await idsOf(
      tx,
      `UPDATE keys SET retires_at = to_timestamp("from" / 1000) FROM json_to_recordset($1) AS ending (id text, "from" float8)
       WHERE keys.id = ending.id AND retires_at IS NULL RETURNING keys.id`,
      JSON.stringify(ending),
    );
    const ended = [
      ...revokedKeys.filter(({ from }) => from <= Date.now()).map(({ id }) => id),
      ...withdrawn.personalKeys,
    ];
    const revived = await idsOf(tx, 'SELECT id FROM keys WHERE id = ANY($1) AND revoked_at IS NULL', ended);
    for (const id of revived) await this.keys.revoke(tx, id, { force: true });
    return [...retired, ...revived];
  }

  private async revokeGrants(tx: TenantTransaction, { revokedKeys, withdrawn, issuedAt }: Lease): Promise<string[]> {
    const revived = await idsOf(
      tx,
      `SELECT id FROM oauth_grants WHERE revoked_at IS NULL
         AND (id = ANY($1) OR secret_hash IS NOT NULL AND created_at < $3 AND id <> ALL($2))`,
      revokedKeys.map(({ id }) => id),
      withdrawn.clientSecretsExcept,
      new Date(issuedAt),
    );
    for (const id of revived) await this.grants.revoke(tx, id);
    return revived;
  }

  private async disableUsers(tx: TenantTransaction, { revokedUsers, withdrawn }: Lease): Promise<string[]> {
    await tx.rows(
      `UPDATE users SET revoked_before = greatest(revoked_before, to_timestamp(before / 1000))
       FROM json_to_recordset($1) AS voided (id text, before float8) WHERE users.id = voided.id`,
      [JSON.stringify(revokedUsers)],
    );
    return this.disable(tx, withdrawn.users);
  }

  private async disable(tx: TenantTransaction, userIds: string[]): Promise<string[]> {
    const revived = await idsOf(
      tx,
      `SELECT id FROM users WHERE id = ANY($1) AND status <> 'disabled' AND removed_at IS NULL`,
      userIds,
    );
    for (const id of revived) await this.accounts.disable(tx, id);
    return revived;
  }

  /** The new epoch ends a session that the old password has opened since the restore. */
  private async voidPasswords(tx: TenantTransaction, lease: Lease): Promise<string[]> {
    return idsOf(
      tx,
      'UPDATE users SET password_hash = NULL, epoch = epoch + 1 WHERE id = ANY($1) AND password_hash IS NOT NULL RETURNING id',
      await this.superseded.learn(tx, 'password', lease),
    );
  }

  private async removeStepUpMethods(tx: TenantTransaction, lease: Lease): Promise<string[]> {
    const ids = await this.superseded.learn(tx, 'stepUpMethod', lease);
    return idsOf(tx, 'DELETE FROM step_up_credentials WHERE id = ANY($1) RETURNING id', ids);
  }

  private async revokeGateways(tx: TenantTransaction, { withdrawn: { gateways } }: Lease): Promise<string[]> {
    await tx.rows(
      `INSERT INTO gateway_leases (gateway_id, revoked) SELECT unnest($1::uuid[]), true
       ON CONFLICT (tenant_id, gateway_id) DO UPDATE SET revoked = true`,
      [gateways],
    );
    const revived = await idsOf(tx, 'SELECT id FROM gateways WHERE id = ANY($1) AND revoked_at IS NULL', gateways);
    for (const id of revived) await this.gateways.revoke(tx, id);
    return revived;
  }
}

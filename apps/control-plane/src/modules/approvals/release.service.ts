import { type ApprovalSpend, FORMAT, type SpentApproval } from '@toolgate/contracts';
import { coversDemands } from '@toolgate/policy';
import { signedApproval } from '@toolgate/signing';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { notFound } from '../../input.ts';
import { Vault } from '../../vault.ts';
import { ConsentService } from '../consents/consent.service.ts';
import { SigningKeyService } from '../signing-keys/signing-key.service.ts';
import { ApprovalRow, stateOf } from './approval.entity.ts';
import { extendsTo, keysOf, takeTurn } from './binding.ts';
import { LifecycleService } from './lifecycle.service.ts';
import { PanelService } from './panel.service.ts';

/** Takes an approval that is free, or is this call's already, or passes from the round before to one answer of it. */
const SPEND = `
  UPDATE approvals SET status = 'used', spent_by = $3, spent_at = coalesce(spent_at, $5)
  WHERE id = $1 AND call_key = $2 AND NOT revoked
    AND (status = 'approved' AND expires_at > $5 OR status = 'used' AND spent_by IN ($3, $4))
  RETURNING 1`;

/** Spends approvals, and signs the grant for each call that one releases. */
@Service()
export class ReleaseService {
  constructor(
    private readonly vault: Vault,
    private readonly signingKeys: SigningKeyService,
    private readonly panels: PanelService,
    private readonly consents: ConsentService,
    private readonly lifecycle: LifecycleService,
  ) {}

  spend(tenant: TenantContext, gatewayId: string, call: ApprovalSpend): Promise<SpentApproval> {
    const { id, callId, binding } = call;
    return tenant.transaction(async (tx) => {
      await takeTurn(tx, binding);
      const row = await tx.db.findOneBy(ApprovalRow, { id, toolKey: keysOf(this.vault, tx, binding).toolKey });
      if (!row) throw notFound('approval', id);
      const released =
        (await this.stillStands(tx, row)) && (call.extended ? extendsTo(row, call) : await this.take(tx, row, call));
      if (!released) return { grant: null, state: stateOf(await tx.db.findOneByOrFail(ApprovalRow, { id })) };
      const grant = { format: FORMAT, tenantId: tx.tenantId, gatewayId, id, callId, binding } as const;
      return { grant: await signedApproval.sign(grant, await this.signingKeys.privateKey(tx)), state: stateOf(row) };
    });
  }

  giveBack(tenant: TenantContext, id: string, callId: string): Promise<void> {
    return tenant.transaction(async (tx) => {
      const where = { id, spentBy: callId, revoked: false };
      const { affected } = await tx.db.update(ApprovalRow, where, { status: 'approved', spentBy: null, spentAt: null });
      if (affected) await this.lifecycle.announce(tx);
    });
  }

  /** An approval falls with an approver who has since been disabled, locked or demoted. */
  private async stillStands(tx: TenantTransaction, row: ApprovalRow): Promise<boolean> {
    if (!row.extension) return false;
    if ((await this.panels.rosterOf(tx, [row])).panelOf(row).approved) return true;
    await this.consents.withdraw(tx, row.id, 'system');
    return false;
  }

  private async take(tx: TenantTransaction, row: ApprovalRow, call: ApprovalSpend): Promise<boolean> {
    if (!coversDemands(row.demands, call.demands)) return false;
    const { callKey } = keysOf(this.vault, tx, call.binding);
    const taken = await tx.rows(SPEND, [row.id, callKey, call.callId, call.continues, new Date()]);
    if (taken.length === 0) return false;
    // Another request for the same call, under other demands, must not run it a second time.
    await tx.rows(
      `UPDATE approvals SET status = 'superseded', preview = NULL
       WHERE call_key = $1 AND status IN ('pending', 'approved') AND $2`,
      [callKey, row.status === 'approved'],
    );
    await this.lifecycle.announce(tx);
    return true;
  }
}

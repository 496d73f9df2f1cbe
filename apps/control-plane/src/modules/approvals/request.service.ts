import {
  type ApprovalOpening,
  type ApprovalRecall,
  type ApprovalState,
  type OpenedApproval,
  POLL_WAIT_MS,
  type RecalledApproval,
  ToolgateError,
} from '@toolgate/contracts';
import { coversDemands, type Seating } from '@toolgate/policy';
import { Any, In, IsNull, LessThanOrEqual, MoreThan, Not } from 'typeorm';
import { monotonicFactory } from 'ulid';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { Vault } from '../../vault.ts';
import { waitFor } from '../../wake-ups.ts';
import { OwnChainService } from '../audit/own-chain/own-chain.service.ts';
import { ConfigService } from '../config/config.service.ts';
import { OutboxService } from '../outbox/outbox.service.ts';
import { UserService } from '../users/user.service.ts';
import { ApprovalRow, stateOf, statusOf } from './approval.entity.ts';
import { extendsTo, keysOf, takeTurn } from './binding.ts';
import { LifecycleService } from './lifecycle.service.ts';
import { requestNotice } from './notices.ts';
import { PanelService } from './panel.service.ts';

const ulid = monotonicFactory();

const opened = (row: ApprovalRow, { callId }: ApprovalOpening, approvable = true): OpenedApproval => ({
  ...stateOf(row),
  demands: row.demands,
  created: row.openedBy === callId,
  extended: false,
  approvable,
});

/** Requests for approval as gateways see them. */
@Service()
export class RequestService {
  constructor(
    private readonly vault: Vault,
    private readonly configs: ConfigService,
    private readonly users: UserService,
    private readonly panels: PanelService,
    private readonly lifecycle: LifecycleService,
    private readonly outbox: OutboxService,
    private readonly log: OwnChainService,
  ) {}

  open(tenant: TenantContext, call: ApprovalOpening, arrivedAt: Date, publicUrl: string): Promise<OpenedApproval> {
    return tenant.transaction(async (tx) => {
      await takeTurn(tx, call.binding);
      const { callKey, toolKey } = keysOf(this.vault, tx, call.binding);
      const now = new Date();
      const began = new Date(arrivedAt.getTime() - call.ageMs);
      // One statement, so that a request that is being decided is seen before or after, and never missed.
      const rows = await tx.db.findBy(ApprovalRow, [
        { callKey, status: In(['pending', 'approved', 'denied']), expiresAt: MoreThan(now) },
        { callKey, spentAt: MoreThan(began) },
        { callKey, id: call.resumes ?? '' },
        { toolKey, extendedUntil: MoreThan(now) },
      ]);
      const own = rows.filter((row) => row.callKey === callKey);
      const covering = (status: string) =>
        own.find((row) => statusOf(row) === status && coversDemands(row.demands, call.demands));

      const settled =
        own.find((row) => row.id === call.resumes && !['pending', 'approved', 'superseded'].includes(statusOf(row))) ??
        own.find((row) => row.status === 'denied' && row.expiresAt > now) ??
        covering('approved') ??
        own.find(({ spentAt }) => spentAt && spentAt > began);
      if (settled) return opened(settled, call);

      const consent = call.resumes ? undefined : rows.find((row) => extendsTo(row, call));
      if (consent) return { ...opened(consent, call), status: 'approved', extended: true };

      const pending = covering('pending');
      const joined = pending && (await this.join(tx, pending, call));
      if (joined) {
        // The caller may have read more since it first asked.
        const { untrustedReads } = call;
        if (untrustedReads.length > 0) await tx.db.update(ApprovalRow, { id: joined.id }, { untrustedReads });
        return joined;
      }
      const outdated = own.filter((row) => statusOf(row) === 'pending').map(({ id }) => id);
      await this.lifecycle.end(tx, outdated, 'pending', 'superseded');
      return this.create(tx, call, publicUrl);
    });
  }

  /** Resolves as soon as one of them is no longer pending. It holds no connection while it waits. */
  async watch(tenant: TenantContext, ids: string[], ending: AbortSignal[]): Promise<ApprovalState[]> {
    const look = async () => {
      const decided = await tenant.transaction(({ db }) =>
        db.findBy(ApprovalRow, [
          { id: Any(ids), status: Not('pending') },
          { id: Any(ids), expiresAt: LessThanOrEqual(new Date()) },
        ]),
      );
      return decided.length > 0 && decided.map(stateOf);
    };
    return (await waitFor((wake) => this.lifecycle.watch(tenant, wake), look, POLL_WAIT_MS, ending)) ?? [];
  }

  /** Null for another caller's request, as for one that does not exist. */
  async recall(tenant: TenantContext, { id, agentId, userId, clientId }: ApprovalRecall): Promise<RecalledApproval> {
    const where = { id, agentId, userId: userId ?? IsNull(), clientId: clientId ?? IsNull() };
    const row = await tenant.transaction(({ db }) =>
      db.createQueryBuilder(ApprovalRow, 'approval').addSelect('approval.sealed').where(where).getOne(),
    );
    return row && { ...stateOf(row), sealed: row.sealed ?? null };
  }

  /** Undefined if a new request would serve better: a newer config asks less, or someone could now approve one. */
  private async join(tx: TenantTransaction, row: ApprovalRow, call: ApprovalOpening) {
    const asksLess = call.demands.length > 0 && !coversDemands(call.demands, row.demands);
    if (asksLess && call.configVersion > row.configVersion) return undefined;
    // Letting someone in costs them their seat, so a request that waits for such people would wait in vain.
    const outside = await this.users.notLetIn(tx);
    const inside = (seating: Seating) => Object.fromEntries(Object.entries(seating).filter(([id]) => !outside.has(id)));
    if ((await this.panels.rosterOf(tx, [row])).isApprovable(row, inside(row.seating))) return opened(row, call);
    const everyone = await this.panels.roster(tx);
    const [approvable, anew] = [everyone.isApprovable(row), everyone.seatingFor(row)];
    const better = everyone.isApprovable(row, approvable ? inside(anew) : anew);
    return better && call.demands.length > 0 ? undefined : opened(row, call, approvable);
  }

  private async create(tx: TenantTransaction, call: ApprovalOpening, publicUrl: string): Promise<OpenedApproval> {
    const { agentId, userId, clientId, server } = call.binding;
    const { sessionId, toolName, riskLevel, inputSummary, demands, configVersion, sealed } = call;
    const { tenant, approvals } = (await this.configs.current(tx)).config;
    const now = new Date();
    if (demands.length === 0) {
      throw new ToolgateError('NOTHING_TO_APPROVE', 'That request no longer fits the call.', 'Call the tool again.');
    }
    const pending = { status: 'pending', agentId, userId: userId ?? IsNull(), expiresAt: MoreThan(now) } as const;
    if ((await tx.db.countBy(ApprovalRow, pending)) >= approvals.maxOpen) {
      const message = `This caller already has ${approvals.maxOpen} requests for approval pending.`;
      throw new ToolgateError('TOO_MANY_APPROVALS', message, 'Ask the user to have them decided first.');
    }

    const id = `apr_${ulid()}`;
    const row = tx.db.create(ApprovalRow, {
      ...keysOf(this.vault, tx, call.binding),
      tenantId: tx.tenantId,
      id,
      agentId,
      userId,
      clientId,
      sessionId,
      server,
      toolName,
      riskLevel,
      inputSummary,
      demands,
      configVersion,
      sealed,
      votes: [],
      reason: null,
      revoked: false,
      status: 'pending',
      untrustedReads: call.untrustedReads,
      preview: this.vault.encrypt(call.preview, `${tx.tenantId} ${id}`),
      url: `${publicUrl}/approvals/${id}?tenant=${tenant}`,
      openedBy: call.callId,
      createdAt: now,
      expiresAt: new Date(now.getTime() + approvals.expires),
    });
    const roster = await this.panels.roster(tx);
    row.seating = roster.seatingFor(row);
    await tx.db.insert(ApprovalRow, row);
    await this.log.record(tx, {
      event: 'approval.requested',
      approvalId: id,
      userId,
      agentId,
      clientId,
      server,
      toolName,
    });
    await this.outbox.enqueue(tx, requestNotice(row, roster));
    await this.lifecycle.announce(tx);
    return opened(row, call, roster.isApprovable(row));
  }
}

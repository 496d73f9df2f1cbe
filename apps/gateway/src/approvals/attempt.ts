import { type Binding, type Demand, FLOW_RULE, type OpenedApproval, type Refusal } from '@toolgate/contracts';
import { coversDemands } from '@toolgate/policy';
import type { Grant, ResolvedCall } from '../pipeline/call.ts';
import { checkAgain } from '../pipeline/checks.ts';
import type { Refused } from '../pipeline/operation.ts';
import type { Services } from '../pipeline/services.ts';
import { limitRate, returnRate } from '../pipeline/steps/limit-rate.ts';
import { markFlow } from '../pipeline/steps/mark-flow.ts';
import { spendBudgets } from '../pipeline/steps/spend-budgets.ts';
import { askLegacyCaller, askModernCaller, canElicit } from './elicitation.ts';
import { refusalFor, refusalOfError, uncollected } from './refusals.ts';
import { bindingOf, limitAsking, openRequest, unaskable } from './request.ts';

type Verdict = Promise<Refused['refusal'] | undefined>;

const abandoned: Refusal = { code: 'APPROVAL_REQUIRED', text: 'The caller went away, so the call was not run.' };

/** One call's way through its approval: ask, wait, check again, spend. */
class Attempt {
  readonly began: number;
  binding: Binding;
  readonly #key: string;

  constructor(
    private readonly call: ResolvedCall,
    private readonly services: Services,
  ) {
    this.began = call.startedAt;
    this.binding = bindingOf(call);
    this.#key = JSON.stringify(this.binding);
  }

  async run(demands: Demand[]): Verdict {
    const { call, services } = this;
    // What the first round read cannot have shaped its arguments.
    if (call.inherits)
      return this.#release(
        call.inherits,
        [],
        demands.filter(({ rule }) => rule !== FLOW_RULE),
      );
    const ahead = await services.claims.verdictOn(this.#key);
    if (ahead) return ahead;

    const approval = await openRequest(call, this, demands, services);
    if (approval.status === 'pending') {
      const elicits = approval.created && canElicit(call, approval);
      if (elicits && call.viewer.modern) return askModernCaller(call, approval, services);
      if ((approval.created && !elicits) || call.awaits?.declined) return refusalFor(call, approval);
      return this.#wait(approval, elicits);
    }
    return this.#actOn(approval);
  }

  async #wait(approval: OpenedApproval, elicits: boolean): Verdict {
    const { call, services } = this;
    const { wait } = call.viewer.snapshot.policy.config.approvals;
    const left = Math.max(approval.expiresAt - services.lease.now(), 0);
    const waiter = services.waiters.add(call, approval.id, Math.min(wait, left));
    if (elicits) await askLegacyCaller(call, approval, waiter);
    const ending = await waiter.ended;
    if (typeof ending === 'object') return this.#actOn({ ...approval, ...ending });
    const status = services.lease.now() >= approval.expiresAt - 1 ? 'expired' : 'pending';
    return (await checkAgain(call, services)) ?? (ending ? uncollected : refusalFor(call, { ...approval, status }));
  }

  async #actOn(approval: OpenedApproval): Verdict {
    const { call, services } = this;
    if (approval.status !== 'approved') return refusalFor(call, approval);
    const release = () => this.#releaseIfCovered(approval).catch(refusalOfError);
    if (approval.extended) return release();
    return services.claims.inTurn(call, this.#key, release, refusalFor(call, { ...approval, status: 'used' }));
  }

  async #releaseIfCovered({ id, extended, demands: approved }: OpenedApproval): Verdict {
    const { call, services } = this;
    const refusal = this.#abandoned(id) ?? (await checkAgain(call, services));
    if (refusal) return refusal;
    const { demands } = call.judgement!;
    const pastLimit = approved.filter(({ budget }) => budget);
    const samePin = (call.pinned?.digest ?? null) === this.binding.definition;
    if (samePin && coversDemands(approved, demands)) return this.#release({ id, extended }, pastLimit, demands);
    this.binding = bindingOf(call);
    return this.#askAnew([...demands, ...pastLimit]);
  }

  /** The last checks, and then the approval itself. A refusal leaves the rate limit as it was. */
  async #release(grant: Grant, pastLimit: Demand[], demands: Demand[]): Verdict {
    const { call, services } = this;
    const limited = await limitRate(call, services);
    if (limited) return limited;
    const refusal = await this.#chargeAndSpend(grant, pastLimit, demands).catch(refusalOfError);
    if (refusal) returnRate(call, services);
    return refusal;
  }

  async #chargeAndSpend(grant: Grant, pastLimit: Demand[], demands: Demand[]): Verdict {
    const { call, services, binding } = this;
    const budgets = await spendBudgets(call, services, { pastLimit });
    if (budgets.demands.length > 0) return this.#askAnew([...demands, ...pastLimit, ...budgets.demands]);
    const refusal = budgets.refusal ?? this.#abandoned(grant.id) ?? (await markFlow(call, services));
    if (refusal) return refusal;

    // Set first, so that it is given back even if the answer is lost.
    call.grant = grant;
    const { id: callId, continues, viewer } = call;
    const spend = {
      ...grant,
      callId,
      continues: call.inherits && continues,
      binding,
      demands,
      sessionId: viewer.sessionId,
    };
    const obstacle = await services.approvals.spend(spend);
    if (!obstacle) return this.#abandoned(grant.id);
    call.grant = undefined;
    return grant.extended ? this.#askAnew(demands) : refusalFor(call, obstacle);
  }

  /** The approval does not cover the call as things stand now. */
  async #askAnew(demands: Demand[]): Verdict {
    return refusalFor(this.call, await openRequest(this.call, this, demands, this.services));
  }

  #abandoned(approvalId: string): Refusal | undefined {
    const { peer } = this.call.operation;
    return peer.connected && !peer.cancellation.reason ? undefined : { ...abandoned, approvalId };
  }
}

/** Undefined once an approval is spent on the call, and its budgets are charged. `known` are budgets' demands. */
export async function obtainApproval(call: ResolvedCall, services: Services, known?: Demand[]): Verdict {
  // Only a call that runs counts against the rate limit.
  returnRate(call, services);
  const { demands } = call.judgement!;
  const refusal = unaskable(call, known ?? demands) ?? limitAsking(call, services);
  if (refusal) return refusal;
  const attempt = new Attempt(call, services);
  // Nobody is asked about a call that a budget would refuse, and the approver learns of one that it would pass.
  const budgets = known || call.inherits ? undefined : await spendBudgets(call, services, { dryRun: true });
  return budgets?.refusal ?? attempt.run([...demands, ...(known ?? budgets?.demands ?? [])]).catch(refusalOfError);
}

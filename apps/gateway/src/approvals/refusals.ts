import { type ApprovalState, type Demand, FLOW_RULE, type Refusal } from '@toolgate/contracts';
import type { Call } from '../pipeline/call.ts';
import { ownToolNamed, RESUME_TOOL } from '../registry/own-tools.ts';
import { Refused } from '../sync/control-plane-client.ts';

export type Known = ApprovalState & { demands?: Demand[]; approvable?: boolean };

export const uncollected: Refusal = {
  code: 'CONTROL_PLANE_UNAVAILABLE',
  text: "This call needs a person's approval, which cannot be checked at the moment, so it was not run. Try again shortly.",
  retryAfterMs: 2000,
};

export function refusalOfError(error: unknown): Refusal {
  if (!(error instanceof Refused)) return uncollected;
  const text = `${error.message} The call was not run. ${error.remedy}`;
  if (error.code === 'TOO_MANY_APPROVALS') return { code: 'RATE_LIMITED', text };
  return error.code === 'NOTHING_TO_APPROVE' ? { code: 'APPROVAL_REQUIRED', text } : uncollected;
}

function reasonFor({ confirmation, rule, budget }: Demand): string {
  if (rule === undefined) return confirmation;
  if (rule === FLOW_RULE) return `the rule "${rule}", as untrusted data was read: ${confirmation}`;
  return `${budget ? 'going past the budget' : 'the rule'} "${rule}": ${confirmation}`;
}

export const needsApproval = (demands: Demand[]): string =>
  `This call needs a person's approval (${demands.map(reasonFor).join('; ')})`;

function howToGoOn({ viewer, operation }: Call, id: string): string {
  const repeat = 'repeat the call with exactly the same arguments';
  const resumable = operation.method === 'tools/call' && ownToolNamed(viewer, RESUME_TOOL)?.isOfferedTo(viewer);
  return resumable ? `call ${RESUME_TOOL} with {"approvalId":"${id}"}, or ${repeat}` : repeat;
}

function textFor(call: Call, { id, status, url, reason, demands = [], approvable = true }: Known): string {
  const askAgain = 'The call was not run. If the user still wants it, make the original call again for a new approval.';
  switch (status) {
    case 'pending':
      return approvable
        ? `${needsApproval(demands)}, and has not been run. Give the user this link, where it is decided: ${url} Then ${howToGoOn(call, id)}. That waits for the decision, and runs it once if it is approved.`
        : `${needsApproval(demands)}, and nobody can give it: too few people have the accounts and roles that it takes. It has not been run. Tell the user to ask an admin, with this link: ${url}`;
    case 'approved':
      return `This call is approved, but has not been run yet. To run it, ${howToGoOn(call, id)}.`;
    case 'used':
      return 'This approval was already used by an identical call, so this one was not run. Do not call again unless the user wants it done twice.';
    case 'denied':
      return `A person denied this call, so it was not run. ${reason === null ? 'They gave no reason.' : `Their reason: “${reason}”`} Tell the user; repeating it will not help.`;
    case 'revoked':
      return `The approval of this call was revoked. ${askAgain}`;
    default:
      return `This request for approval ${status === 'expired' ? 'has expired' : 'was superseded'}. ${askAgain}`;
  }
}

/** Why this approval does not release the call now. */
export const refusalFor = (call: Call, approval: Known): Refusal => ({
  code: approval.status === 'denied' || approval.status === 'revoked' ? 'APPROVAL_DENIED' : 'APPROVAL_REQUIRED',
  text: textFor(call, approval),
  rule: approval.demands?.find(({ rule }) => rule)?.rule,
  approvalId: approval.id,
  approvalUrl: approval.url,
  approvalStatus: approval.status,
});

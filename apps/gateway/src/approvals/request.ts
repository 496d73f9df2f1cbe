import { hash } from 'node:crypto';
import { type Binding, type Demand, FLOW_RULE, type OpenedApproval, type Refusal } from '@toolgate/contracts';
import { canonicalText } from '../json/canonical.ts';
import { summarise } from '../pipeline/audit/summarise.ts';
import type { Call, ResolvedCall } from '../pipeline/call.ts';
import type { Services } from '../pipeline/services.ts';
import { needsApproval } from './refusals.ts';
import { sealCall } from './sealed-call.ts';

const MAX_NAME_LENGTH = 1024;
const ASKS = { calls: 3000, per: 60_000 };

export const partiesOf = ({ viewer: { caller } }: Call) => ({
  agentId: caller.agent.name,
  userId: caller.user?.id ?? null,
  clientId: caller.client?.id ?? null,
});

export const bindingOf = (call: ResolvedCall): Binding => ({
  ...partiesOf(call),
  method: call.operation.method,
  server: call.target.server,
  name: call.target.name,
  definition: call.pinned?.digest ?? null,
  argumentsDigest: hash('sha256', canonicalText(call.args)),
});

/** Asking does not count against a tool's rate limit, so it has a wide one of its own. */
export function limitAsking({ viewer }: Call, { rateLimiter }: Services): Refusal | undefined {
  const retryAfterMs = rateLimiter.take([{ key: `approvals ${viewer.caller.id}`, ...ASKS }]);
  if (retryAfterMs === 0) return undefined;
  const text = `This caller asks about approvals too often, so the call was not run. Try again in ${Math.ceil(retryAfterMs / 1000)} s.`;
  return { code: 'RATE_LIMITED', text, retryAfterMs };
}

/** Why nobody is asked about this call, if that is so. */
export function unaskable({ operation, viewer, target, args }: ResolvedCall, demands: Demand[]): Refusal | undefined {
  const rule = demands.find((demand) => demand.rule)?.rule;
  if (operation.method === 'completion/complete' || operation.method === 'resources/subscribe')
    return {
      code: 'POLICY_DENIED',
      rule,
      text: `${needsApproval(demands)}, which ${operation.method} cannot ask for.`,
    };
  // An approver must see all of it: what a cut preview left out could be the harmful part.
  const { maxBytes } = viewer.snapshot.policy.config.approvals;
  if (Buffer.byteLength(args.text) <= maxBytes && target.displayName.length <= MAX_NAME_LENGTH) return undefined;
  const text = `${needsApproval(demands)}, and an approver can be shown at most ${maxBytes} bytes of arguments and a URI of ${MAX_NAME_LENGTH} characters. It was not run; send less.`;
  return { code: 'TOO_LARGE', rule, text };
}

/** Finds the request for this call, or opens one. `began` is on the monotonic clock. */
export function openRequest(
  call: ResolvedCall,
  { binding, began }: { binding: Binding; began: number },
  demands: Demand[],
  { approvals, groupKey }: Services,
): Promise<OpenedApproval> {
  const { viewer, target, args } = call;
  const shared = { binding, demands, sessionId: viewer.sessionId, resumes: call.awaits?.id };
  return approvals.open(JSON.stringify(shared), async () => ({
    ...shared,
    sealed: await sealCall(call, groupKey),
    callId: call.id,
    untrustedReads: demands.some(({ rule }) => rule === FLOW_RULE) ? (call.untrustedReads ?? []) : [],
    ageMs: performance.now() - began,
    configVersion: viewer.snapshot.configVersion,
    toolName: target.displayName,
    riskLevel: target.entry.risk,
    inputSummary: summarise(call.exactArgs, undefined, undefined).params,
    preview: args.text,
  }));
}

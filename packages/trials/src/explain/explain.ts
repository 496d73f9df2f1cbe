import type { ItemKind, Principal, RegisteredItem, Risk } from '@toolgate/contracts';
import {
  type Arguments,
  type Caller,
  grantorsOf,
  judgePartly,
  maySee,
  mustConfirm,
  type PartialJudgement,
  type Policy,
  type Target,
} from '@toolgate/policy';
import { type Attempt, decide, openChecksOf, refusedWith, type Verdict } from '../decide.ts';
import { type Named, namedOf, nameOf } from '../registry.ts';
import { listed } from '../wording.ts';
import { confinementOf, noCaller, roleStep } from './caller-steps.ts';
import { riskStep, scopeStep, tenantScopeStep, toolScopeSteps } from './grant-steps.ts';
import { budgetSteps, confirmationSteps, ruleSteps, statementSteps } from './judgement-steps.ts';
import { isMissing, type Live, locksAt, lockStep, quarantineStep, schemaProblem } from './live-steps.ts';
import { type Step, stepsAt } from './step.ts';

export interface Question extends Omit<Attempt, 'args' | 'spent'> {
  principal: Principal;
  /** Left out, the answer says what depends on them. `text` is their JSON, to check against the schema. */
  args?: { value: Arguments; text?: string };
}

export interface CallExplanation extends Omit<Verdict, 'decision'> {
  decision: Step['outcome'];
  summary: string;
  steps: Step[];
}

/** Something that a caller is listed. */
export interface Ability extends Pick<CallExplanation, 'decision' | 'confirmations'> {
  name: string;
  server: string;
  kind: ItemKind;
  risk: Risk;
  /** What stands between the caller and a call, in sentences. */
  conditions: string[];
}

const verdictWords = {
  allow: 'Allowed',
  confirm: 'Allowed once confirmed',
  depends: 'It depends on the arguments',
  deny: 'Refused',
};

function concluded({ code, rules, confirmations }: Verdict, decision: Step['outcome'], steps: Step[]): CallExplanation {
  const deciding = decision === 'allow' ? undefined : steps.find(({ outcome }) => outcome === decision);
  const summary = `${verdictWords[decision]}.${deciding ? ` ${deciding.text}` : ''}`;
  return { decision, code, rules, confirmations, summary, steps };
}

const refusal = (code: Verdict['code'], steps: Step[]) => concluded(refusedWith(code), 'deny', steps);

function argumentStep({ entry }: Target, { objection }: PartialJudgement, question: Question, invalid?: string): Step {
  const step = stepsAt('arguments');
  const limits = listed(
    Object.entries({ ...entry.max, ...entry.maxItems }).map(([name, limit]) => `${name} at most ${limit}`),
  );
  if (invalid) return step('deny', `The arguments break the tool's input schema: ${invalid}.`);
  if (objection?.to === 'max') return step('deny', `The tool's entry sets a max: ${objection.why}.`);
  if (question.args)
    return step('allow', limits ? `They keep to the entry's max: ${limits}.` : 'Nothing is wrong with them.');
  return limits
    ? step('depends', `The tool's entry sets a max: ${limits}.`)
    : step('allow', 'None were given to check.');
}

/** The gateway's order: what is hidden shows no lock, and a lock comes before a quarantine and the arguments. */
function liveRefusal(named: Named, live: Live, [quarantine, lock]: Step[], invalid?: string): Verdict['code'] {
  if (isMissing(named, live)) return 'UNKNOWN_TOOL';
  if (lock!.outcome === 'deny') return 'LOCKED';
  if (quarantine!.outcome === 'deny') return 'TOOL_QUARANTINED';
  return invalid ? 'INVALID_ARGUMENTS' : null;
}

function explainTarget(policy: Policy, caller: Caller, target: Target, named: Named, question: Question, live?: Live) {
  const { entry } = target;
  const contained = live && mustConfirm(locksAt(live, question.now), caller);
  const attempt: Attempt = { ...question, args: question.args?.value, spent: live?.spent, contained };
  const decided = decide(caller, target, attempt);
  // Also for a hidden tool, so that one answer shows all that would have to change.
  const judgement = decided.judgement ?? judgePartly(caller, target, attempt.args, attempt);
  const { objection } = judgement;
  const grantors = grantorsOf(policy.config, caller);
  const invalid = question.args?.text === undefined ? undefined : schemaProblem(named, question.args.text);
  const liveSteps = live ? [quarantineStep(named, target, live), lockStep(caller, target, live, question.now)] : [];
  const steps = [
    roleStep(caller),
    tenantScopeStep(grantors, entry, attempt.args, objection?.to === 'binds' ? objection.why : undefined),
    ...toolScopeSteps(grantors, entry),
    scopeStep(grantors, entry, 'resources'),
    riskStep(grantors, entry),
    ...liveSteps,
    argumentStep(target, judgement, question, invalid),
    ...statementSteps(target, judgement),
    ...ruleSteps(target, judgement),
    ...confirmationSteps(target, judgement),
    ...budgetSteps(caller, target, judgement, attempt),
  ];
  const code = decided.judgement && live && liveRefusal(named, live, liveSteps, invalid);
  if (code) return refusal(code, steps);
  return concluded(decided, openChecksOf(decided).length > 0 ? 'depends' : decided.decision, steps);
}

/** Why a caller can or cannot make a call. Without `live`, the config alone answers. */
export function explainCall(policy: Policy, named: Named, question: Question, live?: Live): CallExplanation {
  const caller = policy.caller(question.principal);
  if (!caller) return refusal('UNAUTHENTICATED', [noCaller(policy, question.principal)]);
  const target = policy.target(named.server, named.kind, named.name);
  if (target) return explainTarget(policy, caller, target, named, question, live);
  const text =
    live && isMissing(named, live)
      ? `The server ${named.server} does not offer ${nameOf(named)}.`
      : `No entry under servers.${named.server}.tools matches ${named.name}, so it is hidden from everyone.`;
  return refusal('UNKNOWN_TOOL', [roleStep(caller), stepsAt('tool_scope')('deny', text)]);
}

/** Gives what the caller can do with an item, or undefined if it is not listed to them. */
export function abilityFor(policy: Policy, question: Question, live: Live) {
  const caller = policy.caller(question.principal);
  return (item: RegisteredItem): Ability | undefined => {
    const { server, kind } = item;
    const classified = caller && item.state !== 'absent' && policy.classify(server, kind, item.name);
    if (!classified || !maySee(caller.grants, classified.entry)) return undefined;
    const target = policy.target(server, kind, item.name)!;
    const { decision, confirmations, steps } = explainTarget(policy, caller, target, namedOf(item), question, live);
    const conditions = steps.filter(({ outcome }) => outcome !== 'allow').map(({ text }) => text);
    return { name: target.displayName, server, kind, risk: target.entry.risk, decision, confirmations, conditions };
  };
}

export const explainLostAccess = (user: string): CallExplanation =>
  refusal('UNAUTHENTICATED', [stepsAt('role')('deny', `${user} is disabled, so no agent acts for them.`)]);

/** Whether the agent can act for this person at all. */
export function explainCaller(policy: Policy, { principal }: Question): CallExplanation {
  const caller = policy.caller(principal);
  if (!caller) return refusal('UNAUTHENTICATED', [noCaller(policy, principal)]);
  const role = roleStep(caller);
  const confinement = confinementOf(grantorsOf(policy.config, caller));
  const steps = [role, ...(confinement ? [stepsAt('tenant_scope')('allow', confinement)] : [])];
  return { decision: 'allow', code: null, rules: [], confirmations: [], summary: role.text, steps };
}

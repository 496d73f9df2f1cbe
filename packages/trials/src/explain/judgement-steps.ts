import { FLOW_RULE } from '@toolgate/contracts';
import { type Caller, confirmationOf, type PartialJudgement, type Target } from '@toolgate/policy';
import { type Attempt, forbids, overspends, spentOn } from '../decide.ts';
import { durationOf, listed } from '../wording.ts';
import { type Step, stepsAt } from './step.ts';

const isOpen = ({ open }: PartialJudgement, kind: string, name: string): boolean =>
  open.some((check) => check.kind === kind && check.name === name);

export function statementSteps({ entry: { sql: guard } }: Target, judgement: PartialJudgement): Step[] {
  if (!guard) return [];
  const step = stepsAt('arguments');
  const { objection, sql } = judgement;
  if (objection?.to === 'sql') return [step('deny', `The tool has a statement guard: ${objection.why}.`)];
  if (!sql) return [step('depends', `${guard.argument} must be one SELECT over tables whose scopes the caller has.`)];
  const tables = listed(sql.tables.map((table) => `${table.listed} (${table.scope})`));
  return [step('allow', `The statement passes the guard. It reads ${tables || 'no table'}.`)];
}

export function ruleSteps({ rules }: Target, judgement: PartialJudgement): Step[] {
  const step = stepsAt('rules');
  if (rules.length === 0) return [step('allow', 'No rule names this tool.')];
  return rules.map(({ name, when, then, mode }) => {
    const rule = `The rule "${name}" (${when})`;
    const effect = forbids(then) ? 'denies the call' : `demands ${then}`;
    const observing = mode === 'observe';
    const enforced = (outcome: Step['outcome'], text: string) =>
      observing ? step('allow', `${text} It only observes, so nothing is stopped.`) : step(outcome, text);
    if (isOpen(judgement, 'rule', name)) return enforced('depends', `${rule} ${effect} if it holds.`);
    if (judgement.held.includes(name))
      return enforced(forbids(then) ? 'deny' : 'confirm', `${rule} holds, and ${effect}.`);
    const failure = judgement.failed.find((each) => each.name === name && each.kind === 'rule');
    if (failure) return enforced('deny', `${rule} cannot judge the call, and so denies it: ${failure.why}.`);
    return step('allow', `${rule} does not hold.`);
  });
}

export function confirmationSteps({ entry, labels }: Target, { demands }: PartialJudgement): Step[] {
  const step = stepsAt('confirmation');
  if (confirmationOf(entry) === 'not_allowed_for_ai') return [step('deny', 'The tool is not_allowed_for_ai.')];
  const asked = demands.map(({ confirmation, rule, approvers }) => {
    const from = approvers ? `, from ${listed(approvers)}` : '';
    const asker =
      rule === FLOW_RULE ? 'After untrusted data, this outbound tool' : rule ? `The rule "${rule}"` : 'The tool';
    return step('confirm', `${asker} needs ${confirmation}${from}.`);
  });
  const unless = labels.includes('outbound') ? ', unless the caller has read untrusted data in the last hour' : '';
  return asked.length > 0 ? asked : [step('allow', `Nobody has to agree${unless}.`)];
}

export function budgetSteps(
  caller: Caller,
  { budgets }: Target,
  judgement: PartialJudgement,
  attempt: Attempt,
): Step[] {
  const step = stepsAt('budgets');
  if (budgets.length === 0) return [step('allow', 'No budget names this tool.')];
  return budgets.map((budget) => {
    const { name, max, per, sum, then } = budget;
    const subject = `The budget "${name}" of ${max} in ${durationOf(per)}`;
    const failure = judgement.failed.find((each) => each.name === name && each.kind === 'budget');
    if (failure) return step('deny', `${subject} cannot count the call, and so denies it: ${failure.why}.`);
    const charge = judgement.charges.find((each) => each.budget.name === name)!;
    const left = `${subject} has ${Math.max(0, max - spentOn(charge, caller, attempt))} left`;
    if (isOpen(judgement, 'budget', name)) return step('depends', `${left}, and the call takes ${sum}.`);
    if (!overspends(charge, caller, attempt)) return step('allow', `${left}, and the call takes ${charge.amount}.`);
    return forbids(then)
      ? step('deny', `${left}, too little for ${charge.amount}.`)
      : step('confirm', `${left}, so taking ${charge.amount} needs ${then}.`);
  });
}

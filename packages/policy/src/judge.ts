import { type BudgetConfig, CONTAINMENT_RULE, type Demand, FLOW_RULE, type Refusal } from '@toolgate/contracts';
import type { Reading } from '@toolgate/sql-guard';
import { checkAmounts } from './amounts.ts';
import { AmbiguousArgument, ArgumentMap, type Arguments } from './arguments.ts';
import type { Caller } from './caller.ts';
import { confirmationOf } from './classification.ts';
import type { Variables } from './rules/expression.ts';
import { variablesOf } from './rules/variables.ts';
import { checkStatement } from './statements.ts';
import type { Budget, Rule, Target } from './target.ts';
import { checkTenantScope } from './tenant-scope.ts';

export interface Circumstances {
  now: number;
  /** The caller has lately read from a tool labelled `untrusted`. */
  readUntrusted: boolean;
  /** After an alert, each of the caller's calls needs confirmation. */
  contained?: boolean;
}

/** What a call would take from a budget. */
export interface Charge {
  budget: BudgetConfig;
  amount: number;
}

/** A rule or budget that could not judge the call. */
interface Failure {
  kind: 'rule' | 'budget';
  name: string;
  why: string;
}

export interface Judgement {
  refusal?: Refusal;
  /** All of them must be met before the call runs. */
  demands: Demand[];
  charges: Charge[];
  /** Rules in `observe` mode that would have acted. */
  observed: string[];
  /** Rules whose condition was true, in either mode. */
  held: string[];
  failed: Failure[];
  /** What the tool's entry finds wrong with the arguments. */
  objection?: { to: 'binds' | 'max' | 'sql'; why: string };
  /** What the statement guard made of the call's SQL. */
  sql?: Reading;
}

function failureOf(kind: Failure['kind'], name: string, value: unknown): Failure {
  const expected = kind === 'rule' ? 'true or false' : 'an amount of 0 or more';
  return { kind, name, why: value instanceof Error ? value.message.slice(0, 200) : `it did not give ${expected}` };
}

function unjudged({ kind, name, why }: Failure): Refusal {
  const text = `The call was not run, because the ${kind} "${name}" could not judge it: ${why}. Check the arguments.`;
  return { code: 'POLICY_DENIED', rule: name, text };
}

function checkEntry({ grants }: Caller, { entry }: Target, args: ArgumentMap): Pick<Judgement, 'objection' | 'sql'> {
  let sql: Reading | undefined;
  for (const to of ['binds', 'max', 'sql'] as const) {
    try {
      if (to === 'sql') sql = entry.sql && checkStatement(grants, entry.sql, args);
      const why =
        to === 'binds'
          ? checkTenantScope(grants, entry, args)
          : to === 'max'
            ? checkAmounts(entry, args)
            : sql?.refusal;
      if (why) return { objection: { to, why }, sql };
    } catch (error) {
      if (!(error instanceof AmbiguousArgument)) throw error;
      return { objection: { to, why: error.message } };
    }
  }
  return { sql };
}

function applyRule(
  { name, holds, then, mode, approvers, extend }: Rule,
  variables: Variables,
  judgement: Judgement,
): void {
  const value = holds(variables);
  if (value === false) return;
  const failure = value === true ? undefined : failureOf('rule', name, value);
  if (failure) judgement.failed.push(failure);
  else judgement.held.push(name);
  if (mode === 'observe') judgement.observed.push(name);
  else if (failure) judgement.refusal ??= unjudged(failure);
  else if (then === 'deny' || then === 'not_allowed_for_ai') {
    const text = `The rule "${name}" forbids this call, so it was not run. Tell the user; repeating it will not help.`;
    judgement.refusal ??= { code: 'POLICY_DENIED', rule: name, text };
  } else judgement.demands.push({ confirmation: then, rule: name, approvers, extend });
}

function applyBudget(budget: Budget, variables: Variables, judgement: Judgement): void {
  const value = budget.amount(variables);
  const amount = typeof value === 'bigint' ? Number(value) : value;
  // A negative amount would refill the budget.
  if (typeof amount === 'number' && amount >= 0 && amount < Infinity) judgement.charges.push({ budget, amount });
  else {
    const failure = failureOf('budget', budget.name, value);
    judgement.failed.push(failure);
    judgement.refusal ??= unjudged(failure);
  }
}

/** Whether a caller who may see the target may call it with these arguments. */
export function judge(caller: Caller, target: Target, given: Arguments, circumstances: Circumstances): Judgement {
  const { entry, labels, rules, budgets } = target;
  const args = new ArgumentMap(given);
  const { objection, sql } = checkEntry(caller, target, args);
  const refusal: Refusal | undefined = objection && {
    code: 'POLICY_DENIED',
    text: `The call was not run: ${objection.why}. Change the arguments, or tell the user.`,
  };
  const judgement: Judgement = {
    refusal,
    objection,
    sql,
    demands: [],
    charges: [],
    observed: [],
    held: [],
    failed: [],
  };

  const { approvers, extend } = entry;
  const confirmation = confirmationOf(entry);
  if (confirmation !== 'no_confirmation_required') judgement.demands.push({ confirmation, approvers, extend });
  if (entry.risk === 'critical' && confirmation === 'admin_approval_required') {
    judgement.demands.push({ confirmation: 'step_up_auth_required', extend });
  }
  if (circumstances.readUntrusted && labels.includes('outbound')) {
    judgement.demands.push({ confirmation: 'confirmation_required', rule: FLOW_RULE, approvers });
  }
  if (circumstances.contained) {
    judgement.demands.push({ confirmation: 'confirmation_required', rule: CONTAINMENT_RULE, approvers });
  }

  const variables = variablesOf(caller, target, args, circumstances.now);
  for (const rule of rules) applyRule(rule, variables, judgement);
  for (const budget of budgets) applyBudget(budget, variables, judgement);
  return judgement;
}

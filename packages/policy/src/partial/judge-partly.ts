import type { Entry } from '@toolgate/contracts';
import type { Arguments } from '../arguments.ts';
import type { Caller } from '../caller.ts';
import { type Circumstances, judge, type Judgement } from '../judge.ts';
import type { Expression } from '../rules/expression.ts';
import { referencesOf } from '../rules/references.ts';
import type { Budget, Rule, Target } from '../target.ts';
import { heldScopes } from '../visibility.ts';
import { evaluatePartly } from './evaluate-partly.ts';
import { listOfLength, PartialArguments, Withheld } from './withheld.ts';

/** A check that needs a value which is not known. */
export interface OpenCheck {
  kind: 'rule' | 'budget' | 'max' | 'binds' | 'sql';
  /** Of the rule, the budget or the argument. */
  name: string;
  /** Equal for checks that must come out alike on one call. */
  question: string;
  /** For a rule: what follows if it holds. */
  effect?: Rule['then'] | 'observe';
  /** For `max`. */
  limit?: number;
}

/** Settles a check from other evidence: a rule's or budget's value, or `false` for an argument that raises no objection. */
export type Recall = (check: OpenCheck) => unknown;

export interface PartialJudgement extends Judgement {
  /** They are taken to have passed. */
  open: OpenCheck[];
}

/** `judge` for arguments of which some are `Withheld`, or (if undefined) not even the names are known. */
export function judgePartly(
  caller: Caller,
  target: Target,
  args: Arguments | undefined,
  circumstances: Circumstances,
  recall?: Recall,
): PartialJudgement {
  const withheld = new Map(Object.entries(args ?? {}).filter(([, value]) => value instanceof Withheld)) as Map<
    string,
    Withheld
  >;
  const open: OpenCheck[] = [];
  if (args && withheld.size === 0) return { open, ...judge(caller, target, args, circumstances) };

  const settle = (check: OpenCheck, passed: unknown): unknown => recall?.(check) ?? (open.push(check), passed);
  const partial = args && new PartialArguments(args);

  const guarded =
    (
      source: string,
      exact: Expression,
      { kind, name, effect }: Omit<OpenCheck, 'question'>,
      passed: unknown,
    ): Expression =>
    (variables) => {
      const { argumentNames: names } = referencesOf(source);
      if (!names.some((each) => !args || each === undefined || withheld.has(each))) return exact(variables);
      // An expression that takes `args` as a whole could reach a withheld value unguarded.
      const { question, value } = evaluatePartly(source, variables, names.includes(undefined) ? undefined : partial);
      return value ?? settle({ kind, name, effect, question }, passed);
    };

  // A replay comes here for every call, and V8 is slow at a spread that is then changed.
  const rules = target.rules.map((rule): Rule => {
    const effect = rule.mode === 'observe' ? 'observe' : rule.then;
    const holds = guarded(rule.when, rule.holds, { kind: 'rule', name: rule.name, effect }, false);
    return Object.assign({}, rule, { holds });
  });
  const budgets = target.budgets.map((budget): Budget => ({
    ...budget,
    amount: guarded(budget.sum, budget.amount, { kind: 'budget', name: budget.name }, 0),
  }));

  const { within } = caller.grants;
  const unknown = (name: string, ...types: string[]) => !args || types.includes(withheld.get(name)?.type ?? '');
  const binds = Object.entries(target.entry.binds ?? {}).filter(([kind, name]) => {
    if (within.length === 0 || !unknown(name, 'string', 'number', 'array')) return true;
    return settle({ kind: 'binds', name, question: JSON.stringify([name, kind, within]) }, false);
  });
  // A withheld list still has a known length.
  const answerable = (limits: Record<string, number> = {}, ...hiddenAs: string[]) =>
    Object.fromEntries(
      Object.entries(limits).filter(
        ([name, limit]) =>
          !unknown(name, ...hiddenAs) || settle({ kind: 'max', name, limit, question: `${name} ${limit}` }, false),
      ),
    );
  const [max, maxItems] = [answerable(target.entry.max, 'number'), answerable(target.entry.maxItems)];
  let { sql } = target.entry;
  if (sql && unknown(sql.argument, 'string')) {
    const question = JSON.stringify([sql, heldScopes(caller.grants, { ...target.entry, anyScopes: undefined })]);
    if (!settle({ kind: 'sql', name: sql.argument, question }, false)) sql = undefined;
  }
  const entry: Entry = Object.assign({}, target.entry, { binds: Object.fromEntries(binds), max, maxItems, sql });

  const lists = [...withheld].flatMap(([name, { items }]) =>
    items === undefined ? [] : [[name, listOfLength(items)]],
  );
  const given = { ...args, ...Object.fromEntries(lists) } as Arguments;
  return { open, ...judge(caller, { ...target, entry, rules, budgets }, given, circumstances) };
}

import type { Config, ConfigProblem, RegisteredItem } from '@toolgate/contracts';
import { ArgumentMap, type Arguments } from '../arguments.ts';
import { entryFor } from '../classification.ts';
import { compileExpression, type Expression, type Variables } from '../rules/expression.ts';
import { referencesOf } from '../rules/references.ts';
import { couldNameToolOf, ToolIndex } from '../tool-index.ts';
import { expressionOf, type Guard } from './check-expression.ts';
import { sampleOf, unknownField } from './schema-shape.ts';

type Finding = Omit<ConfigProblem, 'path'>;

type Verdict = { error?: Finding; warning?: Finding };
type Test = (tool: Tool) => Finding | undefined;

interface Tool {
  name: string;
  schema(): unknown;
}

/** What each guard came to, and with which tools. An edit keeps the other guards, which then need no second look. */
const verdicts = new WeakMap<Guard, Verdict & { named: RegisteredItem[][] }>();

function toolOf({ server, name, pin }: RegisteredItem): Tool {
  let schema: unknown;
  return {
    name: `${server}__${name}`,
    schema: () => (schema ??= (JSON.parse(pin!.definition) as Arguments).inputSchema),
  };
}

function missing(path: string[], tool: Tool): Finding | undefined {
  const { field, known = [] } = unknownField(tool.schema(), path) ?? {};
  if (field === undefined) return undefined;
  const remedy = `Use one of its arguments (${known.slice(0, 20).join(', ') || 'it has none'}), or name other tools.`;
  return { message: `${tool.name} has no argument "${path.join('.')}".`, remedy };
}

/** Tries the expression on arguments of the types that the schema declares. */
function mistyped(evaluate: Expression, tool: Tool): Finding | undefined {
  const value = evaluate({
    args: new ArgumentMap((sampleOf(tool.schema()) ?? {}) as Arguments) as unknown as Variables[string],
  });
  if (!(value instanceof Error) || !/no matching overload|cannot compare/.test(value.message)) return undefined;
  const remedy =
    'Compare like with like. JSON numbers are doubles, so write args.amount + 1.0; convert text with double(…).';
  return { message: `This does not fit the argument types of ${tool.name}: ${value.message}.`, remedy };
}

function* firstTool(tools: Tool[], fits: (tool: Tool) => unknown): Generator<void, Tool | undefined> {
  for (const tool of tools) {
    if (fits(tool)) return tool;
    yield;
  }
  return undefined;
}

/** An error if no tool can satisfy it. Otherwise a warning, if it would fail unguarded on some. */
function* checkSource(source: string, tools: Tool[]): Generator<void, Verdict> {
  if (tools.length === 0) return {};
  const paths = referencesOf(source).paths.flatMap(([variable, ...path]) =>
    variable === 'args' && path.length > 0 ? [path] : [],
  );
  if (paths.length === 0) return {};
  const evaluate = compileExpression(source);
  const tests: Test[] = [
    ...paths.map((path) => (tool: Tool) => missing(path, tool)),
    (tool) => mistyped(evaluate, tool),
  ];
  for (const test of tests) {
    if (!(yield* firstTool(tools, (tool) => !test(tool)))) return { error: test(tools[0]!) };
  }
  if (tools.length === 1 || /\bhas\(|\bin args\b|\btool\./.test(source)) return {};
  for (const test of tests) {
    const tool = yield* firstTool(tools, test);
    if (!tool) continue;
    const message = `${test(tool)?.message} Its calls will be denied.`;
    return { warning: { message, remedy: 'Guard it with has(…), or name fewer tools.' } };
  }
  return {};
}

const areSame = (a: RegisteredItem[][], b: RegisteredItem[][]) =>
  a.every((items, at) => items.length === b[at]!.length && items.every((item, place) => item === b[at]![place]));

function* checkEntries(config: Config, items: RegisteredItem[]): Iterable<ConfigProblem> {
  for (const item of items) {
    const found = entryFor(config.servers[item.server]!, 'tool', item.name);
    if (found?.pattern !== item.name) continue;
    const { binds = {}, show = [], max = {}, maxItems = {}, sql } = found.entry;
    for (const [key, names] of Object.entries({
      binds: Object.values(binds),
      show,
      max: Object.keys(max),
      maxItems: Object.keys(maxItems),
      sql: sql ? [sql.argument] : [],
    })) {
      const finding = names.map((name) => missing([name], toolOf(item))).find(Boolean);
      if (finding) yield { path: ['servers', item.server, 'tools', item.name, key], ...finding };
    }
  }
}

/**
 * Holds rules, budgets and entries against the pinned schemas of their tools. What `previous` had already is only
 * warned of, so that a server's update cannot block an unrelated change. Works in short steps, as every rule may name
 * every tool.
 */
export function* checkArguments(
  config: Config,
  registered: RegisteredItem[],
  previous?: Config,
): Generator<void, { errors: ConfigProblem[]; warnings: ConfigProblem[] }> {
  const items = registered.filter(
    ({ kind, pin, state, server }) =>
      kind === 'tool' && pin && state !== 'absent' && Object.hasOwn(config.servers, server),
  );
  const tools = new Map(items.map((item) => [item, toolOf(item)]));
  const index = new ToolIndex(items);
  const errors: ConfigProblem[] = [];
  const warnings = [...checkEntries(config, items)];
  // A server that has not reported may yet bring the tool that a wide pattern is meant for.
  const mayComeYet = couldNameToolOf(Object.keys(config.servers).filter((server) => !index.hasServer(server)));
  for (const section of ['rules', 'budgets'] as const) {
    const before = new Map<string, Guard>(previous?.[section].map((guard) => [guard.name, guard]));
    for (const [position, guard] of config[section].entries()) {
      const [key, source] = expressionOf(guard);
      const old = before.get(guard.name);
      const isKept = old === guard || JSON.stringify(old) === JSON.stringify(guard);
      const named = guard.tools.map((pattern) => index.matching(pattern));
      const known = isKept ? verdicts.get(old!) : undefined;
      const verdict =
        known && areSame(known.named, named)
          ? known
          : {
              named,
              ...(yield* checkSource(
                source,
                named.flat().map((item) => tools.get(item)!),
              )),
            };
      verdicts.set(guard, verdict);
      const { error, warning = error } = verdict;
      const certain = error && !isKept && !guard.tools.some(mayComeYet);
      if (warning) (certain ? errors : warnings).push({ path: [section, position, key], ...warning });
      yield;
    }
  }
  return { errors, warnings };
}

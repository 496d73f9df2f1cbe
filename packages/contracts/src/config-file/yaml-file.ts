import { LineCounter } from 'yaml';
import type { z } from 'zod';
import type { ConfigProblem } from '../config/config.ts';
import { explain } from './explain.ts';
import type { Format } from './format.ts';
import type { Mistake } from './mistake.ts';
import type { Outline } from './outline.ts';
import { parseSyntax } from './syntax.ts';
import { MAX_CONFIG_BYTES, Values } from './values.ts';

export interface YamlFile<Schema extends z.ZodType> {
  ok: true;
  /** As it was written. */
  document: z.input<Schema>;
  value: z.output<Schema>;
  /** Adds the line and column of the problem's path. */
  locate: (problem: ConfigProblem) => ConfigProblem;
  outline: () => Outline;
}

export interface Refused {
  ok: false;
  problems: ConfigProblem[];
}

export const MAX_PROBLEMS = 100;

/** Of problems with positions. Each is reported once, also where an anchor repeats it or it breaks two checks. */
export function inReadingOrder(problems: ConfigProblem[]): ConfigProblem[] {
  const distinct = new Map(problems.toReversed().map((each) => [`${each.line}:${each.column} ${each.message}`, each]));
  const inOrder = [...distinct.values()].reverse().sort((a, b) => a.line! - b.line! || a.column! - b.column!);
  return inOrder.slice(0, MAX_PROBLEMS);
}

const refuseWhole = (message: string, remedy: string): Refused => ({
  ok: false,
  problems: [{ path: [], message, remedy, line: 1, column: 1 }],
});

/** `check` finds the mistakes that the schema cannot see. */
export function readYamlFile<Schema extends z.ZodType>(
  format: Format<Schema>,
  text: string,
  check?: (value: z.output<Schema>) => ConfigProblem[],
): YamlFile<Schema> | Refused {
  if (Buffer.byteLength(text) > MAX_CONFIG_BYTES) {
    return refuseWhole(`The file is larger than ${MAX_CONFIG_BYTES / 2 ** 20} MiB.`, format.remedies.large);
  }
  if (text.includes('\0')) return refuseWhole('The file is not UTF-8 text.', 'Save it as UTF-8.');

  const lines = new LineCounter();
  const positioned = ({ offset, ...problem }: Mistake): ConfigProblem => {
    const { line, col } = lines.linePos(offset);
    return { ...problem, line, column: col };
  };
  const refuse = (mistakes: Mistake[]): Refused => ({ ok: false, problems: inReadingOrder(mistakes.map(positioned)) });

  const syntax = parseSyntax(text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n'), lines, format.remedies);
  if ('offset' in syntax) return refuse([syntax]);
  const values = new Values(syntax, format);
  if (values.mistakes.length > 0) return refuse(values.mistakes);

  const parsed = format.schema.safeParse(values.root, { error: () => '' });
  if (!parsed.success) {
    return refuse(parsed.error.issues.slice(0, MAX_PROBLEMS).flatMap((issue) => explain(issue, values)));
  }

  const place = (problem: ConfigProblem) => ({ ...problem, offset: values.find(problem.path).place.value });
  const problems = check?.(parsed.data) ?? [];
  if (problems.length > 0) return refuse(problems.map(place));
  return {
    ok: true,
    document: values.root as z.input<Schema>,
    value: parsed.data,
    locate: (problem) => positioned(place(problem)),
    outline: () => ({ root: values.branchOf(), lineStarts: lines.lineStarts }),
  };
}

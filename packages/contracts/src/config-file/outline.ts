import { LineCounter } from 'yaml';
import type { ConfigProblem } from '../config/config.ts';

/** The offset of a value, and of each of its members. */
export type Branch = [offset: number, members?: Record<string, Branch>];

/** Where everything stands in a file. Unlike the file's `locate`, it can be sent to another thread. */
export interface Outline {
  root: Branch;
  lineStarts: number[];
}

export function locateIn({ root, lineStarts }: Outline, problem: ConfigProblem): ConfigProblem {
  let [offset, members] = root;
  for (const key of problem.path) {
    if (!members || !Object.hasOwn(members, key)) break;
    [offset, members] = members[key]!;
  }
  const { line, col } = Object.assign(new LineCounter(), { lineStarts }).linePos(offset);
  return { ...problem, line, column: col };
}

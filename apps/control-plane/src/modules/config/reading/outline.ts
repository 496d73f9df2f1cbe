import type { ConfigProblem } from '@toolgate/contracts';
import type { ConfigFile } from '@toolgate/contracts/config-file';

/** Where a value and its members stand in a file. Unlike the file's `locate`, it can be sent to another thread. */
export type Outline = [line: number, column: number, members: Record<string, Outline>];

export function outlineOf(file: ConfigFile, value: unknown = file.document, path: string[] = []): Outline {
  const { line, column } = file.locate({ path, message: '', remedy: '' });
  const members = typeof value === 'object' ? Object.entries(value ?? {}) : [];
  return [
    line!,
    column!,
    Object.fromEntries(members.map(([key, each]) => [key, outlineOf(file, each, [...path, key])])),
  ];
}

export function locateIn(outline: Outline, problem: ConfigProblem): ConfigProblem {
  for (const key of problem.path) {
    if (!Object.hasOwn(outline[2], key)) break;
    outline = outline[2][key]!;
  }
  return { ...problem, line: outline[0], column: outline[1] };
}

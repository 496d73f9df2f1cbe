import type { Entry } from '@toolgate/contracts';
import { type ArgumentMap, type Arguments, exactNumber, WrittenNumber } from './arguments.ts';
import type { Grants } from './caller.ts';
import { allGrant } from './visibility.ts';

/** Ids compare as exact text: `123` and `"123"` are one id, `123.0` is another. */
function idText(value: unknown): string | undefined {
  if (value instanceof WrittenNumber) return value.text;
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

export const reaches = (grants: Grants, kind: string, id: string): boolean => allGrant(grants.within, `${kind}:${id}`);

/** The objects that a call names, such as `project:123`. A bound argument holds one id or a list of them. */
export const boundObjects = ({ binds = {} }: Entry, args: Arguments): string[] =>
  Object.entries(binds).flatMap(([kind, argument]) =>
    [args[argument]].flat().flatMap((value) => {
      const id = idText(value);
      return id === undefined ? [] : `${kind}:${id}`;
    }),
  );

function checkBinding(grants: Grants, kind: string, argument: string, args: ArgumentMap): string | undefined {
  const values = [args.read(argument)].flat();
  if (values.length === 0) return `${argument} must name a ${kind}`;
  for (const value of values) {
    if (value instanceof WrittenNumber) exactNumber(value);
    const id = idText(value);
    if (!id) return `${argument} must name a ${kind}`;
    if (!reaches(grants, kind, id)) return `${argument} names a ${kind} that this caller has no access to`;
  }
  return undefined;
}

/** Says why the bound ids are out of reach, if they are. Throws `AmbiguousArgument`. */
export function checkTenantScope(grants: Grants, { binds = {} }: Entry, args: ArgumentMap): string | undefined {
  if (grants.within.length === 0) return undefined;
  const problems = Object.entries(binds).map(([kind, argument]) => checkBinding(grants, kind, argument, args));
  return problems.find((problem) => problem !== undefined);
}

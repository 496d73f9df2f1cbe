import type { CelInput } from '@bufbuild/cel';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import type { ArgumentMap } from '../arguments.ts';
import type { Caller } from '../caller.ts';
import type { Target } from '../target.ts';
import type { Variables } from './expression.ts';

/** What a rule can read besides `args` and `now`. */
export const fieldsOf = {
  user: ['id', 'name', 'email', 'role', 'groups'],
  agent: ['id', 'name', 'role', 'scopes'],
  client: ['id', 'name', 'trust'],
  tool: ['name', 'server', 'risk', 'scopes', 'labels'],
} as const;

/** Runs for each rule that reads a variable, so it spares the arrays that `Object.entries` would make. */
function record<Name extends keyof typeof fieldsOf>(fields: Record<(typeof fieldsOf)[Name][number], CelInput>) {
  const map = new Map<string, CelInput>();
  for (const field in fields) map.set(field, fields[field as keyof typeof fields]);
  return map;
}

/** Each variable is built only when a rule reads it. */
class CallVariables {
  constructor(
    private readonly caller: Caller,
    private readonly target: Target,
    readonly args: ArgumentMap,
    private readonly millis: number,
  ) {}

  get user() {
    if (!this.caller.user) return null;
    const { id, name, email, role, groups, unverified } = this.caller.user;
    const user = record<'user'>({ id, name, email, role, groups });
    // They may have chosen these themselves, so a rule that reads one fails.
    if (unverified) for (const field of ['name', 'email']) user.delete(field);
    return user;
  }

  get agent() {
    const { name, role, scopes } = this.caller.agent;
    return record<'agent'>({ id: name, name, role, scopes });
  }

  get client() {
    if (!this.caller.client) return null;
    const { id, name, trust } = this.caller.client;
    return record<'client'>({ id, name, trust });
  }

  get tool() {
    const { displayName, server, entry, labels } = this.target;
    return record<'tool'>({ name: displayName, server, risk: entry.risk, scopes: entry.scopes ?? [], labels });
  }

  get now() {
    return timestampFromMs(Math.round(this.millis));
  }
}

export const variablesOf = (caller: Caller, target: Target, args: ArgumentMap, now: number): Variables =>
  new CallVariables(caller, target, args, now) as unknown as Variables;

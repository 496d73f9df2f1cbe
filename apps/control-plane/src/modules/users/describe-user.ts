import type { Config, PersonFacts } from '@toolgate/contracts';
import { personOf } from '@toolgate/policy';
import { Any, ArrayOverlap, type FindOptionsWhere, Raw } from 'typeorm';
import { monotonicFactory } from 'ulid';
import type { UserRow } from './user.entity.ts';
import type { User } from './user.types.ts';

const ulid = monotonicFactory();
export const newUserId = () => `usr_${ulid()}`;

export const hasAccess = ({ status, removedAt }: Pick<User, 'status' | 'removedAt'>) =>
  status === 'active' && !removedAt;

export const factsOf = ({ id, email, emailVerified, groups, role, within }: UserRow): PersonFacts => ({
  id,
  email,
  ...(!emailVerified && { unverified: true }),
  ...(groups.length > 0 && { groups }),
  ...(role && { role }),
  ...(within && { within }),
});

/** Finds every row that `describeUser` could call an admin, and few others. */
export function possibleAdmins({ users, identity }: Config): FindOptionsWhere<UserRow>[] {
  const roles = identity?.roles ?? {};
  return [
    { role: 'admin' },
    { name: Any(Object.keys(users).filter((name) => users[name]!.role === 'admin')) },
    { groups: ArrayOverlap(Object.keys(roles).filter((group) => roles[group] === 'admin')) },
  ];
}

export function describeUser(row: UserRow, config: Config): User {
  const { id, name, email, emailVerified, origin, status, createdAt, removedAt } = row;
  const person = removedAt ? undefined : personOf(config, factsOf(row), name ?? undefined);
  return {
    id,
    name,
    email,
    emailVerified,
    origin,
    status,
    createdAt,
    removedAt,
    role: person?.role ?? null,
    roles: person?.roles ?? [],
    groups: person?.groups ?? row.groups,
    within: person?.within ?? null,
    hasPassword: row.passwordHash !== null,
    usesProvider: row.issuer === config.identity?.issuer,
  };
}

export const sameAddress = (email: string) => Raw((column) => `lower(${column}) = lower(:email)`, { email });

export const sameSet = (a: string[] | null, b: string[] | null): boolean =>
  JSON.stringify(a?.toSorted()) === JSON.stringify(b?.toSorted());

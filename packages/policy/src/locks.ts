import { type LeasedLock, lockParties, type LockSelector } from '@toolgate/contracts';
import type { Caller } from './caller.ts';
import type { Person } from './person.ts';

type Lock = Omit<LeasedLock, 'until'>;

const namesPerson = (text: string, { id, name, email }: Person): boolean =>
  text === id || text === name || text.toLowerCase() === email.toLowerCase();

export const holdsOn = (lock: LockSelector, { agent, user, client }: Caller): boolean =>
  (lock.agent === undefined || lock.agent === agent.name) &&
  (lock.user === undefined || (user !== undefined && namesPerson(lock.user, user))) &&
  (lock.client === undefined || lock.client === client?.id || lock.client === client?.name);

/** The servers that these locks close to a caller. */
export function lockedServers(locks: readonly Lock[], caller: Caller): 'all' | string[] {
  const servers = locks.filter((lock) => !lock.confirm && holdsOn(lock, caller)).map(({ server }) => server);
  return servers.every((server) => server !== undefined) ? servers : 'all';
}

/** Whether a lock lets this caller's calls through only once a person confirms each. */
export const mustConfirm = (locks: readonly Lock[], caller: Caller): boolean =>
  locks.some((lock) => lock.confirm && holdsOn(lock, caller));

/** Whether `wider` stops every call that `lock` stops. Both must name their parties in the same way. */
export const coversLock = (wider: LockSelector, lock: LockSelector): boolean =>
  lockParties.every((party) => wider[party] === undefined || wider[party] === lock[party]);

/** Whether a lock names this person, and would stop them from making the call that the other parties describe. */
export const locksPerson = (locks: readonly Lock[], person: Person, call: LockSelector): boolean =>
  locks.some(
    ({ user, confirm, ...lock }) =>
      !confirm && user !== undefined && namesPerson(user, person) && coversLock(lock, call),
  );

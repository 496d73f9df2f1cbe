import {
  LiftLock,
  type LiftLockMutationVariables,
  Locks,
  PendingGateways,
  SetLock,
  type SetLockMutationVariables,
} from '../generated/operations.ts';
import { pause } from '../pause.ts';
import type { Transport } from '../transport.ts';

export interface Patience {
  /** How long to wait for online gateways to confirm. 3 s by default. */
  waitMs?: number;
}

export async function confirmed<Change extends { serial: number }>(
  api: Transport,
  change: Change,
  { waitMs = 3000 }: Patience,
) {
  const deadline = performance.now() + waitMs;
  for (let ms = 10; ; ms = Math.min(ms * 1.5, 200)) {
    const { pendingGateways: pending } = await api.request(PendingGateways, { serial: change.serial });
    if (!pending.some(({ online }) => online) || performance.now() >= deadline)
      return { ...change, pendingGateways: pending.map(({ name }) => name) };
    await pause(ms);
  }
}

/** `pendingGateways` names those that have not confirmed a change, offline ones included. */
export const locks = (api: Transport) => ({
  list: (filter?: { includeEnded?: boolean; agents?: string[]; userId?: string; server?: string }) =>
    api.list(Locks, filter),
  lock: async (lock: SetLockMutationVariables, patience: Patience = {}) =>
    confirmed(api, await api.mutate(SetLock, lock), patience),
  /** Lifts the lock on exactly this combination. `coveredBy` lists the wider ones that still hold. */
  unlock: async (selector: LiftLockMutationVariables, patience: Patience = {}) =>
    confirmed(api, await api.mutate(LiftLock, selector), patience),
});

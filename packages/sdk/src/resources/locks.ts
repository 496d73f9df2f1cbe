import {
  LiftLock,
  type LiftLockMutationVariables,
  Locks,
  SetLock,
  type SetLockMutationVariables,
  UnconfirmedGateways,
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
  const { serial } = change;
  const isAwaited = async () =>
    (await api.request(UnconfirmedGateways, { serial, onlyOnline: true, first: 1 })).page.nodes.length > 0;
  for (let ms = 10; performance.now() < deadline && (await isAwaited()); ms = Math.min(ms * 1.5, 200)) await pause(ms);
  const pending = await api.list(UnconfirmedGateways, { serial }).toArray();
  return { ...change, pendingGateways: pending.map(({ name }) => name) };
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

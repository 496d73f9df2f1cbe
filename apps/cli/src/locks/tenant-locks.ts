import { describeLock } from '@toolgate/contracts';
import type { Toolgate } from '@toolgate/sdk';
import { connectToApi } from '../api/client.ts';
import { note, type OutputOptions, printList, printResult } from '../terminal/output.ts';
import { checkTerms, type LockOptions, selectorOf, showLock, showUnlock } from './lock-options.ts';

export function notePending(names: string[]): void {
  for (const name of names) note(`warning: Gateway ${name} has not confirmed. It takes the change once it connects.`);
}

/** As each gateway last reported them. */
async function localLocks(api: Toolgate) {
  const gateways = (await api.gateways.list().toArray()).filter(({ revokedAt }) => !revokedAt);
  return gateways.flatMap(({ name, localLocks: locks }) => locks.map((each) => ({ ...each, gateway: name })));
}

export async function lock(options: LockOptions): Promise<void> {
  const selector = selectorOf(options);
  checkTerms(options);
  const { all, reason, until } = options;
  const expiresIn = options.for === undefined ? undefined : `${Math.ceil(options.for)}ms`;
  const change = await (await connectToApi()).locks.lock({ ...selector, all, reason, expiresIn, until });
  notePending(change.pendingGateways);
  if (change.unknownClient)
    note(`warning: No client ${options.client} has come so far. "toolgate grants list" shows clients' ids.`);
  await printResult(options, change, [`Locked ${showLock(change.lock)}.`]);
}

export async function unlock(options: LockOptions): Promise<void> {
  const selector = selectorOf(options);
  const api = await connectToApi();
  const change = await api.locks.unlock({ ...selector, all: options.all });
  notePending(change.pendingGateways);
  for (const local of await localLocks(api)) {
    note(`warning: The operator of gateway ${local.gateway} holds a lock on ${describeLock(local)}.`);
  }
  await printResult(options, change, showUnlock(change.lock, change.coveredBy));
}

export async function listLocks(options: OutputOptions & { includeEnded?: boolean }): Promise<void> {
  const api = await connectToApi();
  const own = await api.locks.list({ includeEnded: options.includeEnded }).toArray();
  const all = [...own.map((each) => ({ ...each, gateway: null })), ...(await localLocks(api))];
  await printList(options, all, {
    LOCKED: (each) => `${describeLock(each)}${'confirm' in each && each.confirm ? ' (unless confirmed)' : ''}`,
    ON: ({ gateway }) => (gateway ? `gateway ${gateway}` : 'every gateway'),
    SINCE: ({ createdAt }) => createdAt,
    UNTIL: (each) => ('liftedAt' in each && each.liftedAt) || each.until,
    REASON: ({ reason }) => reason,
  });
}

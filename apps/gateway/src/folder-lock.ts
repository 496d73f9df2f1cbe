import { mkdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { ToolgateError } from '@toolgate/contracts';
import type { Logger } from 'pino';
import { check, lock } from 'proper-lockfile';

const lockIn = (dataDir: string): string => join(dataDir, 'gateway.lock');

export const isRunning = (dataDir: string): Promise<boolean> =>
  check(dataDir, { lockfilePath: lockIn(dataDir), stale: 10_000 });

/** Two gateways on one folder would fork its audit chain. After `kill -9`, the lock goes stale in two seconds. */
export async function lockFolder(dataDir: string, log: Logger): Promise<() => Promise<void>> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  // The lock's exit hook would make this signal fatal. A file at its size limit is a failed write, as on a full disk.
  process.on('SIGXFSZ', () => undefined);
  const lockfilePath = lockIn(dataDir);
  const renewedAt = async () => (await stat(lockfilePath).catch(() => undefined))?.mtimeMs;
  const before = await renewedAt();
  try {
    const release = await lock(dataDir, {
      lockfilePath,
      stale: 2000,
      retries: { retries: 40, minTimeout: 100, maxTimeout: 100 },
      onCompromised: (error) => log.error({ err: error }, "Lost the data folder's lock"),
    });
    return () => release().catch(() => undefined);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
  }
  if ((await renewedAt()) !== before) {
    const remedy = 'Stop it, or give this one its own --data-dir.';
    throw new ToolgateError('DATA_DIR_IN_USE', `Another gateway is using ${dataDir}.`, remedy);
  }
  // Nobody renews it, yet it is not stale: the clock was set back, and its date lies ahead.
  await rm(lockfilePath, { recursive: true, force: true });
  return lockFolder(dataDir, log);
}

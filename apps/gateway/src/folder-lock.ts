import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { ToolgateError } from '@toolgate/contracts';
import { isLocked, takeLock } from '@toolgate/files';
import type { Logger } from 'pino';

const lockIn = (dataDir: string): string => join(dataDir, 'gateway.lock');

export const isRunning = (dataDir: string): Promise<boolean> => isLocked(lockIn(dataDir), 10_000);

/** Two gateways on one folder would fork its audit chain. */
export async function lockFolder(dataDir: string, log: Logger): Promise<() => Promise<void>> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  // The lock's exit hook would make this signal fatal. A file at its size limit is a failed write, as on a full disk.
  process.on('SIGXFSZ', () => undefined);
  const onLost = (err: Error) => log.error({ err }, "Lost the data folder's lock");
  const release = await takeLock(lockIn(dataDir), { staleMs: 2000, onLost });
  if (release) return release;
  const remedy = 'Stop it, or give this one its own --data-dir.';
  throw new ToolgateError('DATA_DIR_IN_USE', `Another gateway is using ${dataDir}.`, remedy);
}

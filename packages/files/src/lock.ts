import { rm, stat } from 'node:fs/promises';
import { check, lock } from 'proper-lockfile';

const RETRY_MS = 100;

interface Terms {
  /** A lock that has not been renewed for this long, as after `kill -9`, is taken over. */
  staleMs: number;
  /** It was taken over while this process stood still, as when the machine slept. */
  onLost?: (error: Error) => void;
}

export const isLocked = (path: string, staleMs: number): Promise<boolean> =>
  check(path, { lockfilePath: path, realpath: false, stale: staleMs });

/** Locks among processes. Returns the function that releases it, or undefined if a living process held it for twice `staleMs`. */
export async function takeLock(path: string, terms: Terms): Promise<(() => Promise<void>) | undefined> {
  const { staleMs, onLost = () => {} } = terms;
  const renewedAt = async () => (await stat(path).catch(() => undefined))?.mtimeMs;
  const before = await renewedAt();
  try {
    const release = await lock(path, {
      lockfilePath: path,
      realpath: false,
      stale: staleMs,
      retries: { retries: (2 * staleMs) / RETRY_MS, minTimeout: RETRY_MS, maxTimeout: RETRY_MS },
      onCompromised: onLost,
    });
    return () => release().catch(() => undefined);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
  }
  if (before === undefined || (await renewedAt()) !== before) return undefined;
  // Nobody renews it, yet it is not stale: the clock was set back, and its date lies ahead.
  await rm(path, { recursive: true, force: true });
  return takeLock(path, terms);
}

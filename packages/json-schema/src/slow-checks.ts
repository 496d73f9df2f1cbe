import { ThreadShare, withTimeLimit } from '@toolgate/bounded-time';

const LIMIT_MS = 250;
/** A busy machine stalls a quick check now and then, which must not count. */
const SLOW_MS = 50;

/**
 * Bounds the time of one schema's checks, since a limit on each alone would let it have the thread, check after check.
 * While it rests, quick checks still run, so that one caller's values cannot close a tool to the others.
 */
export class SlowChecks {
  readonly #share = new ThreadShare(2 * LIMIT_MS, 20 * LIMIT_MS);
  readonly #slowCallers = new Set<string>();

  bars(caller: string): boolean {
    if (this.#share.waitMs === 0) this.#slowCallers.clear();
    return this.#slowCallers.has(caller);
  }

  /** Throws if the time runs out. */
  run(caller: string, characters: number, check: () => boolean): boolean {
    const [began, forLength] = [performance.now(), characters / 5000];
    let result: boolean | undefined;
    try {
      return (result = withTimeLimit((this.#share.waitMs > 0 ? SLOW_MS : LIMIT_MS) + forLength, check));
    } finally {
      const tookMs = Math.max(performance.now() - began - forLength, 0);
      if (result === undefined || tookMs > SLOW_MS) {
        this.#share.spend(Math.min(tookMs, LIMIT_MS));
        this.#slowCallers.add(caller);
      }
    }
  }
}

const SHARE = 0.05;

/** Holds some work to a twentieth of the thread's time, after a burst. */
export class ThreadShare {
  #spareMs: number;
  #at = performance.now();

  constructor(
    private readonly burstMs: number,
    private readonly longestWaitMs: number,
  ) {
    this.#spareMs = burstMs;
  }

  /** How long the work must rest. */
  get waitMs(): number {
    this.spend(0);
    return Math.max(0, -this.#spareMs / SHARE);
  }

  /** A negative amount gives time back. */
  spend(millis: number): void {
    const now = performance.now();
    const spare = Math.min(this.#spareMs + (now - this.#at) * SHARE, this.burstMs) - millis;
    this.#spareMs = Math.max(spare, -this.longestWaitMs * SHARE);
    this.#at = now;
  }
}

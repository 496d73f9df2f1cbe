import { join } from 'node:path';
import { CarryOver, type Noted } from '../carry-over.ts';

/** With its length, so that a clock that is set back cannot prolong it. */
const noted = (key: string, ms: number): Noted => [key, ms, Math.ceil(ms)];

/** The allowances of which some gateway may have taken more than its share, which is then not there to fall back on. */
export class Loans {
  /** The serial of the latest. */
  known = 0;
  readonly #ends = new Map<string, number>();
  /** Those whose counts Redis has lost. */
  #uncounted = new Map<string, number>();
  #sweepAt = 1000;
  readonly #carried: CarryOver;

  constructor(dataDir: string) {
    this.#carried = new CarryOver(join(dataDir, 'rate-loans.jsonl'), () =>
      [...this.#ends].map(([key, end]) => noted(key, end - performance.now())),
    );
  }

  /** For a gateway that starts without Redis: those that it knew of before. */
  recall(): void {
    for (const [key, ms, most = ms] of this.#carried.read()) this.#extend(key, Math.min(ms, most));
  }

  note(key: string, serial: number, ms: number): void {
    this.known = serial;
    this.#extend(key, ms);
    this.#carried.add([noted(key, ms)]);
  }

  /** For a Redis that has lost its data. */
  startOver(): void {
    this.known = 0;
    this.#uncounted = new Map(this.#ends);
  }

  /** How long until all of these may be used again. */
  wait(allowances: { key: string }[], { withRedis }: { withRedis: boolean }): number {
    const [ends, now] = [withRedis ? this.#uncounted : this.#ends, performance.now()];
    return Math.ceil(Math.max(now, ...allowances.map(({ key }) => ends.get(key) ?? 0)) - now);
  }

  close(): void {
    this.#carried.close();
  }

  #extend(key: string, ms: number): void {
    const now = performance.now();
    this.#ends.set(key, Math.max(now + ms, this.#ends.get(key) ?? 0));
    if (this.#ends.size < this.#sweepAt) return;
    for (const [each, end] of this.#ends) if (end <= now) this.#ends.delete(each);
    this.#sweepAt = 1000 + 2 * this.#ends.size;
  }
}

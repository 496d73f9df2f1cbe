import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

/** Seeded choices for a long test. TOOLGATE_SEED gives other ones. The scheduling of processes is not fixed by it. */
export class Dice {
  #throws = 0;

  constructor(private readonly seed: string) {}

  /** Both ends included. */
  between(min: number, max: number): number {
    const hash = createHash('sha256').update(`${this.seed} ${process.env.TOOLGATE_SEED} ${this.#throws++}`);
    return min + (hash.digest().readUInt32BE() % (max - min + 1));
  }

  oneIn(count: number): boolean {
    return this.between(1, count) === 1;
  }

  pick<T>(choices: ArrayLike<T>): T {
    return choices[this.between(0, choices.length - 1)]!;
  }

  /** One of the named choices, with its name. */
  entry<T>(choices: Record<string, T>): [string, T] {
    return this.pick(Object.entries(choices));
  }

  pause(maxMs: number): Promise<void> {
    return sleep(this.between(0, maxMs));
  }
}

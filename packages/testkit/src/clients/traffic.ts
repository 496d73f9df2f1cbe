import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../until.ts';
import type { Reply } from './raw.ts';

/** Keeps a few calls in flight until it is stopped. Each gets a number that no other has. */
export class Traffic implements AsyncDisposable {
  readonly replies: Reply[] = [];
  /** Of calls that got no reply at all. */
  readonly failures: unknown[] = [];
  readonly #callers: Promise<void>[];
  #stopped = false;
  #sent = 0;

  constructor(call: (serial: number) => Promise<Reply>) {
    this.#callers = Array.from({ length: 4 }, async () => {
      while (!this.#stopped) {
        await call(++this.#sent).then(
          (reply) => this.replies.push(reply),
          (error) => this.failures.push(error),
        );
        await sleep(10);
      }
    });
  }

  /** Waits for this many further replies. */
  async flow(count = 20): Promise<void> {
    const goal = this.replies.length + count;
    await until(`${count} more replies`, () => this.replies.length >= goal);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all(this.#callers);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}

/** Runs `work` for each number below `count`, `width` at a time. */
export async function inLanes(count: number, width: number, work: (serial: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const lane = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: width }, lane));
}

/** An agent that no rate limit stops. */
export const tireless = { scopes: ['*'], rateLimit: { calls: 100_000_000, per: '1m' } };

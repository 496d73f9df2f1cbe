import type { Budget } from './budget.ts';

/** A message up to this size needs no room in a budget. */
export const SMALL_BYTES = 128 * 1024;

/** One owner's use of a budget, for messages of at most `limit` bytes. */
export interface Share {
  budget: Budget;
  owner: string;
  limit: number;
}

export interface Flow {
  pause(): unknown;
  resume(): unknown;
}

/**
 * Holds back a stream whose message has grown large, until there is room for the whole of it. Room that was taken bit
 * by bit could run out with every message half read.
 */
export class Valve {
  /** Whether it holds the stream back. */
  waiting = false;
  #release: (() => void) | undefined;

  /** `length` is the message's Content-Length, where it has one. */
  constructor(
    private readonly share: Share,
    private readonly flow: Flow,
    private readonly length?: unknown,
  ) {}

  /** Tells it how much of the current message has been read. */
  holding(bytes: number): void {
    if (bytes <= SMALL_BYTES) return this.release();
    if (this.#release) return;
    const { budget, owner, limit } = this.share;
    const room = Math.min(Number(this.length) || limit, limit);
    this.waiting = !budget.fits(owner, room);
    if (this.waiting) this.flow.pause();
    this.#release = budget.claim(owner, room, () => {
      if (this.waiting) setImmediate(() => this.flow.resume());
      this.waiting = false;
    });
  }

  /** Whether a large message is being read, and has its room. */
  get hasRoom(): boolean {
    return this.#release !== undefined && !this.waiting;
  }

  release(): void {
    this.#release?.();
    this.#release = undefined;
    this.waiting = false;
  }
}

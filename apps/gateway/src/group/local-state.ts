import { join } from 'node:path';
import type { Sharing, UntrustedRead } from '@toolgate/contracts';
import { FlowMarks } from '../pipeline/flow-marks.ts';
import { type Allowance, RateLimiter } from '../pipeline/rate-limiter.ts';
import { CarryOver } from './carry-over.ts';
import type { GroupState, GroupTerms } from './group-state.ts';

/** What an approver is told when a read can be neither named nor ruled out. */
export const presumedRead = (now: number): UntrustedRead[] => [
  { tool: 'possibly a tool on another gateway of the group', at: now, flagged: false },
];

/** What a gateway can decide by itself. Of its replicas it assumes the worst: each uses its share, and any caller read there. */
export class LocalState implements GroupState {
  readonly limiter = new RateLimiter();
  readonly marks: FlowMarks;
  readonly #taken: CarryOver;

  constructor(
    readonly dataDir: string,
    readonly terms: () => GroupTerms,
  ) {
    this.marks = new FlowMarks(join(dataDir, 'flow-marks.json'), () => terms().untrustedFor);
    this.#taken = new CarryOver(join(dataDir, 'rate-counts.jsonl'), () =>
      this.limiter.countedSince(-Infinity).map(({ key, leftMs, count, per }) => [key, leftMs, count, per]),
    );
  }

  /** Rounded down, so that the shares never add up to more than the limit. */
  shareOf({ calls }: Allowance): number {
    return Math.floor(calls / this.terms().replicas);
  }

  take(allowances: Allowance[]): number {
    if (this.terms().replicas === 1) return this.limiter.take(allowances);
    const wait = this.limiter.take(allowances.map((allowance) => ({ ...allowance, calls: this.shareOf(allowance) })));
    if (wait === 0) this.noteTaken(allowances);
    return wait;
  }

  /** Replicas restart at every rollout, and must not take their share anew each time. */
  noteTaken(allowances: Allowance[]): void {
    if (this.terms().replicas > 1) this.#taken.add(allowances.map(({ key, per }) => [key, per, 1, per]));
  }

  giveBack(allowances: Allowance[]): void {
    this.limiter.giveBack(allowances);
  }

  mark(callerId: string, tool: string, now: number, flagged?: boolean): void {
    this.marks.set(callerId, tool, now, flagged);
  }

  readsOf(callerId: string, now: number): UntrustedRead[] | undefined {
    if (this.marks.has(callerId, now)) return this.marks.readsOf(callerId, now);
    return this.terms().replicas > 1 ? presumedRead(now) : undefined;
  }

  status(): Sharing {
    const { replicas } = this.terms();
    return { mode: replicas > 1 ? 'split' : 'single', replicas, problem: null };
  }

  start(): void {
    const now = performance.now();
    for (const [key, leftMs, calls = 1, per = leftMs] of this.#taken.read()) {
      this.limiter.count({ key, calls, per }, calls, now - Math.max(per - leftMs, 0));
    }
  }

  close(): void {
    this.marks.close();
    this.#taken.close();
  }
}

import { randomUUID } from 'node:crypto';
import { MAX_UNTRUSTED_READS, type Sharing, type UntrustedRead } from '@toolgate/contracts';
import type { Allowance } from '../../pipeline/rate-limiter.ts';
import { pause } from '../../sync/waiting.ts';
import type { GroupState } from '../group-state.ts';
import { type LocalState, presumedRead } from '../local-state.ts';
import { type Entry, Membership, type MembershipOptions } from './membership.ts';

const ASK_AGAIN_MS = 25;
/** How long a gateway waits for Redis before it serves on what its own folder says was counted so far. */
const START_MS = 5000;

export type RedisOptions = Pick<MembershipOptions, 'url' | 'identity' | 'changed' | 'log'> & { now(): number };

const readEntry = (callerId: string, { tool, at, flagged }: UntrustedRead, ms: number): Entry => [
  `reads:${callerId}`,
  `${Number(flagged)}${tool}`,
  Math.floor(at),
  Math.ceil(ms),
];

/** Decides with the whole group through Redis, and keeps the local state current, to fall back on at any moment. */
export class RedisState implements GroupState {
  readonly #membership: Membership;
  readonly #run = randomUUID().slice(0, 8);

  constructor(
    private readonly local: LocalState,
    private readonly options: RedisOptions,
  ) {
    this.#membership = new Membership({
      ...options,
      dataDir: local.dataDir,
      terms: local.terms,
      entriesSince: (time) => this.#entries(time),
    });
  }

  async take(allowances: Allowance[]): Promise<number> {
    const { limiter } = this.local;
    const { loans } = this.#membership;
    while (this.#membership.present) {
      const barred = loans.wait(allowances, { withRedis: true });
      if (barred > 0) return barred;
      // Counted before Redis answers, so that calls at the same moment cannot all seem to be within the share.
      const asked = allowances.map((allowance) => {
        const share = this.local.shareOf(allowance);
        return { ...allowance, share, beyondShare: limiter.count(allowance) > share };
      });
      const wait = (await this.#membership.ask<number>('take', asked))?.reply;
      if (wait === 0) this.local.noteTaken(allowances);
      else limiter.giveBack(allowances);
      if (wait === undefined) break;
      if (wait >= 0) return wait;
      await pause(ASK_AGAIN_MS);
    }
    return loans.wait(allowances, { withRedis: false }) || this.local.take(allowances);
  }

  giveBack(allowances: Allowance[]): void {
    this.local.giveBack(allowances);
    const keys = allowances.map(({ key }) => key);
    void this.#membership.ask('giveBack', keys);
  }

  mark(callerId: string, tool: string, now: number, flagged = false): Promise<void> {
    this.local.mark(callerId, tool, now, flagged);
    const { untrustedFor, replicas } = this.local.terms();
    return this.#membership
      .ask('catchUp', [readEntry(callerId, { tool, at: now, flagged }, untrustedFor)])
      .then((stored) => (stored || replicas === 1 ? undefined : this.#membership.noticed()));
  }

  async readsOf(callerId: string, now: number): Promise<UntrustedRead[] | undefined> {
    const { untrustedFor, replicas } = this.local.terms();
    const answer = await this.#membership.ask<[number, [string, number][]]>('reads', { callerId, untrustedFor });
    if (!answer) return this.local.readsOf(callerId, now);
    const [mayLack, found] = answer.reply;
    if (found.length > 0) {
      return found
        .map(([read, at]) => ({ tool: read.slice(1), at, flagged: read.startsWith('1') }))
        .sort((a, b) => Number(b.flagged) - Number(a.flagged) || b.at - a.at)
        .slice(0, MAX_UNTRUSTED_READS)
        .sort((a, b) => b.at - a.at);
    }
    if (this.local.marks.has(callerId, now)) return this.local.readsOf(callerId, now);
    return mayLack && replicas > 1 ? presumedRead(now) : undefined;
  }

  status(): Sharing {
    const { present, problem } = this.#membership;
    return { ...this.local.status(), ...(present && { mode: 'shared' }), problem };
  }

  async start(): Promise<void> {
    const deadline = performance.now() + START_MS;
    await this.#membership.start();
    do {
      if (await this.#inherit()) return;
      await pause(ASK_AGAIN_MS);
    } while (performance.now() < deadline);
    // Only now, since Redis would be told of calls that it has counted already.
    this.local.start();
    this.#membership.loans.recall();
  }

  close(): Promise<void> {
    this.local.close();
    return this.#membership.close();
  }

  /** What was counted before this gateway started may be its predecessor's, and so uses up its share. */
  async #inherit(): Promise<boolean> {
    const counted = [];
    let cursor = '0';
    do {
      const step = await this.#membership.ask<[string, [key: string, calls: number, ms: number][]]>('windows', cursor);
      if (!step) return false;
      cursor = step.reply[0];
      counted.push(...step.reply[1]);
    } while (cursor !== '0');
    for (const [key, calls, per] of counted) this.local.limiter.count({ key, calls, per }, calls);
    return true;
  }

  #entries(since: number): Entry[] {
    const [now, { untrustedFor }] = [this.options.now(), this.local.terms()];
    const calls = this.local.limiter
      .countedSince(since)
      .map(({ key, first, count, leftMs }): Entry => [
        `window:${key}`,
        `${this.#run}:${first}`,
        count,
        Math.ceil(leftMs),
      ]);
    const reads = this.local.marks
      .since(now - (performance.now() - since))
      .flatMap(({ callerId, last, reads: all }) =>
        all.map((read) => readEntry(callerId, read, last + untrustedFor - now)),
      );
    return [...calls, ...reads].filter(([, , , ms]) => ms > 0);
  }
}

import { LRUCache } from 'lru-cache';

/** Calls this close together, as a share of the window, are counted in one group. That bounds memory at any limit. */
const GROUPS_PER_WINDOW = 64;

export interface Allowance {
  key: string;
  calls: number;
  per: number;
}

/** A sliding window. A group leaves it with its last call, so no span of its length ever holds more than the limit. */
class Window {
  total = 0;
  per = 0;
  readonly groups: { first: number; last: number; count: number }[] = [];

  /** How long until one more call fits. */
  wait({ calls, per }: Allowance, now: number): number {
    this.expire(per, now);
    let excess = this.total - calls;
    if (excess < 0) return 0;
    // None is found only for a limit of 0.
    return (this.groups.find(({ count }) => (excess -= count) < 0)?.last ?? now) + per - now;
  }

  expire(per: number, now: number): void {
    this.per = per;
    while (this.groups[0] && this.groups[0].last + per <= now) this.total -= this.groups.shift()!.count;
  }

  add({ per }: Allowance, now: number, count = 1): void {
    const group = this.groups.at(-1);
    this.total += count;
    if (!group || now - group.first >= per / GROUPS_PER_WINDOW)
      return void this.groups.push({ first: now, last: now, count });
    group.last = now;
    group.count += count;
  }

  remove(): void {
    const group = this.groups.at(-1);
    if (!group) return;
    this.total--;
    if (--group.count === 0) this.groups.pop();
  }
}

/** Counts on the monotonic clock, in this gateway's memory. */
export class RateLimiter {
  readonly #windows = new LRUCache<string, Window>({
    maxSize: 500_000,
    sizeCalculation: () => 1,
    memoMethod: () => new Window(),
  });

  /** Takes one call from every allowance, or from none. Returns 0, or how long to wait. */
  take(allowances: Allowance[], now = performance.now()): number {
    const windows = allowances.map(({ key }) => this.#windows.get(key) ?? this.#windows.memo(key));
    const wait = Math.max(...windows.map((window, index) => window.wait(allowances[index]!, now)));
    if (wait === 0) windows.forEach((window, index) => window.add(allowances[index]!, now));
    return Math.ceil(wait);
  }

  /** Counts calls whatever the limit, and gives how many the window then holds. */
  count(allowance: Allowance, calls = 1, now = performance.now()): number {
    const window = this.#windows.memo(allowance.key);
    window.expire(allowance.per, now);
    window.add(allowance, now, calls);
    return window.total;
  }

  /** The groups of calls that have grown since then. `first` tells those of one key apart. */
  countedSince(time: number, now = performance.now()) {
    return [...this.#windows].flatMap(([key, { groups, per }]) =>
      groups
        .filter(({ last }) => last >= time)
        .map(({ first, last, count }) => ({ key, per, first, count, leftMs: last + per - now })),
    );
  }

  /** Undoes a `take` of a moment ago. */
  giveBack(allowances: Allowance[]): void {
    for (const { key } of allowances) this.#windows.get(key)?.remove();
  }
}

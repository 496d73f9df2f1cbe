import { setTimeout as sleep } from 'node:timers/promises';

/** Calls `wake` whenever there is reason to look again. Returns the function that stops watching. */
type Watch = (wake: () => void) => () => void;

/** Changes that come faster than this are told together. */
const PAUSE_MS = 250;

/** Yields at once, and again after each time that `watch` calls back, until `ended`. */
export async function* wakeUps(watch: Watch, ended: AbortSignal): AsyncGenerator<void> {
  let wake = () => {};
  ended.addEventListener('abort', () => wake());
  const unwatch = watch(() => wake());
  try {
    while (!ended.aborted) {
      // Armed before the reader looks, so that a change meanwhile is not missed.
      const woken = new Promise<void>((resolve) => (wake = resolve));
      yield;
      await Promise.all([woken, sleep(PAUSE_MS)]);
    }
  } finally {
    unwatch();
  }
}

/** For a long poll. Looks now and at each wake-up, until `look` finds something, the time is up or a signal fires. */
export async function waitFor<Found>(
  watch: Watch,
  look: () => Promise<Found | false | null | undefined>,
  ms: number,
  ending: AbortSignal[],
): Promise<Found | undefined> {
  let isOver = ending.some(({ aborted }) => aborted);
  let wake = () => {};
  const end = () => {
    isOver = true;
    wake();
  };
  const timer = setTimeout(end, ms);
  for (const signal of ending) signal.addEventListener('abort', end);
  const unwatch = watch(() => wake());
  try {
    while (!isOver) {
      // Armed before the look, so that a change during it is not missed.
      const woken = new Promise<void>((resolve) => (wake = resolve));
      const found = await look();
      if (found) return found;
      await woken;
    }
    return undefined;
  } finally {
    clearTimeout(timer);
    for (const signal of ending) signal.removeEventListener('abort', end);
    unwatch();
  }
}

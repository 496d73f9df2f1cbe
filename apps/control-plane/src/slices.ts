import { setImmediate } from 'node:timers/promises';
import { withTimeLimit } from '@toolgate/bounded-time';
import { ToolgateError } from '@toolgate/contracts';

const SLICE_MS = 4;
const STEP_LIMIT_MS = 2000;

/** A tenant's rule can be written to run for ever, and this process serves other tenants too. */
export function bounded<T>(work: () => T): T {
  try {
    return withTimeLimit(STEP_LIMIT_MS, work);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new ToolgateError(
      'TOO_SLOW',
      `Judging one call took more than ${STEP_LIMIT_MS / 1000} s.`,
      'Simplify the rules that loop over lists, or give smaller arguments.',
    );
  }
}

/** Takes all the steps, and lets other requests run every few milliseconds. */
export async function runInSlices<Result>(steps: Iterator<unknown, Result>): Promise<Result> {
  const slice = () => {
    for (const end = performance.now() + SLICE_MS; performance.now() < end;) {
      const step = steps.next();
      if (step.done) return step;
    }
    return undefined;
  };
  for (;;) {
    await setImmediate();
    const last = bounded(slice);
    if (last) return last.value;
  }
}

export function mapInSlices<Item, Result>(items: Iterable<Item>, map: (item: Item) => Result): Promise<Result[]> {
  function* steps() {
    const results: Result[] = [];
    for (const item of items) yield results.push(map(item));
    return results;
  }
  return runInSlices(steps());
}

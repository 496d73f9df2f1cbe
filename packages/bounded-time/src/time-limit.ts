import { createContext, Script } from 'node:vm';

const context = createContext({ work: undefined });
const script = new Script('work()');

/** Interrupts synchronous work, a regular expression included, by throwing. It starts a thread, so use it sparingly. */
export function withTimeLimit<T>(millis: number, work: () => T): T {
  context.work = work;
  try {
    return script.runInContext(context, { timeout: Math.ceil(millis) }) as T;
  } finally {
    context.work = undefined;
  }
}

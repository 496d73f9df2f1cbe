import type { Cancellation } from '../mcp/cancellation.ts';

/** Caps the calls in flight. The rest wait in order, each until its own deadline. */
export class Gate {
  #inFlight = 0;
  readonly #waiting = new Set<() => void>();

  constructor(private readonly limit: () => number) {}

  /** Undefined when there was room, which saves the usual call a promise. */
  enter(cancellation: Cancellation): Promise<void> | undefined {
    if (this.#inFlight < this.limit()) {
      this.#inFlight++;
      return undefined;
    }
    return new Promise((admit, reject) => {
      this.#waiting.add(admit);
      cancellation.onCancel((reason) => this.#waiting.delete(admit) && reject(reason));
    });
  }

  leave(): void {
    const [next] = this.#waiting;
    if (next && this.#inFlight <= this.limit()) {
      this.#waiting.delete(next);
      next();
    } else this.#inFlight--;
  }
}

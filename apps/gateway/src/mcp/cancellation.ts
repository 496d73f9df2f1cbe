/** Stops one operation. An `AbortController` would cost more than all of a call's checks together. */
export class Cancellation {
  reason: Error | undefined;
  #listener: ((reason: Error) => void) | undefined;

  /**
   * For whichever part is waiting now; it replaces the one before. This is no property to assign, since V8 takes a
   * function that is written into one for long-lived, which would keep each call in memory until a full collection.
   */
  onCancel(listener: (reason: Error) => void): void {
    this.#listener = listener;
  }

  cancel(reason: Error): void {
    if (this.reason) return;
    this.reason = reason;
    this.#listener?.(reason);
  }

  /** Stops waiting for `work` when cancelled. The work itself goes on, since others may wait for it too. */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.reason) reject(this.reason);
      this.onCancel(reject);
      work.then(resolve, reject);
    });
  }
}

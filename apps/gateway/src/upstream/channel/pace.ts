import { ThreadShare } from '@toolgate/json-schema/thread-share';
import type { Flow, Valve } from '../../memory/valve.ts';

const BURST_MS = 150;
const LONGEST_WAIT_MS = 1000;
/** What it costs to get bytes as far as `begin`. */
const READ_MS_PER_BYTE = 2 / 1e6;
/** An answer pays for the notices and the pieces that came ahead of it. */
const ANSWER_MS = 1;
const ANSWER_MS_PER_CHARACTER = 10 / 1e6;

/**
 * Stops reading from a server while its output costs time and answers nothing, so that a flood waits in the server's
 * own pipe and other servers' calls keep the thread. Nothing is dropped.
 */
export class Pace {
  readonly #share = new ThreadShare(BURST_MS, LONGEST_WAIT_MS);
  #began = 0;
  #hasAnswered = false;

  /** A chunk is about to be read. */
  begin(): void {
    this.#began = performance.now();
    this.#hasAnswered = false;
  }

  answered(characters: number): void {
    this.#hasAnswered = true;
    this.#share.spend(-ANSWER_MS - characters * ANSWER_MS_PER_CHARACTER);
  }

  /** The chunk has been read. A `valve` that waits for room will resume the flow itself. */
  end(bytes: number, flow: Flow, valve?: Valve): void {
    if (this.#hasAnswered) return;
    this.#share.spend(performance.now() - this.#began + bytes * READ_MS_PER_BYTE);
    if (this.#share.waitMs === 0) return;
    flow.pause();
    this.#resumeLater(flow, valve);
  }

  #resumeLater(flow: Flow, valve: Valve | undefined): void {
    setTimeout(() => {
      // Another of the server's streams may have had its turn meanwhile.
      if (this.#share.waitMs > 0) this.#resumeLater(flow, valve);
      else if (!valve?.waiting) flow.resume();
    }, this.#share.waitMs).unref();
  }
}

import { ThreadShare } from '@toolgate/bounded-time';
import type { Flow, Valve } from '../../memory/valve.ts';

const BURST_MS = 150;
const LONGEST_WAIT_MS = 1000;
/** What it costs to get bytes as far as `begin`. */
const READ_MS_PER_BYTE = 2 / 1e6;
/** An answer pays for the notices and the pieces that came ahead of it. */
const ANSWER_MS = 1;
const ANSWER_MS_PER_CHARACTER = 10 / 1e6;
const MOST_BYTES_PER_CHARACTER = 3;

/**
 * Stops reading from a server while its output costs time and answers nothing, so that a flood waits in the server's
 * own pipe and other servers' calls keep the thread. Nothing is dropped.
 */
export class Pace {
  readonly #share = new ThreadShare(BURST_MS, LONGEST_WAIT_MS);
  #began = 0;
  #hasAnswered = false;
  #creditBytes: number;

  /** Large answers pay only at their end, so they are read on credit: as many bytes as the server may have unfinished. */
  constructor(private readonly mostCreditBytes: number) {
    this.#creditBytes = mostCreditBytes;
  }

  /** A chunk is about to be read. */
  begin(): void {
    this.#began = performance.now();
    this.#hasAnswered = false;
  }

  answered(characters: number): void {
    this.#hasAnswered = true;
    this.#share.spend(-ANSWER_MS - characters * ANSWER_MS_PER_CHARACTER);
    this.#creditBytes = Math.min(this.#creditBytes + characters * MOST_BYTES_PER_CHARACTER, this.mostCreditBytes);
  }

  /** The chunk has been read. A `valve` that waits for room will resume the flow itself. */
  end(bytes: number, flow: Flow, valve?: Valve): void {
    if (this.#hasAnswered) return;
    const onCredit = valve?.hasRoom ? Math.min(bytes, this.#creditBytes) : 0;
    this.#creditBytes -= onCredit;
    const costMs = performance.now() - this.#began + bytes * READ_MS_PER_BYTE;
    this.#share.spend(Math.max(costMs - onCredit * ANSWER_MS_PER_CHARACTER, 0));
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

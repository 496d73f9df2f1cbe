import { appendFileSync, closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';

const SPARE_LINES = 10_000;

/** `ms` is how long it still counts. */
export type Noted = [key: string, ms: number, ...facts: number[]];

/** Carries short-lived facts to the next process, even past `kill -9`. Only the wall clock spans the two. */
export class CarryOver {
  #fd: number | undefined;
  #room = 0;

  constructor(
    private readonly path: string,
    /** All that still counts, which replaces the file when that has grown long. */
    private readonly snapshot: () => Noted[],
  ) {}

  /** What the last process left, in the order written. Call it before the first `add`. */
  read(): Noted[] {
    if (!existsSync(this.path)) return [];
    const now = Date.now();
    // What follows the last line end was torn.
    const lines = readFileSync(this.path, 'utf8').split('\n').slice(0, -1);
    return lines.flatMap((line): Noted[] => {
      const [key, end, ...facts] = parsed(line) ?? ['', 0];
      return end > now ? [[key, end - now, ...facts]] : [];
    });
  }

  /** For facts that `snapshot` holds already. */
  add(facts: Noted[]): void {
    try {
      if (this.#fd === undefined || (this.#room -= facts.length) < 0) this.#rewrite();
      else appendFileSync(this.#fd, linesOf(facts));
    } catch {
      // The spool shares the disk, and refuses the call itself. The next write starts afresh.
      this.close();
    }
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }

  #rewrite(): void {
    this.close();
    const all = this.snapshot();
    writeFileAtomic.sync(this.path, linesOf(all), { mode: 0o600, fsync: false });
    this.#fd = openSync(this.path, 'a');
    this.#room = SPARE_LINES + all.length;
  }
}

const linesOf = (all: Noted[]): string =>
  all.map(([key, ms, ...facts]) => `${JSON.stringify([key, Date.now() + Math.ceil(ms), ...facts])}\n`).join('');

/** A power cut can leave a line of zeros, which must not keep the gateway from starting. */
function parsed(line: string): Noted | undefined {
  try {
    return JSON.parse(line) as Noted;
  } catch {
    return undefined;
  }
}

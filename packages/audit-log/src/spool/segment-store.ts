import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, constants } from 'node:zlib';
import { type ChainHead, hashLine, unlinkEvent } from '../chain.ts';
import { splitLines } from '../lines.ts';
import { DRAFT, syncPath, syncPathNow, writeWhole, writeWholeNow } from './files.ts';
import { Segment } from './segment.ts';

const FOLDER = { recursive: true, mode: 0o700 };
/** On events, this packs tighter than the fastest gzip, in a third of the time. */
const COMPRESSION = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 }, chunkSize: 512 * 1024 };

/** The segments in the spool's folder, oldest first. */
export class SegmentStore {
  /** Of all segments on disk. Whoever appends to one adds to it. */
  bytes = 0;
  private turn: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly dir: string,
    readonly segments: Segment[],
  ) {
    this.recount();
  }

  static async open(dir: string): Promise<SegmentStore> {
    await mkdir(dir, FOLDER);
    const names = await readdir(dir);
    for (const name of names) if (name.endsWith(DRAFT)) await rm(join(dir, name));
    const found = names.flatMap((name) => Segment.named(dir, name) ?? []);
    found.sort((a, b) => a.number - b.number || a.generation - b.generation || +a.compressed - +b.compressed);

    const segments = [];
    for (const [index, segment] of found.entries()) {
      // A crash while one file replaces another leaves both.
      if (found[index + 1]?.number === segment.number) await rm(segment.path);
      else segments.push(segment);
    }
    for (const [index, segment] of segments.entries()) {
      const next = segments[index + 1];
      const continued = next?.number === segment.number + 1 && next.start.chainId === segment.start.chainId;
      segment.complete(continued ? next.start : await lastEventOf(segment));
      segment.bytes = (await stat(segment.path)).size;
    }
    return new SegmentStore(dir, segments);
  }

  /** Runs one task at a time, so that no file is replaced while another task reads it. */
  exclusively<T>(task: () => Promise<T>): Promise<T> {
    const result = this.turn.then(task);
    this.turn = result.catch(() => undefined);
    return result;
  }

  /** Makes the folder anew if it was deleted, and stops counting the files that went with it. */
  restoreFolder(): void {
    mkdirSync(this.dir, FOLDER);
    for (const segment of this.segments) if (!existsSync(segment.path)) segment.bytes = 0;
    this.recount();
  }

  /** Stores a complete segment in place of another, before anything else can run. */
  replace(old: Segment, segment: Segment, lines: Buffer): void {
    writeWholeNow(segment.path, lines);
    segment.bytes = lines.length;
    this.segments[this.segments.indexOf(old)] = segment;
    this.recount();
    syncPathNow(this.dir);
    if (old.path !== segment.path) rmSync(old.path, { force: true });
  }

  async compress(segment: Segment): Promise<void> {
    if (segment.compressed || !this.segments.includes(segment)) return;
    const plain = segment.path;
    const compressed = await promisify(brotliCompress)(await readFile(plain), COMPRESSION);
    await writeWhole(`${plain}.br`, compressed, { flush: true });
    segment.compressed = true;
    segment.bytes = compressed.length;
    this.recount();
    if (!this.segments.includes(segment)) return rm(segment.path, { force: true });
    await syncPath(this.dir);
    await rm(plain, { force: true });
  }

  /** Removes the oldest segment if it is numbered below `limit`. The newest stays, as it holds the chain's head. */
  removeOldest(limit: number): boolean {
    const [oldest, next] = this.segments;
    if (!oldest || !next || oldest.number >= limit) return false;
    rmSync(oldest.path, { force: true });
    this.segments.shift();
    this.bytes -= oldest.bytes;
    return true;
  }

  private recount(): void {
    this.bytes = this.segments.reduce((sum, segment) => sum + segment.bytes, 0);
  }
}

async function lastEventOf(segment: Segment): Promise<ChainHead> {
  for (const line of splitLines(await segment.read()).toReversed()) {
    const previous = unlinkEvent(line)?.previous;
    if (previous) return { chainId: segment.start.chainId, seq: previous.seq + 1, hash: hashLine(line) };
  }
  return segment.start;
}

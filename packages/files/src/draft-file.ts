import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { type FileHandle, open, realpath, rename, stat, writeFile } from 'node:fs/promises';

type Content = string | Buffer | AsyncIterable<string | Buffer>;

/**
 * A file of any size that gets its name only once it is whole on its medium, so that a failure neither leaves half nor
 * costs the old. For text that is in memory, write-file-atomic does the same.
 */
export class DraftFile {
  private constructor(
    private readonly handle: FileHandle,
    private readonly path: string,
    /** None for a device or a named pipe, which must stay what it is. */
    private readonly draft: string | undefined,
  ) {}

  static async open(given: string): Promise<DraftFile> {
    const found = await stat(given).catch(() => undefined);
    if (found && !found.isFile()) return new DraftFile(await open(given, 'w'), given, undefined);
    const path = found ? await realpath(given) : given;
    const draft = `${path}.${randomUUID().slice(0, 8)}.part`;
    return new DraftFile(await open(draft, 'w', 0o600), path, draft);
  }

  write(content: Content): Promise<void> {
    return writeFile(this.handle, content);
  }

  /** Writes the rest, and gives the file its name. */
  async finish(rest: Content = ''): Promise<void> {
    try {
      await this.write(rest);
      if (this.draft) await this.handle.sync();
      await this.handle.close();
      if (this.draft) await rename(this.draft, this.path);
    } finally {
      this.discard();
      await this.handle.close();
    }
  }

  /** Does nothing once it is finished. It does not wait, so that it can run as a process exits. */
  discard(): void {
    if (this.draft) rmSync(this.draft, { force: true });
  }
}

import { closeSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { open, rename, rm, writeFile } from 'node:fs/promises';

export const PRIVATE = 0o600;

/** Ends a draft's name, by which a start removes those that a kill left. write-file-atomic's would use up the disk unseen. */
export const DRAFT = '.tmp';

export async function writeWhole(path: string, data: string | Buffer, { flush }: { flush: boolean }): Promise<void> {
  try {
    await writeFile(path + DRAFT, data, { mode: PRIVATE, flush });
    await rename(path + DRAFT, path);
  } catch (error) {
    await rm(path + DRAFT, { force: true });
    throw error;
  }
}

export function writeWholeNow(path: string, data: Buffer): void {
  try {
    writeFileSync(path + DRAFT, data, { mode: PRIVATE, flush: true });
    renameSync(path + DRAFT, path);
  } finally {
    rmSync(path + DRAFT, { force: true });
  }
}

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

/** Works on a folder too, and then makes its new and removed names last. */
export async function syncPath(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}

export function syncPathNow(path: string): void {
  const fd = openSync(path, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

export async function readRange(path: string, from: number, to: number): Promise<Buffer> {
  const file = await open(path);
  try {
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(to, (await file.stat()).size) - from));
    return buffer.subarray(0, (await file.read(buffer, { position: from })).bytesRead);
  } finally {
    await file.close();
  }
}

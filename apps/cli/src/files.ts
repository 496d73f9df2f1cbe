import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { decodeText } from '@toolgate/contracts/text';
import { UsageError } from './terminal/failure.ts';

const reasons: Record<string, [cause: string, remedy: string]> = {
  ENOENT: ['does not exist', 'Check the path.'],
  EISDIR: ['is a folder', 'Name a file inside it.'],
  EACCES: ['may not be read by this user', 'Check its owner and mode.'],
  ERR_ENCODING_INVALID_ENCODED_DATA: ['is not UTF-8 text', 'Save it as UTF-8.'],
};

function unreadable(file: string, { code = '' }: NodeJS.ErrnoException): UsageError {
  const [cause, remedy] = reasons[code] ?? [`cannot be read (${code})`, 'Check the path.'];
  return new UsageError('INVALID_FILE', `${file} ${cause}.`, remedy);
}

/** Reads a file that the user named. */
export async function readText(file: string, maxBytes: number): Promise<string> {
  try {
    const bytes = await buffer(createReadStream(file, { end: maxBytes }));
    if (bytes.length <= maxBytes) return decodeText(bytes, { fatal: true });
  } catch (error) {
    throw unreadable(file, error as Error);
  }
  const remedy = 'Check that it is the right file, or shorten it.';
  throw new UsageError('INVALID_FILE', `${file} is larger than ${maxBytes / 2 ** 20} MiB.`, remedy);
}

/** The same for a file of any size, in pieces. It fails now if the file cannot be read at all. */
export async function readBytes(file: string): Promise<AsyncIterable<Buffer>> {
  const stream = createReadStream(file, { highWaterMark: 2 ** 20 });
  await once(stream, 'readable').catch((error: Error) => {
    throw unreadable(file, error);
  });
  return stream;
}

/** Never replaces a file. */
export const createFile = (file: string, text: string, remedy: string): Promise<void> =>
  writeFile(file, text, { flag: 'wx' }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EEXIST' ? new UsageError('ALREADY_EXISTS', `${file} already exists.`, remedy) : error;
  });

/** For keys and secrets. A folder that is Toolgate's own also keeps itself out of git. */
export async function makePrivateDir(dir: string): Promise<void> {
  const isNew = await mkdir(dir, { recursive: true, mode: 0o700 });
  if (isNew) await writeFile(join(dir, '.gitignore'), '*\n');
}

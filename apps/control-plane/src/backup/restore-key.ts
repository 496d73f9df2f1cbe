import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ToolgateError } from '@toolgate/contracts';
import { decodeText } from '@toolgate/contracts/text';
import { keyCheckOf } from '../encryption/key-sources.ts';
import type { Place } from './target.ts';

const read = (file: string, decode: (bytes: Buffer) => string = String) =>
  readFile(file).then(
    (bytes) => decode(bytes).trim(),
    () => undefined,
  );

/** Throws unless the backup's key is at hand. The function that it returns puts it where the control plane looks. */
export async function findKey({ dataDir, encryptionKey }: Place, keyChecks: string[], keyFile?: string) {
  const ownFile = join(dataDir, 'encryption.key');
  const source = encryptionKey ? 'TOOLGATE_ENCRYPTION_KEY' : (keyFile ?? ownFile);
  const key = encryptionKey?.trim() || (await (keyFile ? read(keyFile, decodeText) : read(ownFile)));
  if (!key || !keyChecks.includes(keyCheckOf(key))) {
    throw new ToolgateError(
      'WRONG_ENCRYPTION_KEY',
      `The backup needs the encryption key of the control plane that it came from, and ${source} ${key ? 'holds another one' : 'cannot be read'}. Nothing was changed.`,
      "Set TOOLGATE_ENCRYPTION_KEY to that key, or name a copy of that control plane's encryption.key with --key-file.",
    );
  }
  return async () => {
    const present = await read(ownFile);
    if (encryptionKey || present === key) return;
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    // Backups of the replaced data still need it.
    if (present) await rename(ownFile, `${ownFile}.replaced-${Date.now()}`);
    await writeFile(ownFile, `${key}\n`, { mode: 0o600, flush: true });
  };
}

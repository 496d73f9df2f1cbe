import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as database from '@toolgate/control-plane';
import { UsageError } from '../terminal/failure.ts';
import { commandLine } from '../terminal/invocation.ts';
import { createLog } from '../terminal/log.ts';
import { openOutput } from '../terminal/output-file.ts';
import { type OutputOptions, printResult } from '../terminal/output.ts';

interface PlaceOptions extends OutputOptions {
  dataDir: string;
}

const placeOf = (options: PlaceOptions) => ({
  dataDir: resolve(options.dataDir),
  databaseUrl: process.env.DATABASE_URL || undefined,
  encryptionKey: process.env.TOOLGATE_ENCRYPTION_KEY || undefined,
  log: createLog('backup', options),
});

export async function backUp(file: string, options: PlaceOptions & { force?: boolean }): Promise<void> {
  if (existsSync(file) && !options.force) {
    throw new UsageError('INVALID_FILE', `${file} exists.`, 'Name a new file, or add --force to replace it.');
  }
  const place = placeOf(options);
  const draft = await openOutput(file);
  const backup = await database.backUp(place, (bytes) => draft.write(bytes));
  await draft.finish();
  const keyFile = join(place.dataDir, 'encryption.key');
  const encryptionKey = !place.encryptionKey && existsSync(keyFile) ? keyFile : 'TOOLGATE_ENCRYPTION_KEY';
  await printResult(options, { file, ...backup, encryptionKey }, [
    `Wrote ${file} (${backup.bytes.toLocaleString('en')} bytes), with every tenant as of ${backup.createdAt}.`,
    'It does not hold the key that encrypts stored secrets, and cannot be restored without it.',
    `Keep a copy of that key somewhere else: it is in ${encryptionKey}.`,
  ]);
}

export async function restore(
  file: string | undefined,
  options: PlaceOptions & { replace?: boolean; keyFile?: string; markOnly?: boolean },
): Promise<void> {
  if (Boolean(file) === Boolean(options.markOnly)) {
    throw new UsageError('INVALID_INPUT', 'Either a backup file or --mark-only is needed.', 'Give one of the two.');
  }
  const place = placeOf(options);
  const backup = await (file ? database.restore(place, file, options) : database.markRestored(place));
  await printResult(options, { restored: true, ...backup }, [
    backup ? `Restored the state of ${backup.createdAt}.` : 'Marked the database as restored.',
    'Start the control plane at its old address. Gateways keep their config until an admin of their tenant has run:',
    `  ${commandLine('recovery', 'show')}`,
    options.replace
      ? 'A tenant that the replaced database had deleted is back but suspended, and operator keys that it had replaced stay void.'
      : 'Delete again any tenant that was deleted since. A replaced operator key works until the first gateway is heard.',
  ]);
}

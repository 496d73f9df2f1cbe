import { DraftFile } from '@toolgate/files';
import { UsageError } from './failure.ts';

/** The file that a command was told to write. If the command ends early, nothing is left of it. */
export async function openOutput(path: string): Promise<DraftFile> {
  const file = await DraftFile.open(path).catch(({ code }: NodeJS.ErrnoException) => {
    throw new UsageError(
      'INVALID_FILE',
      `${path} cannot be written (${code}).`,
      'Name a file in a folder that exists and that this user may write to.',
    );
  });
  process.once('exit', () => file.discard());
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
  return file;
}

export const saveOutput = async (path: string, text: string): Promise<void> => (await openOutput(path)).finish(text);

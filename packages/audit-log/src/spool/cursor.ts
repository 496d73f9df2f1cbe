import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { writeWhole } from './files.ts';

const cursorSchema = z.object({
  segment: z.int().nonnegative(),
  offset: z.int().nonnegative(),
  head: z.object({ chainId: z.string(), seq: z.int().nonnegative(), hash: z.string().nullable() }),
});

/** The control plane has every event up to here. A cursor that is stale or lost only causes a resend. */
export type Cursor = z.output<typeof cursorSchema>;

const pathIn = (dir: string): string => join(dir, 'shipped.json');

export async function loadCursor(dir: string): Promise<Cursor | undefined> {
  try {
    return cursorSchema.parse(JSON.parse(await readFile(pathIn(dir), 'utf8')));
  } catch {
    return undefined;
  }
}

export const saveCursor = (dir: string, cursor: Cursor): Promise<void> =>
  writeWhole(pathIn(dir), JSON.stringify(cursor), { flush: false });

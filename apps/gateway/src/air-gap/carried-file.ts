import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { carriedHeader, FORMAT, ToolgateError } from '@toolgate/contracts';
import { DraftFile } from '@toolgate/files';
import type { z } from 'zod';

type Kind = z.output<typeof carriedHeader>['toolgate'];

const makers: Record<Kind, string> = { export: 'toolgate gateway export', answer: 'toolgate gateways exchange' };

/** It gets its name only once it is whole on its medium, which may be pulled out next. */
export async function writeCarried(file: string, kind: Kind, items: AsyncIterable<object> | object[]): Promise<void> {
  async function* lines() {
    yield `${JSON.stringify({ toolgate: kind, format: FORMAT })}\n`;
    for await (const item of items) yield `${JSON.stringify(item)}\n`;
  }
  const draft = await DraftFile.open(file);
  await pipeline(lines, createGzip(), (packed) => draft.finish(packed));
}

/** Yields nothing until it has found the whole file sound. */
export async function* readCarried<Item>(file: string, kind: Kind, schema: z.ZodType<Item>): AsyncIterable<Item> {
  const check = itemsOf(file, kind, schema);
  while (!(await check.next()).done);
  yield* itemsOf(file, kind, schema);
}

async function* itemsOf<Item>(file: string, kind: Kind, schema: z.ZodType<Item>): AsyncGenerator<Item> {
  const input = createGunzip();
  const read = pipeline(createReadStream(file), input);
  read.catch(() => {});
  try {
    let isFirst = true;
    for await (const line of createInterface({ input })) {
      if (isFirst) carriedHeader.refine(({ toolgate }) => toolgate === kind).parse(JSON.parse(line));
      else yield schema.parse(JSON.parse(line));
      isFirst = false;
    }
    await read;
    if (isFirst) throw new Error('It is empty.');
  } catch (cause) {
    const { code, syscall } = cause as NodeJS.ErrnoException;
    const why = syscall ? `cannot be read (${code})` : `is cut off, damaged, or not what "${makers[kind]}" writes`;
    const remedy = 'Check the path, or copy the file again in binary mode.';
    throw new ToolgateError('INVALID_INPUT', `${file} ${why}, so nothing was changed.`, remedy, { cause });
  } finally {
    input.destroy();
  }
}

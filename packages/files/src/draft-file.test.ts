import { readdirSync, readFileSync } from 'node:fs';
import { TempDir } from '@toolgate/testkit';
import { expect, test } from 'vitest';
import { DraftFile } from './draft-file.ts';

test('a file is replaced only by a whole one, and no draft stays', async () => {
  await using dir = new TempDir();
  const path = dir.write('report', 'old');
  const found = () => [readdirSync(dir.path), readFileSync(path, 'utf8')];
  async function* cutOff() {
    yield 'half';
    throw new Error('cut off');
  }

  await expect((await DraftFile.open(path)).finish(cutOff())).rejects.toThrow('cut off');
  expect(found()).toEqual([['report'], 'old']);

  const draft = await DraftFile.open(path);
  await draft.write('new ');
  await draft.finish('and whole');
  expect(found()).toEqual([['report'], 'new and whole']);
});

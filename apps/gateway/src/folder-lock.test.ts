import { mkdirSync, utimesSync } from 'node:fs';
import { TempDir } from '@toolgate/testkit';
import { pino } from 'pino';
import { test } from 'vitest';
import { isRunning, lockFolder } from './folder-lock.ts';

const log = pino({ level: 'silent' });

test.concurrent('a folder that is in use is refused', async ({ expect }) => {
  await using dir = new TempDir();
  const release = await lockFolder(dir.path, log);
  await expect(lockFolder(dir.path, log)).rejects.toMatchObject({ code: 'DATA_DIR_IN_USE' });
  await release();
});

test.concurrent("a killed gateway's lock is taken over after the clock was set back", async ({ expect }) => {
  await using dir = new TempDir();
  const tomorrow = new Date(Date.now() + 86_400_000);
  mkdirSync(dir.join('gateway.lock'));
  utimesSync(dir.join('gateway.lock'), tomorrow, tomorrow);

  const release = await lockFolder(dir.path, log);
  await release();
  expect(await isRunning(dir.path)).toBe(false);
});

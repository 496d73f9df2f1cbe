import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Loans } from './loans.ts';

test('a clock that is set back before a restart does not prolong a loan', () => {
  const dir = mkdtempSync(join(tmpdir(), 'toolgate-loans-'));
  vi.useFakeTimers();
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(dir, { recursive: true });
  });
  const [before, after] = [new Loans(dir), new Loans(dir)];
  before.note('ada', 1, 60_000);
  before.close();

  vi.setSystemTime(Date.now() - 86_400_000);
  after.recall();

  expect(after.wait([{ key: 'ada' }], { withRedis: false })).toBe(60_000);
});

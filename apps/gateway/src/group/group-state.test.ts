import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { startBalancer, startRedis, TempDir, until } from '@toolgate/testkit';
import { pino } from 'pino';
import { describe, expect, onTestFinished, test } from 'vitest';
import { LocalState } from './local-state.ts';
import { loadSharing } from './open.ts';
import { Loans } from './redis/loans.ts';

const HOUR = 3_600_000;
const limit = (key, calls = 30) => [{ key, calls, per: HOUR }];

function owned(resource) {
  onTestFinished(() => resource[Symbol.asyncDispose]());
  return resource;
}

async function member(url, { replicas = 3, dir = owned(new TempDir()).path } = {}) {
  const local = new LocalState(dir, () => ({ replicas, untrustedFor: HOUR }));
  const identity = { tenantId: 'acme', group: 'default', gatewayId: randomUUID() };
  const state = (await loadSharing(url))(local, {
    identity,
    now: Date.now,
    changed() {},
    log: pino({ level: 'silent' }),
  });
  await state.start();
  onTestFinished(() => state.close());
  return state;
}

const inMode = (mode, states) => until(`mode ${mode}`, () => states.every((state) => state.status().mode === mode));

/** How many of 40 calls on each gateway, all at once, are let through. */
async function admitted(states, allowances) {
  const waits = await Promise.all(states.flatMap((state) => Array.from({ length: 40 }, () => state.take(allowances))));
  return waits.filter((wait) => wait === 0).length;
}

/** The last of three reaches Redis over a line that the test can cut. */
async function trio() {
  const redis = owned(await startRedis());
  const line = owned(await startBalancer([redis.port]));
  const all = [await member(redis.url), await member(redis.url), await member(`redis://127.0.0.1:${line.port}`)];
  await inMode('shared', all);
  return { redis, line, all };
}

describe('without Redis', () => {
  test('each of several replicas takes its share, rounded down, and presumes an untrusted read', async () => {
    const state = await member(undefined);
    expect(await admitted([state], limit('a', 32))).toBe(10);
    expect(state.take(limit('b', 2))).toBe(HOUR);
    expect(state.readsOf('ada', 1)).toHaveLength(1);
    expect(state.status()).toEqual({ mode: 'split', replicas: 3, problem: null });
  });

  test('a replica that is killed and started again does not take its share twice', async () => {
    const dir = owned(new TempDir()).path;
    const killed = await member(undefined, { dir });
    for (let calls = 0; calls < 6; calls++) await killed.take(limit('a'));
    appendFileSync(join(dir, 'rate-counts.jsonl'), '\0\0\n["torn');
    expect(await admitted([await member(undefined, { dir })], limit('a'))).toBe(4);
    expect(await admitted([await member(undefined, { dir })], limit('a'))).toBe(0);
  });

  test('a single gateway takes the whole limit and presumes nothing', async () => {
    const state = await member(undefined, { replicas: 1 });
    expect(await admitted([state], limit('a'))).toBe(30);
    expect(state.readsOf('ada', 1)).toBeUndefined();
    expect(state.status().mode).toBe('single');
  });

  test('an address that is not a Redis is refused without being repeated', async () => {
    await expect(loadSharing('secret@localhost:6379')).rejects.toThrow(
      /^The address in --redis-url or REDIS_URL is not/,
    );
  });
});

/** A busy machine can make Redis seem slow, which costs calls but never adds any. So it tries until none is lost. */
function usedUp(use) {
  return until('a limit to be used exactly', async () => {
    const allowances = limit(randomUUID());
    const count = await use(allowances);
    expect(count).toBeLessThanOrEqual(30);
    return count === 30 && allowances;
  });
}

const readsOf = async (state, callerId) => (await state.readsOf(callerId, Date.now()))?.map(({ tool }) => tool);
const presumed = [expect.stringContaining('possibly')];

describe('with Redis', () => {
  test('one gateway can use the whole limit, and then no other has any, also once Redis is gone', async () => {
    const { redis, all } = await trio();
    const [first, second] = all;
    const lent = await usedUp(async (allowances) => {
      if ((await first.take(allowances)) === 0) first.giveBack(allowances);
      return admitted([first], allowances);
    });
    expect(await admitted(all, lent)).toBe(0);
    await first.mark('ada', 'web__read', Date.now());
    await expect.poll(() => readsOf(second, 'ada')).toEqual(['web__read']);
    await expect.poll(() => readsOf(second, 'bob')).toBeUndefined();

    await redis.stop();
    await inMode('split', all);
    expect([await admitted(all, lent), await admitted(all, limit('split'))]).toEqual([0, 30]);
    const afterRestart = new Loans(second.local.dataDir);
    afterRestart.recall();
    expect(afterRestart.wait(lent, { withRedis: false })).toBeGreaterThan(HOUR / 2);
    expect(await readsOf(second, 'bob')).toEqual(presumed);
    expect(second.status().problem).toContain('REDIS_URL');

    await redis.start();
    await inMode('shared', all);
    expect([await admitted(all, lent), await admitted(all, limit('split'))]).toEqual([0, 0]);
    const newcomer = await member(redis.url);
    await redis.stop();
    expect(await newcomer.take(limit('split'))).toBeGreaterThan(HOUR / 2);
  });

  test('a flush or a hang gives nobody a second helping, and leaves no caller trusted', async () => {
    const { redis, all } = await trio();
    const used = await usedUp((allowances) => admitted(all, allowances));
    await redis.command('FLUSHALL');
    expect(await admitted(all, used)).toBe(0);
    await inMode('shared', all);
    expect(await admitted(all, used)).toBe(0);
    expect(await readsOf(all[0], 'bob')).toEqual(presumed);

    redis.process.kill('SIGSTOP');
    expect(await admitted(all, limit('hung'))).toBe(30);
    redis.process.kill('SIGCONT');
    await inMode('shared', all);
    expect(await admitted(all, limit('hung'))).toBe(0);
  });

  test('a gateway that alone loses Redis keeps its share, and what it served is counted when it is back', async () => {
    const { line, all } = await trio();
    const [first, , cutOff] = all;
    await line.stop();
    await cutOff.mark('ada', 'web__read', Date.now());
    expect(await readsOf(first, 'ada')).toEqual(presumed);
    const used = await usedUp(
      async (allowances) => (await admitted([first], allowances)) + (await admitted([cutOff], allowances)),
    );

    await line.start();
    await expect.poll(() => readsOf(first, 'bob')).toBeUndefined();
    await expect.poll(() => readsOf(first, 'ada')).toEqual(['web__read']);
    expect(await admitted(all.toSpliced(1, 1), used)).toBe(0);
  });
});

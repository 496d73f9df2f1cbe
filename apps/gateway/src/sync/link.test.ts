import * as fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Spool } from '@toolgate/audit-log';
import { syncPaths } from '@toolgate/contracts';
import { createPrivateKey } from '@toolgate/signing';
import { latch, startForwardProxy, TempDir } from '@toolgate/testkit';
import { pino } from 'pino';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { Link } from './link.ts';
import { readGatewayStatus } from './status-file.ts';
import { ScriptedPlane } from './testing/scripted-plane.ts';

const [HOUR, DAY] = [3_600_000, 86_400_000];
const log = pino({ enabled: false });
let temp, plane, running;

beforeEach(async () => {
  [temp, plane, running] = [new TempDir(), await ScriptedPlane.start(), []];
});
afterEach(async () => {
  for (const gateway of running) await gateway.stop();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  await plane.loopback.stop();
  await temp[Symbol.asyncDispose]();
});

const openLink = async (options = {}) => Link.open({ dataDir: temp.path, token: await plane.token(), log, ...options });

async function startGateway(options = {}) {
  const link = await openLink(options);
  const origin = () => ({ createdAt: new Date(link.now()).toISOString(), ...link.identity });
  const spool = await Spool.open({ dir: temp.join('spool'), limitBytes: 2 ** 20, origin, onProblem: () => {} });
  const gateway = {
    link,
    serial: undefined,
    servers: [],
    onRevocations: vi.fn(),
    record: (count) => spool.append({ event: 'mcp.auth.failed', ...origin(), sourceAddress: '::1', count }),
    stop: () => link.stop().then(() => spool.close()),
  };
  running.push(gateway);
  const prepare = async (bundle) => {
    if (bundle.config.tenant === 'uncompilable') throw new Error('A rule does not compile.');
    return () => (gateway.serial = bundle.serial);
  };
  await link.start({
    spool,
    prepare,
    locks: { local: [], refresh() {} },
    onRevocations: gateway.onRevocations,
    servers: () => gateway.servers,
  });
  return gateway;
}

async function restartOffline(gateway, meanwhile = () => {}, options = {}) {
  await gateway.stop();
  await plane.loopback.stop();
  meanwhile();
  return startGateway({ token: undefined, ...options });
}

const setMachineClock = (offset) => vi.spyOn(Date, 'now').mockImplementation(() => plane.now() + offset);
const reported = () => plane.polls.at(-1).status;
const waiting = () => expect.poll(() => plane.polls.at(-1).wait).toBe(true);

/** Resolves once the gateway has dealt with the lease and polls again. */
async function announce(lease) {
  await waiting();
  const polls = plane.polls.length;
  plane.announce(lease);
  await expect.poll(() => plane.polls.length).toBeGreaterThan(polls);
}

describe('enrolment', () => {
  test('repeats a request whose answer was lost with the same key, and happens once', async () => {
    plane.beforeAnswer = () => {
      if (plane.enrolled.length === 1) throw new Error('lost');
    };

    const gateway = await startGateway();
    await gateway.stop();
    await startGateway();

    expect(plane.enrolled).toEqual([plane.enrolled[0], plane.enrolled[0]]);
    expect(gateway.link.identity).toMatchObject({ gatewayId: plane.gatewayId, group: 'default', name: 'edge' });
    for (const name of ['identity', 'bundle', 'lease']) {
      expect(fs.statSync(temp.join(`${name}.json`)).mode & 0o777).toBe(0o600);
    }
  });

  test('names what is wrong with a token', async () => {
    const codeOf = (token) =>
      openLink({ token }).then(
        ({ identity }) => identity.name,
        ({ code }) => code,
      );

    expect(await codeOf(undefined)).toBe('NOT_ENROLLED');
    expect(await codeOf((await plane.token()).slice(0, -9))).toBe('INVALID_TOKEN');
    expect(await codeOf(await plane.token({ fingerprint: 'of-another-key' }))).toBe('WRONG_CONTROL_PLANE');
    expect(await codeOf(await plane.token())).toBe('edge');
    expect(await codeOf(await plane.token({ tenantId: plane.gatewayId }))).toBe('ENROLLED_ELSEWHERE');
    temp.write('identity.json', '{"privateKey":');
    expect(await codeOf(await plane.token())).toBe('IDENTITY_UNREADABLE');
  });

  test("goes through the machine's proxy, unless the control plane is on this machine", async () => {
    await using proxy = await startForwardProxy(plane.loopback.port);
    for (const name of ['http_proxy', 'https_proxy']) vi.stubEnv(name, `http://127.0.0.1:${proxy.port}`);
    vi.stubEnv('no_proxy', '');

    await (await startGateway()).stop();
    expect(proxy.tunnels).toEqual([]);

    const gateway = await startGateway({ controlPlaneUrl: 'http://plane.invalid:8080' });
    const serial = await plane.publish();
    await expect.poll(() => gateway.serial).toBe(serial);
    expect(proxy.tunnels[0].target).toBe('plane.invalid:8080');
  });
});

test("of a newer control plane's words, it ignores a new field, refuses a new feature, and still takes locks", async () => {
  const good = await plane.publish({ future: true });
  const gateway = await startGateway();
  expect(gateway.serial).toBe(good);
  const tooNew = [
    [/feature "geofences".*Upgrade/s, { requires: ['rules', 'geofences'] }],
    [/"region".*Upgrade/s, { config: { tenant: 'acme', agents: { ada: { region: 'eu' } } } }],
  ];
  for (const [problem, claims] of tooNew) {
    await plane.publish(claims);
    await expect.poll(() => reported().bundleProblem).toMatch(problem);
  }

  plane.announce({ future: [], revocationSerial: 1, locks: [{ agent: 'ada', region: 'eu', until: null }] });

  await expect.poll(() => gateway.link.locks()).toEqual([{ agent: 'ada', until: null }]);
  expect([gateway.serial, gateway.link.expired()]).toEqual([good, false]);
  expect(reported().features).toContain('rules');
});

const base64 = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

function alter(jws) {
  const [header, payload, signature] = jws.split('.');
  return [
    header,
    base64({ ...JSON.parse(Buffer.from(payload, 'base64url').toString()), configVersion: 99 }),
    signature,
  ].join('.');
}

const unsign = (jws) => `${base64({ alg: 'none', typ: 'toolgate-bundle' })}.${jws.split('.')[1]}.`;

describe.each([
  ['right', 0],
  ['a day ahead', DAY],
  ['a day behind', -DAY],
])("with the machine's clock %s", (_clock, offset) => {
  beforeEach(() => void setMachineClock(offset));

  test('only a bundle signed for this gateway comes into force, and the last good one stays', async () => {
    const good = await plane.publish();
    const gateway = await startGateway();
    const badBundles = [
      [/not signed/, () => plane.publish({}, alter)],
      [/another tenant/, () => plane.publish({ tenantId: plane.gatewayId })],
      [/not signed/, () => plane.publish({}, unsign)],
      [/for group "other"/, () => plane.publish({ group: 'other' })],
      [/not signed/, async () => plane.publish({}, undefined, await createPrivateKey())],
      [/older than bundle 2/, () => plane.publish({ serial: 1 })],
      [/in place of a newer one/, () => plane.publish({ serial: good })],
      [/expired at/, () => plane.publish({ serial: 100, expiresAt: plane.now() - HOUR })],
      [/does not compile/, () => plane.publish({ config: { tenant: 'uncompilable' } })],
    ];

    for (const [problem, publish] of badBundles) {
      await publish();
      await expect.poll(() => reported().bundleProblem).toMatch(problem);
      expect([gateway.serial, reported().active.serial, gateway.link.expired()]).toEqual([good, good, false]);
    }

    const restarted = await restartOffline(gateway);
    expect([restarted.serial, restarted.link.expired()]).toEqual([good, false]);
    await plane.loopback.start();
    const next = await plane.publish();
    await expect.poll(reported).toMatchObject({ active: { serial: next }, bundleProblem: null });
  });

  test('a bundle lasts as long as its lease by signed time, however the clock is then set', async () => {
    await plane.publish({ expiresAt: plane.now() - HOUR });
    plane.lease = { renews: { serial: 2, expiresAt: plane.now() + HOUR } };
    const gateway = await startGateway();
    const isOnTime = ({ link }) => Math.abs(link.now() - plane.now()) < 5000 && !link.expired();
    expect(isOnTime(gateway)).toBe(true);

    for (const step of [DAY, -DAY]) {
      const before = gateway.link.now();
      setMachineClock(offset + step);
      expect(isOnTime(gateway)).toBe(true);
      expect(gateway.link.now()).toBeGreaterThanOrEqual(before);
    }

    expect(isOnTime(await restartOffline(gateway))).toBe(true);
  });
});

describe('trusted time', () => {
  test('does not run back to revive an expired bundle, by an older lease or across a restart', async () => {
    const gateway = await startGateway();
    const renews = { serial: 1, expiresAt: plane.now() + HOUR };
    await announce({ renews, issuedAt: plane.now() + 2 * HOUR });
    expect(gateway.link.expired()).toBe(true);

    await announce({ renews });
    expect(gateway.link.expired()).toBe(true);
    const before = gateway.link.now();
    const { link } = await restartOffline(gateway, () => setMachineClock(-DAY));

    expect(link.expired()).toBe(true);
    expect(link.now()).toBeGreaterThanOrEqual(before);
  });

  test('counts the time that a gateway was down, and recovers once connected if that was a wrong clock', async () => {
    const { link } = await restartOffline(await startGateway(), () => setMachineClock(8 * DAY));
    expect(link.expired()).toBe(true);

    await plane.loopback.start();

    await expect.poll(() => link.expired()).toBe(false);
    expect(Math.abs(link.now() - plane.now())).toBeLessThan(5000);
  });

  test("is not behind a machine's clock that is right", async () => {
    plane.beforeAnswer = () => sleep(30);
    const { link } = await startGateway();
    expect(Date.now()).toBeLessThanOrEqual(link.now());
  });
});

describe('a lease', () => {
  const revoking = (id, from = plane.now()) => ({ revocationSerial: 5, revokedKeys: [{ id, from }] });

  test.each([['nonce'], ['gatewayId'], ['tenantId']])('with another %s is ignored', async (field) => {
    const { link } = await startGateway();
    await announce({ ...revoking('key'), issuedAt: plane.now() + 30 * DAY, [field]: 'another' });
    expect([link.isRevoked('key'), link.expired()]).toEqual([false, false]);
  });

  test('revokes although its bundle is refused, and no older list or restart undoes that', async () => {
    const gateway = await startGateway();
    await plane.publish({}, alter);

    await announce(revoking('key'));
    await expect.poll(() => gateway.link.isRevoked('key')).toBe(true);
    await announce({ revocationSerial: 1, revokedKeys: [{ id: 'key', from: plane.now() + DAY }] });
    await announce({});

    expect(gateway.onRevocations).toHaveBeenCalledOnce();
    const { link } = await restartOffline(gateway);
    expect([link.isRevoked('key'), link.isRevoked('other')]).toEqual([true, false]);
  });

  test('can end a key later', async () => {
    const { link, onRevocations } = await startGateway();
    const from = plane.now() + 1000;
    await announce(revoking('rotated', from));

    await expect.poll(() => onRevocations).toHaveBeenCalled();

    expect(link.now()).toBeGreaterThanOrEqual(from);
    expect(link.isRevoked('rotated')).toBe(true);
  });
});

test.each([
  ['bundle', (text) => JSON.stringify({ jws: alter(JSON.parse(text).jws) })],
  ['bundle', (text) => text.slice(0, 50)],
  ['lease', (text) => text.slice(0, 20)],
])('a gateway whose stored %s is damaged waits for its control plane', async (name, damage) => {
  const spoil = () => temp.write(`${name}.json`, damage(fs.readFileSync(temp.join(`${name}.json`), 'utf8')));
  const signal = AbortSignal.timeout(1000);

  await expect(restartOffline(await startGateway(), spoil, { signal })).rejects.toThrow(/timeout/);

  expect(running.at(-1).serial).toBeUndefined();
  await plane.loopback.start();
  expect((await startGateway()).serial).toBe(1);
});

test('a refused bundle is fetched again now and then, and not in a loop', async () => {
  const gateway = await startGateway();
  await plane.publish({}, alter);
  await expect.poll(() => reported().bundleProblem).not.toBeNull();
  const before = plane.polls.length;

  await expect.poll(() => plane.polls.slice(before).some(({ bundleSerial }) => bundleSerial === 1)).toBe(true);

  expect(plane.polls.length - before).toBeLessThan(6);
  expect(gateway.serial).toBe(1);
});

test('a control plane that never answers holds up neither the start, nor a report, nor the stop', async () => {
  await (await startGateway()).stop();
  plane.beforeAnswer = () => latch().opened;

  const gateway = await startGateway();
  gateway.record(1);
  await gateway.link.report('crm', []);
  await gateway.stop();

  expect(gateway.serial).toBe(1);
  expect(await readGatewayStatus(temp.path)).toMatchObject({ spool: { backlogEvents: 1 } });
});

test("a report resolves with its bundle in force; offline, only each server's latest is kept for later", async () => {
  const gateway = await startGateway();
  const items = (name) => [{ kind: 'tool', name, definition: '{}', digest: name }];
  await gateway.link.report('crm', items('first'));
  expect(gateway.serial).toBe(2);

  await plane.loopback.stop();
  for (const name of ['second', 'third', 'fourth']) await gateway.link.report('crm', items(name));
  await plane.loopback.start();

  const reported = () => plane.catalogs.map((catalog) => catalog.items[0].name);
  await expect.poll(() => reported().at(-1)).toBe('fourth');
  // One attempt may have been on its way when the control plane came back.
  expect(reported().length).toBeLessThanOrEqual(3);
  await expect.poll(() => gateway.serial).toBe(1 + reported().length);
});

test('a burst of status changes reaches the control plane as one', async () => {
  const gateway = await startGateway();
  await waiting();
  const before = plane.polls.length;
  gateway.servers = [{ server: 'crm', state: 'healthy', problem: null, protocolVersion: null, serverVersion: null }];

  for (let count = 0; count < 100; count++) gateway.link.statusChanged();

  await expect.poll(() => reported().servers).toEqual(gateway.servers);
  expect(plane.polls.length - before).toBeLessThanOrEqual(2);
});

test('events ship by themselves, again after a failure, and at the stop', async () => {
  const gateway = await startGateway();
  const counts = () => plane.batches.map((batch) => JSON.parse(batch).count);
  plane.beforeAnswer = (path) => {
    if (path === syncPaths.audit && plane.batches.length === 1) throw new Error('lost');
  };

  gateway.record(1);
  await expect.poll(counts).toEqual([1, 1]);
  gateway.record(2);
  await gateway.stop();

  expect(counts()).toEqual([1, 1, 2]);
});

test('the status can be read on the machine, running or not, and holds no secret', async () => {
  await expect(readGatewayStatus(temp.path)).rejects.toMatchObject({ code: 'NO_GATEWAY' });
  const gateway = await startGateway();
  const status = () => readGatewayStatus(temp.path);
  expect(await status()).toMatchObject({ running: true, active: { serial: 1 }, controlPlane: { connected: true } });

  await plane.loopback.stop();
  await expect.poll(status).toMatchObject({ running: true, controlPlane: { connected: false } });
  expect((await status()).controlPlane.problem).toContain('cannot be reached');
  await gateway.stop();

  expect(await status()).toMatchObject({ running: false, name: 'edge', active: { serial: 1 } });
  const { privateKey } = JSON.parse(fs.readFileSync(temp.join('identity.json'), 'utf8'));
  expect(JSON.stringify(await status())).not.toMatch(new RegExp(`${privateKey.d}|enrol-secret`));
});

test('an older list of locks adds to those in force and lifts none, also after a restart', async () => {
  const [ada, bob] = ['ada', 'bob'].map((agent) => ({ agent, until: null }));
  plane.announce({ revocationSerial: 5, locks: [ada] });
  await (await startGateway()).stop();

  plane.announce({ revocationSerial: 4, locks: [bob] });
  const { link } = await startGateway();
  await expect.poll(() => link.locks()).toEqual([ada, bob]);

  plane.announce({ revocationSerial: 6, locks: [] });
  await expect.poll(() => link.locks()).toEqual([]);
});

describe('a rotated signing key', () => {
  test('signs no bundle, lease or further rotation that the gateway accepts', async () => {
    const gateway = await startGateway();
    const old = await plane.rotate();
    const serial = await plane.publish();
    await expect.poll(() => gateway.serial).toBe(serial);

    await plane.publish({}, undefined, old);
    await expect.poll(() => reported().bundleProblem).toContain('not signed by the expected key');

    const problem = async () => (await readGatewayStatus(temp.path)).controlPlane.problem;
    [plane.key, plane.successions] = [old, []];
    plane.announce({ revoked: true });
    await expect.poll(problem).toContain('not signed by the expected key');
    await plane.rotate();
    await plane.publish();
    await expect.poll(problem).toContain('did not hand over');
    expect([gateway.serial, gateway.link.revoked]).toEqual([serial, false]);
  });

  test('leaves its last bundle in force over a restart, until the new key has signed one', async () => {
    const gateway = await startGateway();
    await plane.rotate();
    await announce({ revocationSerial: 1 });
    await expect.poll(() => plane.polls.at(-1).signingKey.x).toBe(plane.key.x);

    expect((await restartOffline(gateway)).serial).toBe(gateway.serial);
  });
});

test('a skewed clock is reported until it is put right', async () => {
  await startGateway();
  const skew = setMachineClock(HOUR);
  await expect.poll(() => reported().warnings).toMatchObject([{ code: 'clock_skewed' }]);
  skew.mockRestore();
  await expect.poll(() => reported().warnings).toEqual([]);
});

import {
  deploy,
  isRunning,
  never,
  outcomeOf,
  refusalOf,
  startUpstream,
  TempDir,
  textOf,
  until,
} from '@toolgate/testkit';
import { describe, expect, test } from 'vitest';

const pidsOf = (upstream) => upstream.sessions.map((session) => session.process.pid);

function exit(call) {
  call.drop();
  return never;
}

test.each(['stdio', 'modern-stdio'])(
  'lines of a %s server that are not JSON-RPC are skipped and logged',
  async (transport) => {
    const chatter = [
      'Server listening on stdio',
      '',
      '\r',
      '{"level":"info","id":1,"msg":"a JSON log line"}',
      '[1, 2]',
      'null',
      '{"cut off',
    ];
    await using noisy = await startUpstream({
      transport,
      before: (call) => chatter.forEach((line) => call.write(line)),
    });
    await using acme = await deploy({ servers: { noisy } });
    const ada = await acme.connect();

    for (const n of [1, 2, 3]) expect(textOf(await ada.call('noisy__echo', { n }))).toBe(`{"n":${n}}`);
    await expect.poll(() => acme.gateway.logs).toContain('Server listening on stdio');
  },
);

test('a child that exits during a call fails that call without waiting for the timeout, and is started again', async () => {
  await using crm = await startUpstream({
    transport: 'stdio',
    tools: { echo: {}, crash: { run: (_, call) => exit(call) } },
  });
  await using acme = await deploy({ servers: { crm: crm.config({ timeout: '1h' }) } });
  const ada = await acme.connect();

  expect(refusalOf(await ada.call('crm__crash'))).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE', mayHaveRun: true });

  await expect.poll(() => acme.gateway.logs).toMatch(/(status|code)\W+1\b/i);
  await expect.poll(async () => outcomeOf(await ada.call('crm__echo')), { interval: 100 }).toBe('success');
});

test('a child that exits on initialize is started again with backoff, not once for each call', async () => {
  const starts = [];
  await using crm = await startUpstream({ transport: 'stdio' });
  await using acme = await deploy({ servers: { crm: crm.config({ timeout: '1h' }) } });
  const ada = await acme.connect();

  crm.script.before = (call) => call.method === 'initialize' && starts.push(call) && exit(call);
  for (let count = 0; count < 20; count++) {
    expect(refusalOf(await ada.call('crm__echo'))).toMatchObject({ code: 'UPSTREAM_UNAVAILABLE', mayHaveRun: false });
  }

  expect(starts.length).toBeLessThan(10);
  delete crm.script.before;
  await expect.poll(async () => outcomeOf(await ada.call('crm__echo')), { interval: 200 }).toBe('success');
});

test('a child that never got past initialize is reported with its exit status, and joins once it does', async () => {
  await using crm = await startUpstream({
    transport: 'stdio',
    before: (call) => call.method === 'initialize' && exit(call),
  });
  await using acme = await deploy({ servers: { crm: crm.config({ timeout: '1h' }) } });
  await expect
    .poll(() => acme.health())
    .toMatchObject({ crm: { state: 'unreachable', problem: expect.stringMatching(/\b1\b/) } });

  delete crm.script.before;

  const ada = await acme.connect();
  await expect.poll(() => ada.toolNames()).toEqual(['crm__echo']);
});

test('a child that exits on the probe for the modern era is served as a legacy one', async () => {
  await using crm = await startUpstream({
    transport: 'stdio',
    before: (call) => call.method === 'server/discover' && exit(call),
  });
  await using acme = await deploy({ servers: { crm } });

  expect(outcomeOf(await (await acme.connect()).call('crm__echo'))).toBe('success');
});

describe('a server that a script starts, and that ignores the end of its input and SIGTERM,', () => {
  test.concurrent.for([
    ['its removal from the config', (acme) => acme.apply({ servers: {} })],
    [
      'a change to its environment',
      (acme, config) => acme.apply({ servers: { crm: { ...config, env: { REGION: 'eu' } } } }),
    ],
    ['SIGTERM to the gateway', (acme) => acme.gateway.stop()],
    ['SIGINT to the gateway', (acme) => acme.gateway.stop('SIGINT')],
  ])('does not outlive %s', async ([, end], { expect }) => {
    await using dir = new TempDir();
    await using crm = await startUpstream({ transport: 'stdio' });
    const script = dir.write('start.sh', '"$@" --stubborn\necho stopped >&2\n');
    const config = crm.config({ command: ['sh', script, ...crm.command] });
    await using acme = await deploy({ servers: { crm: config } });
    await (await acme.connect()).call('crm__echo');
    const pids = pidsOf(crm);
    expect(pids.filter(isRunning)).not.toEqual([]);

    await end(acme, config);

    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  });
});

test('on SIGTERM, a call in flight is finished and recorded before the child ends', async () => {
  await using crm = await startUpstream({
    transport: 'stdio',
    tools: { slow: { run: () => until('the gateway to stop listening', isClosed).then(() => 'finished') } },
  });
  await using acme = await deploy({ servers: { crm } });
  const isClosed = () =>
    fetch(new URL('/readyz', acme.gateway.mcpUrl)).then(
      ({ ok }) => !ok,
      () => true,
    );
  const call = (await acme.connect()).call('crm__slow');
  await until('the call to arrive', () => crm.calls[0]);

  expect(await acme.gateway.stop()).toBe(0);

  expect(textOf(await call)).toBe('finished');
  expect(pidsOf(crm).filter(isRunning)).toEqual([]);
  expect(await acme.auditEventOf(await call)).toMatchObject({ result: 'success' });
});

test('a call that comes while a shared server is still starting waits for it', async () => {
  let started = Promise.resolve();
  await using crm = await startUpstream({ transport: 'stdio', before: () => started });
  await using acme = await deploy({ servers: { crm: crm.config({ shared: true }) } });
  let start;
  started = new Promise((resolve) => (start = resolve));
  await acme.gateway.restart();

  const ada = await acme.connect();
  const call = ada.call('crm__echo', { n: 1 });
  await ada.request('ping');
  start();
  expect(textOf(await call)).toBe('{"n":1}');
});

import {
  callIdOf,
  deploy,
  Dice,
  open,
  outcomeOf,
  refusalOf,
  soakSize,
  startLink,
  startUpstream,
  tireless,
  Traffic,
  until,
} from '@toolgate/testkit';
import { randomBytes } from 'node:crypto';
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const agents = { ada: tireless };
const limitFileSize = ({ pid }, bytes) => execFileSync('prlimit', ['--pid', String(pid), `--fsize=${bytes}:`]);

async function expectRecoveryWithAllRecorded(acme, ada, crm, served) {
  await expect
    .poll(async () => served.push(await ada.call('crm__echo')) && outcomeOf(served.at(-1)), { interval: 200 })
    .toBe('success');
  const ran = served.filter((reply) => outcomeOf(reply) === 'success').map(callIdOf);
  const events = await acme.audited(ran.length, ({ event }) => event === 'mcp.tool.executed');
  expect(events.map((event) => event.callId)).toEqual(ran);
  expect(crm.calls).toHaveLength(ran.length);
}

test('when the spool is full nothing runs, and calls resume once it has been shipped', async () => {
  await using link = await startLink();
  await using crm = await startUpstream();
  await using acme = await deploy({ servers: { crm }, agents }, { link, flags: ['--max-spool-bytes', '65536'] });
  const ada = await acme.connect();
  await link.stop();

  const replies = [];
  do replies.push(await ada.call('crm__echo'));
  while (outcomeOf(replies.at(-1)) === 'success' && replies.length < 5000);

  expect(refusalOf(replies.at(-1))).toMatchObject({ code: 'AUDIT_UNAVAILABLE', mayHaveRun: false });
  expect(crm.calls).toHaveLength(replies.length - 1);
  await link.start();
  await expectRecoveryWithAllRecorded(acme, ada, crm, replies);
});

// A limit on file size makes writes fail as on a full disk, also for root, who ignores permissions.
test.skipIf(spawnSync('prlimit', ['--version']).error)(
  'while the spool cannot be written nothing runs, and calls resume by themselves',
  async () => {
    await using crm = await startUpstream();
    await using acme = await deploy({ servers: { crm }, agents });
    const ada = await acme.connect();
    const replies = [await ada.call('crm__echo')];

    limitFileSize(acme.gateway, 0);
    for (let count = 0; count < 3; count++) {
      expect(refusalOf(await ada.call('crm__echo'))).toMatchObject({ code: 'AUDIT_UNAVAILABLE', mayHaveRun: false });
    }
    expect(crm.calls).toHaveLength(1);

    limitFileSize(acme.gateway, 'unlimited');
    await expectRecoveryWithAllRecorded(acme, ada, crm, replies);
  },
);

test('a flood of refused calls is answered with 429 instead of filling the spool, and spares other callers', async () => {
  await using crm = await startUpstream();
  await using acme = await deploy({ servers: { crm } });
  const [ada, bob] = [await acme.connect('ada'), await acme.connect('bob')];

  let recorded = 0;
  while (recorded < 10_000 && outcomeOf(await ada.call('crm__imaginary')) === 'error -32602') recorded++;
  for (let count = 0; count < 20; count++) expect(outcomeOf(await ada.call('crm__imaginary'))).toBe('HTTP 429');

  expect(outcomeOf(await bob.call('crm__imaginary'))).toBe('error -32602');
  await acme.gateway.stop();
  const events = await acme.audited(recorded + 1, (event) => event.agentId === 'ada');
  expect(events.slice(recorded)).toMatchObject([{ event: 'mcp.caller.throttled', count: 21 }]);
});

test.runIf(soakSize(0, 1))('with writes failing at random bytes under load, all that ran is in the log', async () => {
  const dice = new Dice('spool');
  await using link = await startLink();
  await using crm = await startUpstream({ before: () => dice.pause(30), tools: { low: {}, high: {} } });
  const low = { ...open, show: ['serial', 'text'] };
  const tools = { low, high: { ...low, risk: 'high', confirmation: 'no_confirmation_required' } };
  const flags = ['--max-spool-bytes', '65536'];
  await using acme = await deploy({ servers: { crm: crm.config({ tools }) }, agents }, { link, flags });
  const { gateway } = acme;
  const ada = acme.client('ada', { era: 'modern' });
  await using traffic = new Traffic(async (serial) => {
    const text = randomBytes(dice.between(0, 120)).toString('hex');
    return { ...(await ada.call(dice.pick(['crm__low', 'crm__high']), { serial, text })), serial };
  });
  async function untilSeen(outcome) {
    const from = traffic.replies.length;
    await until(outcome, () => traffic.replies.slice(from).map(outcomeOf).includes(outcome), 60_000);
  }
  const spool = join(gateway.dataDir, 'spool');
  const sizeOf = (name) => statSync(join(spool, name), { throwIfNoEntry: false })?.size ?? 0;
  const faults = [
    [() => link.stop(), () => link.start()],
    [() => limitFileSize(gateway, 0), () => limitFileSize(gateway, 'unlimited')],
    // This tears a record.
    [
      () => limitFileSize(gateway, Math.min(sizeOf(dice.pick(readdirSync(spool))), 4000) + dice.between(1, 500)),
      () => limitFileSize(gateway, 'unlimited'),
    ],
  ];

  for (let round = 0; round < 30; round++) {
    const [begin, end] = dice.pick(faults);
    await traffic.flow(dice.between(1, 40));
    await begin();
    await untilSeen('AUDIT_UNAVAILABLE');
    await dice.pause(300);
    if (dice.oneIn(5)) await gateway.stop(dice.pick(['SIGTERM', 'SIGKILL'])).then(() => gateway.start());
    await end();
    await untilSeen('success');
  }
  await traffic.stop();

  await until('a last call', async () => outcomeOf(await ada.call('crm__low', { serial: 0 })) === 'success');
  await acme.audited(1, ({ params, result }) => params?.serial === 0 && result === 'success');
  const events = await acme.tenant.auditEvents();
  const logged = events.filter(({ event }) => event === 'mcp.tool.executed').map(({ params }) => params.serial);
  const arrived = new Set(crm.calls.map(({ params }) => params.arguments.serial));
  expect(new Set(logged).size).toBe(logged.length);
  expect([...arrived].filter((serial) => !logged.includes(serial))).toEqual([]);
  expect(
    traffic.replies.filter((reply) => refusalOf(reply)?.mayHaveRun === false && arrived.has(reply.serial)),
  ).toEqual([]);
  expect(events.filter(({ event }) => event === 'audit.chain.broken')).toEqual([]);
});

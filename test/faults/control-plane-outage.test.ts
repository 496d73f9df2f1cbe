import { setTimeout as sleep } from 'node:timers/promises';
import {
  callIdOf,
  deploy,
  Dice,
  outcomeOf,
  refusalOf,
  soakSize,
  startControlPlane,
  startLink,
  startUpstream,
  tireless,
  Traffic,
} from '@toolgate/testkit';
import { expect, test } from 'vitest';
import { expectAllServedAndLogged } from './expect-logged.ts';

const agents = { ada: tireless };

test('calls go on without the control plane, across a restart, and every event arrives once', async () => {
  await using plane = await startControlPlane();
  await using crm = await startUpstream();
  await using acme = await deploy({ servers: { crm }, agents }, { plane });
  const ada = await acme.connect();

  await using before = new Traffic(() => ada.call('crm__echo'));
  await before.flow();
  await plane.stop();
  await before.flow(100);
  await before.stop();

  await acme.gateway.restart();

  await using after = new Traffic(() => ada.call('crm__echo'));
  await after.flow(100);
  await plane.start();
  await after.flow();

  const events = await expectAllServedAndLogged(acme, before, after);
  expect(events.map((event) => event.seq)).toEqual(events.map((_, index) => index + 1));
});

test('events whose acknowledgement is lost are stored once', async () => {
  await using link = await startLink();
  await using crm = await startUpstream();
  await using acme = await deploy({ servers: { crm } }, { link });
  const ada = await acme.connect();
  let lost = 0;
  link.rewrite = (path, body) => {
    if (path.endsWith('/audit') && ++lost <= 2) throw new Error('Lost on the way back');
    return body;
  };

  const replies = [await ada.call('crm__echo')];
  await expect.poll(() => lost).toBeGreaterThan(0);
  replies.push(await ada.call('crm__echo'));
  await expect.poll(() => lost).toBeGreaterThan(2);

  expect((await acme.audited(2)).map((event) => event.callId)).toEqual(replies.map(callIdOf));
});

test('a gateway that is cut off for longer than offlineFor refuses calls until it is back', async () => {
  await using link = await startLink();
  await using crm = await startUpstream();
  await using acme = await deploy({ servers: { crm }, offlineFor: '2s' }, { link });
  const ada = await acme.connect();
  const outcome = async () => outcomeOf(await ada.call('crm__echo'));

  // While it is connected, the same span passes without harm.
  for (let count = 0; count < 12; count++) {
    expect(await outcome()).toBe('success');
    await sleep(250);
  }

  await link.stop();
  await expect.poll(outcome, { interval: 200 }).toBe('CONFIG_EXPIRED');
  const arrivals = crm.calls.length;
  await acme.gateway.restart();
  const refused = await ada.call('crm__echo');
  expect(refusalOf(refused)).toMatchObject({ code: 'CONFIG_EXPIRED', mayHaveRun: false });
  expect(crm.calls).toHaveLength(arrivals);

  await link.start();
  await expect.poll(outcome, { interval: 200 }).toBe('success');
  expect(await acme.auditEventOf(refused)).toMatchObject({ event: 'mcp.tool.denied', reason: 'CONFIG_EXPIRED' });
});

test.runIf(soakSize(0, 1))('calls by key and by token go on through outages of random kinds and lengths', async () => {
  const dice = new Dice('outages');
  await using plane = await startControlPlane();
  await using link = await startLink();
  await using crm = await startUpstream({ tools: { echo: { run: () => dice.pause(20).then(() => 'done') } } });
  const people = {
    users: { dana: { email: 'dana@example.com' } },
    agents: { ...agents, desk: { ...tireless, users: ['dana'] } },
  };
  await using acme = await deploy({ servers: { crm }, ...people }, { plane, link });
  const byToken = { url: acme.urlOf('desk'), key: await acme.accessToken('dana', 'desk'), era: 'modern' };
  const clients = [await acme.connect(), acme.client('ada', { era: 'modern' }), acme.client('desk', byToken)];
  const traffic = [];
  const resume = () => traffic.push(acme.own(new Traffic(() => dice.pick(clients).call('crm__echo'))));
  const flow = () => traffic.at(-1).flow(dice.between(1, 150));
  const answering = (spoil) => [
    () => (link.rewrite = (_, body) => spoil(body)),
    () => (link.rewrite = (_, body) => body),
  ];
  const outages = [
    [() => plane.stop(), () => plane.start()],
    [() => plane.stop('SIGKILL'), () => plane.start()],
    [() => process.kill(plane.pid, 'SIGSTOP'), () => process.kill(plane.pid, 'SIGCONT')],
    [() => link.stop(), () => link.start()],
    answering(() => '<html>Bad gateway</html>'),
    answering((body) => body.slice(0, dice.between(0, body.length))),
    answering(() => {
      throw new Error('Lost on the way back');
    }),
  ];

  resume();
  for (let round = 0; round < 14; round++) {
    const [begin, end] = dice.pick(outages);
    if (dice.oneIn(2)) await acme.publish({ offlineFor: `${round + 1}d` });
    await flow();
    await begin();
    await flow();
    if (dice.oneIn(3)) {
      await traffic.at(-1).stop();
      await acme.gateway.stop(dice.pick(['SIGTERM', 'SIGKILL']));
      await acme.gateway.start();
      resume();
      await flow();
    }
    await end();
  }

  const events = await expectAllServedAndLogged(acme, ...traffic);
  expect(crm.calls).toHaveLength(events.length);
  await acme.apply({ offlineFor: '100d' });
});

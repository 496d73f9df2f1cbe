import {
  commandLine,
  deploy,
  Dice,
  eras,
  Owner,
  soakSize,
  startControlPlane,
  startFleet,
  startGateway,
  startUpstream,
  tireless,
  Traffic,
  transports,
  until,
} from '@toolgate/testkit';
import { expect, test } from 'vitest';
import { expectAllServedAndLogged } from './expect-logged.ts';

test('gateways behind a load balancer are restarted in turn under load, and no call or event is lost', async () => {
  await using crm = await startUpstream();
  const flags = ['--drain-delay', '2s'];
  await using acme = await deploy({ servers: { crm }, agents: { ada: tireless } }, { flags });
  await using second = await startGateway({ token: await acme.tenant.enroll('second'), flags });
  const gateways = [acme.gateway, second];
  const clients = new Map(gateways.map((gateway) => [gateway, acme.client('ada', { url: gateway.mcpUrl })]));
  const pool = new Set(gateways);
  await using traffic = new Traffic((serial) => clients.get([...pool][serial % pool.size]).call('crm__echo', {}));

  for (const gateway of gateways) {
    await traffic.flow(8);
    const exit = gateway.stop();
    await until('the probe to fail', async () => (await fetch(new URL('/readyz', gateway.mcpUrl))).status === 503);
    // One more call that was routed before the balancer knew.
    const late = clients.get(gateway).call('crm__echo', {});
    pool.delete(gateway);
    traffic.replies.push(await late);
    expect(await exit).toBe(0);
    await gateway.start();
    pool.add(gateway);
  }

  await expectAllServedAndLogged(acme, traffic);
}, 180_000);

test.runIf(soakSize(0, 1))('restarts at random moments drop no slow or streaming call, on any transport', async () => {
  const dice = new Dice('restarts');
  await using owner = new Owner();
  async function run(_, call) {
    for (let step = dice.pick([0, 0, 1, 6]); step > 0; step--)
      await dice.pause(400).then(() => call.progress(7 - step));
    return 'done';
  }
  const fleet = await startFleet(owner, { tools: { work: { run } } });
  const plane = owner.own(await startControlPlane());
  const options = {
    flags: ['--drain-delay', '500ms'],
    allowCommands: Object.values(fleet).map(({ command }) => commandLine(command)),
  };
  const acme = owner.own(await deploy({ servers: fleet, agents: { ada: tireless } }, { plane, ...options }));
  const gateways = [
    acme.gateway,
    owner.own(await startGateway({ token: await acme.tenant.enroll('second'), ...options })),
  ];
  const clientsOf = ({ mcpUrl: url }) => Promise.all(eras.map((era) => acme.connect('ada', { url, era })));
  const clients = await Promise.all(gateways.map(clientsOf));
  const pool = new Set(clients);
  const call = (serial) =>
    dice.pick(dice.pick([...pool])).call(`${dice.pick(transports)}__work`, {}, { meta: { progressToken: serial } });
  const traffic = Array.from({ length: 8 }, () => owner.own(new Traffic(call)));

  for (let round = 0; round < 14; round++) {
    const index = dice.between(0, 1);
    if (dice.oneIn(3)) await acme.publish({ offlineFor: `${round + 1}d` });
    await dice.pause(600);
    const planeIsBack = dice.oneIn(3) && plane.stop().then(() => plane.start());
    const exit = gateways[index].stop();
    await dice.pause(200);
    pool.delete(clients[index]);
    expect(await exit).toBe(0);
    await gateways[index].start();
    pool.add(clients[index]);
    await planeIsBack;
  }

  const events = await expectAllServedAndLogged(acme, ...traffic);
  expect(new Set(events.map(({ result }) => result))).toEqual(new Set(['success']));
});

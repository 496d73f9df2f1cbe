import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  accessTokenOf,
  connectRaw,
  deploy,
  Dice,
  eras,
  never,
  open,
  outcomeOf,
  runCli,
  soakSize,
  startGateway,
  startLink,
  startUp,
  startUpstream,
  tireless,
  Traffic,
} from '@toolgate/testkit';
import { expect, test } from 'vitest';

const WITHIN_TWO_SECONDS = { timeout: 2000 };
const echo = async (client) => outcomeOf(await client.call('crm__echo', {}));
const local = ({ dataDir }, ...args) => runCli(['gateway', ...args, '--data-dir', dataDir, '--json']);

test('a lock or a revocation holds within 2 s in open sessions on two gateways, though one refuses its bundle', async () => {
  await using crm = await startUpstream();
  await using link = await startLink();
  await using acme = await deploy({ servers: { crm } }, { link });
  await using second = await startGateway({ token: await acme.tenant.enroll('second') });
  const { api } = acme.tenant;
  const sessionsOf = (agent) => Promise.all([acme.connect(agent), acme.connect(agent, { url: second.mcpUrl })]);
  const [ada, bob] = [await sessionsOf('ada'), await sessionsOf('bob')];
  link.rewrite = (_, body) => body.replace('"bundle":"', '"bundle":"x');
  await acme.publish({ timezone: 'Europe/Berlin' });
  await expect.poll(async () => (await acme.status()).bundleProblem).toMatch(/signed/);

  await api.locks.lock({ agent: 'ada' }, { waitMs: 0 });
  await expect.poll(() => Promise.all(ada.map(echo)), WITHIN_TWO_SECONDS).toEqual(['LOCKED', 'LOCKED']);
  expect(await Promise.all(bob.map(echo))).toEqual(['success', 'success']);

  const [key] = await api.keys.list({ agent: 'bob' }).toArray();
  await api.keys.revoke(key.id);
  await expect.poll(() => Promise.all(bob.map(echo)), WITHIN_TWO_SECONDS).toEqual(['HTTP 401', 'HTTP 401']);

  await second.stop();
  expect((await api.locks.lock({ server: 'crm' })).pendingGateways).toEqual(['second']);
  await link.stop();
  await acme.gateway.stop('SIGKILL');
  await acme.gateway.start();
  expect(await echo(ada[0])).toBe('LOCKED');
});

test("the operator's lock works offline, outlives restarts and bundles, and is lifted only on that machine", async () => {
  await using crm = await startUpstream();
  await using link = await startLink();
  const config = { users: { dana: { email: 'dana@example.com' } }, agents: { ada: { user: 'dana' }, bob: {} } };
  await using acme = await deploy({ servers: { crm }, ...config }, { link });
  const { gateway, tenant } = acme;
  const [ada, bob] = [await acme.connect('ada'), await acme.connect('bob')];
  await link.stop();

  expect((await local(gateway, 'lock', '--agent', 'adda')).code).toBe(1);
  const locked = await local(gateway, 'lock', '--user', 'dana', '--reason', 'lost laptop');
  expect(locked.json()).toMatchObject([{ gateway: 'confirmed' }]);
  expect([await echo(ada), await echo(bob)]).toEqual(['LOCKED', 'success']);

  await gateway.stop();
  expect((await local(gateway, 'lock', '--server', 'crm', '--for', '1h')).json()).toMatchObject([
    { gateway: 'stopped' },
  ]);
  expect((await local(gateway, 'status')).json()[0].localLocks).toHaveLength(2);
  await gateway.start();
  expect(await echo(bob)).toBe('LOCKED');
  await local(gateway, 'unlock', '--server', 'crm');

  await link.start();
  await acme.apply({ timezone: 'Europe/Berlin' });
  await tenant.api.locks.lock({ user: 'dana' });
  expect((await tenant.cli('unlock', '--user', 'dana')).stderr).toContain('operator of gateway main');
  expect((await acme.status()).localLocks).toMatchObject([{ user: 'dana@example.com', reason: 'lost laptop' }]);
  expect([await echo(ada), await echo(bob)]).toEqual(['LOCKED', 'success']);

  const folder = join(gateway.dataDir, 'locks');
  writeFileSync(join(folder, readdirSync(folder)[0]), '{"us');
  await expect.poll(() => echo(bob)).toBe('LOCKED');
  await local(gateway, 'lock', '--user', 'dana');
  await local(gateway, 'unlock', '--user', 'Dana@example.com');
  expect([await echo(ada), await echo(bob)]).toEqual(['success', 'success']);
});

test("the operator's lock takes the data folder of `up`, and no folder without a gateway", async () => {
  await using crm = await startUpstream();
  await using up = await startUp({ config: { tenant: 'acme', servers: { crm: crm.config() }, agents: { ada: {} } } });
  await using ada = await connectRaw({ url: up.ready.mcpUrl, key: up.ready.agentKeys.ada });

  expect((await local({ dataDir: up.home.path }, 'lock', '--all')).stdout).toContain('NO_GATEWAY');
  await local(up, 'lock', '--all');
  expect(await echo(ada)).toBe('LOCKED');
});

test.runIf(soakSize(0, 1))('random locks and revocations hold within 2 s on three busy gateways', async () => {
  const dice = new Dice('locks');
  const names = Array.from({ length: 150 }, (_, index) => `agent-${index}`);
  await using crm = await startUpstream({ tools: { echo: {}, send: {}, hang: { run: () => never } } });
  await using link = await startLink();
  const server = crm.config({ shared: true, timeout: '10m', tools: { '*': open, send: { ...open, risk: 'high' } } });
  const config = {
    servers: { crm: server },
    users: { dana: { email: 'dana@example.com' } },
    agents: {
      ...Object.fromEntries(names.map((name) => [name, tireless])),
      bystander: tireless,
      desk: { ...tireless, users: ['dana'] },
    },
    approvals: { wait: '10m', maxOpen: 1000 },
  };
  await using acme = await deploy(config, { link });
  const { api } = acme.tenant;
  const enrol = async (name) => acme.own(await startGateway({ token: await acme.tenant.enroll(name) }));
  const gateways = [acme.gateway, await enrol('second'), await enrol('third')];
  const bystanders = gateways.map(({ mcpUrl: url }) => acme.client('bystander', { url, era: 'modern' }));
  await using traffic = new Traffic(() => dice.pick(bystanders).call('crm__echo'));
  // A tenant's first token needs a new bundle, and from here on one gateway refuses those.
  await acme.accessToken('dana', 'desk');
  await api.gateways.waitForSync();
  link.rewrite = (_, body) => body.replace('"bundle":"', '"bundle":"x');

  const locking = (selector) => ({
    outcome: 'LOCKED',
    begin: () => api.locks.lock(selector, { waitMs: 0 }),
    end: () => api.locks.unlock(selector, { waitMs: 0 }),
  });
  async function signedIn(wayFor) {
    // A token is for one gateway.
    const url = new URL('/agents/desk/mcp', dice.pick(gateways).mcpUrl).href;
    const key = await accessTokenOf(acme.issuer, await acme.person('dana'), 'desk', { resource: url });
    const { grant } = JSON.parse(Buffer.from(key.split('.')[1], 'base64url').toString());
    return { key, urls: [url, url], ...wayFor(grant) };
  }
  const revokeKeyOf = async (agent) => api.keys.revoke((await api.keys.list({ agent }).toArray())[0].id);
  const ways = {
    agent: (agent) => locking({ agent }),
    'agent and server': (agent) => locking({ agent, server: 'crm' }),
    key: (agent) => ({ outcome: 'HTTP 401', begin: () => revokeKeyOf(agent) }),
    user: () => signedIn(() => locking({ user: 'dana' })),
    grant: () => signedIn((grant) => ({ outcome: 'HTTP 401', begin: () => api.oauth.revokeGrant(grant) })),
  };

  for (const [round, agent] of names.entries()) {
    const [kind, prepare] = dice.entry(ways);
    const {
      key = acme.tenant.agentKeys[agent],
      urls = gateways.map(({ mcpUrl }) => mcpUrl),
      outcome,
      begin,
      end,
    } = await prepare(agent);
    const sessions = await Promise.all(urls.map((url) => acme.connect(agent, { url, key, era: dice.pick(eras) })));
    const outcomes = async () => [...new Set(await Promise.all(sessions.map(echo)))];
    const soon = { ...WITHIN_TWO_SECONDS, message: `${kind}, in round ${round}` };
    expect(await outcomes()).toEqual(['success']);

    const caller = dice.pick(sessions);
    await caller.call('crm__send', { round });
    const ended = [];
    // Either ends a wait for approval. Only a lock also cancels a call that is running.
    const unfinished = outcome === 'LOCKED' ? ['crm__send', 'crm__hang'] : ['crm__send'];
    for (const tool of unfinished) caller.call(tool, { round }).then((reply) => ended.push(outcomeOf(reply)), String);
    if (dice.oneIn(3)) await acme.publish({ offlineFor: `${round + 1}d` });
    await dice.pause(50);
    await begin();

    await expect.poll(async () => [await outcomes(), ended.length], soon).toEqual([[outcome], unfinished.length]);
    expect(ended).not.toContain('success');
    await dice.pause(30);
    expect(await outcomes()).toEqual([outcome]);
    await end?.();
    await expect.poll(outcomes, soon).toEqual([end ? 'success' : outcome]);
  }

  await traffic.stop();
  expect([traffic.failures, new Set(traffic.replies.map(outcomeOf))]).toEqual([[], new Set(['success'])]);
});

import {
  deploy,
  Dice,
  FakeClock,
  open,
  outcomeOf,
  soakSize,
  startGateway,
  startLink,
  startUpstream,
  tireless,
  Traffic,
} from '@toolgate/testkit';
import { expect, test } from 'vitest';
import { expectAllServedAndLogged } from './expect-logged.ts';

const base64url = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

/** Notes the bundles that pass the link, and lets `replace` swap them. */
function watchBundles(link) {
  const watcher = { seen: [], replace: (bundle) => bundle };
  link.rewrite = (path, body) => {
    const answer = path.endsWith('/poll') && JSON.parse(body);
    if (!answer.bundle) return body;
    watcher.seen.push(answer.bundle);
    return JSON.stringify({ ...answer, bundle: watcher.replace(answer.bundle) });
  };
  return watcher;
}

const documentOf = (bundle) => JSON.parse(Buffer.from(bundle.split('.')[1], 'base64url').toString());
const unsignedHeader = base64url({ alg: 'none', typ: 'toolgate-bundle' });

function withAllScopes(bundle) {
  const [header, , signature] = bundle.split('.');
  const document = documentOf(bundle);
  document.config.agents.ada.scopes = ['*'];
  return [header, base64url(document), signature];
}

test('bundles that are altered, unsigned, older or for another tenant are refused, and the last good one stays', async () => {
  await using crm = await startUpstream({ tools: { read: {}, erase: {} } });
  const servers = { crm: crm.config({ tools: { read: open, erase: { ...open, scopes: ['erase'] } } }) };
  await using link = await startLink();
  await using otherLink = await startLink();
  const [bundles, otherBundles] = [watchBundles(link), watchBundles(otherLink)];
  await using acme = await deploy({ servers }, { link });
  await using _other = await deploy({ servers }, { link: otherLink });
  const permissive = bundles.seen.at(-1);
  await acme.apply({ agents: { ada: {} } });
  const ada = await acme.connect();
  const { configVersion } = await acme.status();

  const forgeries = [
    [/signed/, (bundle) => withAllScopes(bundle).join('.')],
    [/older/, () => permissive],
    [/signed/, (bundle) => `${unsignedHeader}.${withAllScopes(bundle)[1]}.`],
    [/older/, () => permissive],
    [/signed/, () => otherBundles.seen.at(-1)],
  ];
  for (const [index, [why, forge]] of forgeries.entries()) {
    bundles.replace = forge;
    await acme.publish({ agents: { ada: { scopes: [`round-${index}`] } } });

    await expect.poll(() => acme.status()).toMatchObject({ configVersion, bundleProblem: expect.stringMatching(why) });
    expect(await ada.toolNames()).toEqual(['crm__read']);
  }

  await acme.gateway.restart();
  expect(await ada.toolNames()).toEqual(['crm__read']);

  bundles.replace = (bundle) => bundle;
  await acme.apply({ agents: { ada: { scopes: ['erase'] } } });
  expect(await ada.toolNames()).toEqual(['crm__erase', 'crm__read']);
  expect((await acme.status()).bundleProblem).toBeNull();
});

test.runIf(soakSize(0, 1))('no random forgery is in force for even one call, while the clock jumps', async () => {
  const dice = new Dice('forgeries');
  await using clock = new FakeClock();
  await using crm = await startUpstream({ tools: { read: {}, erase: {} } });
  const server = crm.config({ tools: { read: open, erase: { ...open, scopes: ['erase'] } } });
  const servers = { crm: server, far: { ...server, group: 'far' } };
  const agentsWith = (...scopes) => ({ agents: { ada: { ...tireless, scopes }, bob: { scopes: [] } } });
  await using link = await startLink();
  await using otherLink = await startLink();
  const [bundles, foreign] = [watchBundles(link), watchBundles(otherLink)];
  await using acme = await deploy({ servers, ...agentsWith('erase') }, { link, env: clock.env });
  await using _otherTenant = await deploy({ servers }, { link: otherLink });
  const { token } = await acme.tenant.api.gateways.enroll({ name: 'far', group: 'far' });
  await using _otherGroup = await startGateway({ token, controlPlaneUrl: otherLink.url });
  await acme.apply(agentsWith());

  // Every bundle that lets ada erase is forged on its way, so she never may.
  const permits = (bundle) => documentOf(bundle).config.agents.ada.scopes.includes('erase');
  const outdated = bundles.seen.filter(permits);
  const forgeries = {
    altered(bundle) {
      // The last character has bits to spare.
      const at = dice.between(0, bundle.length - 2);
      return bundle.slice(0, at) + dice.pick('AZaz09-_.= '.replace(bundle[at], '')) + bundle.slice(at + 1);
    },
    cut: (bundle) => bundle.slice(0, dice.between(1, bundle.length - 1)),
    unsigned: (bundle) => `${unsignedHeader}.${bundle.split('.')[1]}.`,
    spliced: (bundle) => bundle.replace(/[^.]+$/, dice.pick(outdated).split('.')[2]),
    older: () => dice.pick(outdated),
    foreign: () => dice.pick(foreign.seen.slice(-3)),
  };
  const [ada, traffic] = [acme.client('ada', { era: 'modern' }), []];
  async function listAndRead() {
    expect(await ada.toolNames()).toEqual(['crm__read']);
    return ada.call('crm__read');
  }
  const resume = () => traffic.push(acme.own(new Traffic(listAndRead)));

  resume();
  for (let round = 0; round < 40; round++) {
    const [kind, forge] = dice.entry(forgeries);
    const { configVersion } = await acme.status();
    if (dice.oneIn(3)) clock.set(dice.between(-24, 24));
    bundles.replace = (bundle) => (permits(bundle) ? forge(bundle) : bundle);
    await acme.publish(agentsWith('erase', `round-${round}`));
    await expect
      .poll(() => acme.status(), { message: `${kind}, in round ${round}` })
      .toMatchObject({ configVersion, bundleProblem: expect.any(String) });
    if (dice.oneIn(6)) {
      await traffic.at(-1).stop();
      await acme.gateway.stop(dice.pick(['SIGTERM', 'SIGKILL']));
      await acme.gateway.start();
      resume();
      await traffic.at(-1).flow(4);
    }
    await acme.apply(agentsWith(`round-${round}`));
    outdated.push(bundles.seen.findLast(permits));
  }

  await expectAllServedAndLogged(acme, ...traffic);
  expect(outcomeOf(await ada.call('crm__erase'))).toBe('error -32602');
});

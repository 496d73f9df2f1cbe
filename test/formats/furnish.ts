import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type ControlPlane,
  deploy,
  type Owner,
  postAuth,
  startIdentityProvider,
  startLink,
  startOAuthServer,
  startUpstream,
  until,
} from '@toolgate/testkit';
import { startReceiver } from '@toolgate/testkit/receivers';

/** So that nothing that the test looks for has run out on the day when it opens the fixture. */
const FOR_GOOD = '36500d';

export const crmTools = { read: {}, send: {}, refund: {} };
const entries = {
  read: { risk: 'low', scopes: [], labels: ['untrusted'] },
  other: { risk: 'low', scopes: [] },
  send: { risk: 'low', scopes: [], labels: ['outbound'] },
  refund: { risk: 'high', scopes: [], confirmation: 'admin_approval_required' },
};

/** Does what a browser would, from the console's sign-in page to the provider and back. */
async function signInAt(url: string, tenant: string, account: string): Promise<void> {
  const cookies = new Map<string, string>();
  const keep = (response: Response) => {
    for (const [pair] of response.headers.getSetCookie().map((each) => each.split(';'))) {
      cookies.set(pair!.split('=')[0]!, pair!);
    }
    return response;
  };
  let next: string | null = ((await keep(await postAuth(url, 'provider', { tenant })).json()) as { url: string }).url;
  for (let at = new URL(next); next; at = new URL(next ?? '', at)) {
    const form = at.pathname.startsWith('/interaction/') && { method: 'POST', body: new URLSearchParams({ account }) };
    const headers = { cookie: [...cookies.values()].join('; ') };
    next = keep(await fetch(at, { redirect: 'manual', headers, ...form })).headers.get('location');
  }
}

/** Uses every feature that stores something. The gateway ends up cut off, with events still to ship. */
export async function furnish(owner: Owner, plane: ControlPlane) {
  const [link, hook, oauth] = [await startLink(), await startReceiver(), await startOAuthServer()];
  const tools: Record<string, object> = { ...crmTools, other: {} };
  const crm = await startUpstream({ tools });
  const notes = await startUpstream({ intercept: oauth.protect });
  const idp = await startIdentityProvider(plane.url, {
    erik: { email: 'erik@example.com', groups: ['staff'] },
  });
  for (const part of [link, hook, oauth, crm, notes, idp]) owner.own(part);
  const agent = { scopes: ['*'] };
  const config = {
    untrustedFor: FOR_GOOD,
    retention: { default: FOR_GOOD },
    servers: { crm: crm.config({ tools: entries }), notes: notes.config({ auth: { delegated: {} } }) },
    users: { dana: { email: 'dana@example.com' } },
    clients: { backend: { agent: 'ada' } },
    agents: { ada: agent, bob: agent, cy: agent, di: agent, desk: { users: ['dana'], ...agent } },
    budgets: [{ name: 'daily', tools: ['crm__*'], sum: '1', max: 1000, per: '1d' }],
    notifications: { soc: { type: 'webhook', url: hook.url, signingKey: { secret: 'HOOK' } } },
    approvals: { wait: '10ms' },
  };
  const acme = owner.own(await deploy(config, { plane, link }));
  const { api, slug } = acme.tenant;
  const [ada, bob] = [await acme.connect('ada'), await acme.connect('bob')];

  await api.planeSecrets.set({
    name: 'HOOK',
    origin: new URL(hook.url).origin,
    value: `whsec_${randomBytes(24).toString('base64')}`,
  });
  await api.secrets.set(
    { name: 'CRM', value: 'throwaway', destinations: ['https://crm.example.com'] },
    await api.secrets.groupKey(),
  );
  await api.oauth.createClientSecret('backend');
  await api.evidence.placeHold({ reason: 'An example' });
  await api.gateways.enroll({ name: 'spare' });
  for (const role of ['analyst', 'auditor'] as const) await api.users.invite('sam@example.com', { role });

  const dana = await acme.person('dana');
  await acme.accessToken('dana', 'desk');
  for (let round = 0; round < 2; round++) {
    const { searchParams: answer } = oauth.allow((await dana.api.connections.start('notes')).url, 'dana');
    const [code, state, issuer] = ['code', 'state', 'iss'].map((name) => answer.get(name)!);
    await dana.api.connections.finish({ server: 'notes', code: code!, state: state!, issuer });
  }
  await dana.api.connections.start('notes');
  await dana.api.stepUp.createRecoveryCodes();
  await dana.api.stepUp.addTotp();
  await dana.prove('account');
  await postAuth(plane.url, 'sign-in', { tenant: slug, email: 'dana@example.com', password: 'wrong' });

  await ada.call('crm__read');
  await bob.call('crm__refund');
  const [request] = await api.approvals.list().toArray();
  await api.approvals.approve(request!.id);
  await api.consents.revoke(request!.id);
  await bob.call('crm__refund');

  tools.other = { description: 'Changed after it was pinned.' };
  await acme.gateway.restart();
  const alert = await until('an alert', async () => (await api.alerts.list().toArray())[0], 60_000);
  await api.alerts.suppress(alert.id, '1h');

  await api.planeSecrets.set({ name: 'OIDC_SECRET', origin: idp.issuer, value: idp.clientSecret });
  await acme.apply({ identity: idp.config({ staff: 'employee' }) });
  await signInAt(plane.url, slug, 'erik');

  await api.keys.revoke((await api.keys.list({ agent: 'bob' }).toArray())[0]!.id);
  await api.locks.lock({ agent: 'cy' }, { waitMs: 30_000 });
  await acme.audited(3);
  // Gives the jobs that derive rows from the log a turn.
  await sleep(65_000);

  await link.stop();
  await acme.client('di', { era: 'modern' }).call('crm__unknown');
  await acme.gateway.stop();
  return acme;
}

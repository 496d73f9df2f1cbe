import { randomUUID } from 'node:crypto';
import { likeEntra, startIdentityProvider } from '@toolgate/testkit/identity-provider';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startTestPlane } from '../../testing/test-plane.ts';
import { RecheckJob } from '../sign-in/provider/recheck.jobs.ts';

const audience = 'https://mcp.example.com';
const tid = randomUUID();
const users = { dana: { email: 'dana@example.com', role: 'viewer' } };
let plane, entra, okta;

async function tenantAt(idp) {
  const tenant = await plane.createTenant();
  const config = { identity: { ...idp.config({ sales: 'employee' }), audience, scopes: ['email', 'groups'] }, users };
  await tenant.apply(config);
  await tenant.admin.planeSecrets.set({ name: 'OIDC_SECRET', origin: idp.issuer, value: idp.clientSecret });
  const gateway = await tenant.enroll();
  return {
    ...tenant,
    idp,
    gateway,
    signIn: async (name) =>
      (await (await idp.signIn({ url: plane.url, slug: tenant.slug }, name))?.users.me())?.user.id,
    call: async (name) => gateway.userBehind(await idp.accessToken(name, audience)),
    statusOf: async (id) => (await tenant.admin.users.get(id)).status,
  };
}

beforeAll(async () => {
  plane = await startTestPlane({ allowPrivateHosts: ['127.0.0.1'] });
  const providers = [likeEntra, {}].map((overrides) => startIdentityProvider(plane.url, {}, overrides));
  [entra, okta] = await Promise.all(providers.map(async (idp) => tenantAt(await idp)));
});
afterAll(() => Promise.all([plane.stop(), entra.idp.server.stop(), okta.idp.server.stop()]));

function atEntra(email = `${randomUUID()}@example.com`, more = { xms_edov: true }) {
  const oid = randomUUID();
  const claims = { uti: 'u', tid, oid, ...more };
  entra.idp.accounts[oid] = { email, groups: ['sales'], claims };
  return { at: entra, claims, signIn: () => entra.signIn(oid), call: () => entra.call(oid) };
}

function atOkta() {
  const [uid, login] = [`00u${randomUUID()}`, `${randomUUID()}@example.com`];
  okta.idp.accounts[uid] = { email: `mail-${login}`, groups: ['sales'] };
  okta.idp.accounts[login] = { groups: ['sales'], claims: { cid: 'client', uid } };
  return { at: okta, signIn: () => okta.signIn(uid), call: () => okta.call(login) };
}

/** Leaves the two rows that 0.1.0 made of someone who came both ways. */
async function storedTwice(person) {
  const forget = (id) => plane.sql('UPDATE users SET account = NULL WHERE id = $1', [id]);
  const byToken = await person.call();
  await forget(byToken);
  const bySignIn = await person.signIn();
  await forget(bySignIn);
  expect(bySignIn).not.toBe(byToken);
  return { byToken, bySignIn };
}

const personAt = { 'Entra ID': atEntra, Okta: atOkta };

test.each([
  ['Entra ID', 'signIn', 'call'],
  ['Entra ID', 'call', 'signIn'],
  ['Okta', 'call', 'signIn'],
])('at %s, %s and then %s are one user, whom disabling stops both ways', async (provider, first, second) => {
  const person = personAt[provider]();
  const id = await person[first]();
  expect([await person[second](), await person.call()]).toEqual([id, id]);

  await person.at.admin.users.disable(id);
  expect([await person.call(), await person.signIn()]).toEqual([undefined, undefined]);
});

test.each([
  ['Entra ID', 'byToken'],
  ['Okta', 'bySignIn'],
])('at %s, someone stored twice and disabled %s is out until enabled', async (provider, which) => {
  const person = personAt[provider]();
  const { admin, statusOf } = person.at;
  const ids = await storedTwice(person);
  await admin.users.disable(ids[which]);

  expect([await person.call(), await person.signIn()]).toEqual([undefined, undefined]);
  expect(await Promise.all(Object.values(ids).map(statusOf))).toEqual(['disabled', 'disabled']);

  await admin.users.enable(ids[which]);
  expect([await person.signIn(), await person.call()]).toEqual([ids.bySignIn, ids.bySignIn]);
});

test('a lock or an erasure takes both ids of someone stored twice', async () => {
  const person = atOkta();
  const { byToken, bySignIn } = await storedTwice(person);
  await okta.admin.locks.lock({ user: byToken }, { waitMs: 0 });

  expect(await person.call()).toBe(bySignIn);
  const { lease } = await okta.gateway.poll();
  expect(lease.locks.map(({ user }) => user)).toEqual(expect.arrayContaining([byToken, bySignIn]));
  expect((await okta.admin.privacy.erasePerson(bySignIn, 'They asked')).userIds).toEqual([bySignIn, byToken]);
});

test('the account of someone disabled is learnt without them, and gateways then ask about their address', async () => {
  const person = atEntra();
  const { byToken, bySignIn } = await storedTwice(person);
  await entra.admin.users.disable(bySignIn);
  await plane.sql('UPDATE users SET revoked_before = NULL WHERE id = $1', [byToken]);
  await plane.sql(`UPDATE provider_links SET checked_at = now() - interval '1 hour' WHERE user_id = $1`, [bySignIn]);
  await plane.runJob(RecheckJob);

  const voided = async () => (await entra.gateway.poll()).lease.revokedUsers.map(({ id }) => id);
  await expect.poll(voided).toContain(byToken);
  expect(await person.call()).toBeUndefined();
});

test('an address joins no two accounts', async () => {
  const [first, second] = [atEntra('reused@example.com'), atEntra('reused@example.com')];
  await entra.admin.users.disable(await first.call());
  expect(await entra.statusOf(await second.signIn())).toBe('active');
});

test("a sign-in's verified address still links a listed person who came first by a token without one", async () => {
  const person = atEntra('dana@example.com', {});
  await person.call();
  person.claims.xms_edov = true;
  const id = await person.signIn();

  expect(await entra.admin.users.get(id)).toMatchObject({ name: 'dana', role: 'viewer' });
  expect(await person.call()).toBe(id);
});

test('a token of Entra ID that names no account serves only someone known by its sub', async () => {
  const [known, unknown] = [atEntra(), atEntra()];
  const id = await known.call();
  for (const { claims } of [known, unknown]) Object.assign(claims, { oid: undefined, tid: undefined });
  expect([await known.call(), await unknown.call()]).toEqual([id, undefined]);
});

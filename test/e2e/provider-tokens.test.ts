import { deploy, outcomeOf, startIdentityProvider, startLink, startUpstream } from '@toolgate/testkit';
import { suiteOwner } from '@toolgate/testkit/vitest';
import { beforeAll, expect, test } from 'vitest';

const suite = suiteOwner();
const audience = 'https://mcp.example.com';
const account = (name, ...groups) => [name, { email: `${name}@example.com`, groups }];
const accounts = Object.fromEntries([
  ...['ann', 'ben', 'cat', 'dev', 'eve'].map((name) => account(name, 'sales')),
  account('guest', 'visitors'),
  account('dana', 'visitors'),
]);
let acme, crm, idp, link, identity;

beforeAll(async () => {
  crm = suite.own(await startUpstream({ tools: { find: {}, note: {} } }));
  link = suite.own(await startLink());
  const tools = { find: { risk: 'low', scopes: ['crm:read'] }, note: { risk: 'medium', scopes: ['crm:write'] } };
  const agents = { sales: { users: ['group:sales', 'dana'], scopes: ['*'] }, board: { users: ['role:manager'] } };
  const users = { dana: { email: 'dana@example.com', role: 'viewer' } };
  acme = suite.own(await deploy({ servers: { crm: crm.config({ tools }) }, agents, users }, { link }));
  idp = suite.own(await startIdentityProvider(acme.tenant.url, accounts));
  identity = { issuer: idp.issuer, clientId: idp.clientId, roles: { sales: 'employee' } };
  await acme.apply({ identity: { ...identity, audience } });
});

const at = (key, agent = 'sales') => acme.client(agent, { url: acme.urlOf(agent), key, era: 'modern' });
const outcomeWith = async (key, agent) => outcomeOf(await at(key, agent).call('crm__find'));

test("the provider's token calls as its person, under a random id, and never goes upstream", async () => {
  const token = await idp.accessToken('ann', audience);
  const { userId, clientId } = await acme.auditEventOf(await at(token).call('crm__find'));

  expect(await acme.tenant.api.users.get(userId)).toMatchObject({ email: 'ann@example.com', role: 'employee' });
  expect(clientId).toBe(idp.clientId);
  expect(JSON.stringify([crm.requests, crm.received])).not.toContain(token);
  expect(await at(await idp.accessToken('ann', audience, { scope: 'crm:write' })).toolNames()).toEqual(['crm__note']);
});

test("the provider's own scopes hide no tool, and a tool's still narrow", async () => {
  const namesWith = async (scope) => at(await idp.accessToken('ann', audience, { scope })).toolNames();
  expect(await namesWith('access_as_user')).toEqual(['crm__find', 'crm__note']);
  expect(await namesWith('access_as_user crm:write')).toEqual(['crm__note']);

  const client = at(await idp.accessToken('ann', audience, { scope: 'Company.Use' }));
  expect(await client.toolNames()).toEqual([]);
  await acme.apply({ identity: { ...identity, audience, ignoredScopes: ['Company.Use'] } });
  expect(await client.toolNames()).toEqual(['crm__find', 'crm__note']);
});

test("someone in the config is recognised by address, and keeps the config's role", async () => {
  expect(await at(await idp.accessToken('dana', audience)).toolNames()).toEqual(['crm__find']);
});

test('a token is refused for another audience, agent or signer, and without a role', async () => {
  await using impostor = await startIdentityProvider(acme.tenant.url, accounts);
  const [header, payload] = (await idp.accessToken('ann', audience)).split('.');
  const signature = (await impostor.accessToken('ann', audience)).split('.')[2];

  expect(await outcomeWith(`${header}.${payload}.${signature}`)).toBe('HTTP 401');
  expect(await outcomeWith(await impostor.accessToken('ann', audience))).toBe('HTTP 401');
  expect(await outcomeWith(await idp.accessToken('ann', 'https://wiki.example.com'))).toBe('HTTP 401');
  expect(await outcomeWith(await idp.accessToken('ann', audience), 'board')).toBe('HTTP 401');
  expect(await outcomeWith(await idp.accessToken('guest', audience))).toBe('HTTP 401');
});

test('a token that has worked stops when it expires', async () => {
  const token = await idp.accessToken('ann', audience, { expiresIn: 2 });
  expect(await outcomeWith(token)).toBe('success');
  await expect.poll(() => outcomeWith(token)).toBe('HTTP 401');
});

test('someone who is disabled is refused, also with a newer token', async () => {
  const token = await idp.accessToken('ben', audience);
  const { userId } = await acme.auditEventOf(await at(token).call('crm__find'));

  await acme.tenant.api.users.disable(userId);

  await expect.poll(() => outcomeWith(token), { timeout: 2000 }).toBe('HTTP 401');
  expect(await outcomeWith(await idp.accessToken('ben', audience))).toBe('HTTP 401');
});

test("an Okta token is its account's, whatever the login, and a login that passes on is someone else", async () => {
  const personOf = async (sub, uid) => {
    idp.accounts[sub] = { email: 'fay@example.com', groups: ['sales'], claims: uid && { cid: 'client', uid } };
    return (await acme.auditEventOf(await at(await idp.accessToken(sub, audience)).call('crm__find'))).userId;
  };
  const fay = await personOf('00u1');

  expect(await personOf('fay@example.com', '00u1')).toBe(fay);
  expect(await personOf('fay@example.com', '00u2')).not.toBe(fay);
});

test('without the control plane, a restarted gateway serves those it knows and asks the rest to wait', async () => {
  expect(await outcomeWith(await idp.accessToken('cat', audience))).toBe('success');
  await link.stop();
  await acme.gateway.restart();

  expect(await outcomeWith(await idp.accessToken('cat', audience))).toBe('success');
  const newcomer = await idp.accessToken('dev', audience);
  expect(await outcomeWith(newcomer)).toBe('HTTP 503');
  await link.start();
  expect(await outcomeWith(newcomer)).toBe('success');
});

test('they stop with identity.audience', async () => {
  const token = await idp.accessToken('eve', audience);
  expect(await outcomeWith(token)).toBe('success');
  await acme.apply({ identity });
  expect(await outcomeWith(token)).toBe('HTTP 401');
});

import { expect, test } from 'vitest';
import { ProviderClient } from './provider-client.ts';

const [clientId, secret] = ['12-ab.apps.example', 'Ab-c_d~1'];
const google = { issuer: 'https://accounts.google.com', scopes_supported: ['openid', 'email', 'profile'] };
const entra = { issuer: 'https://entra.example/v2.0', msgraph_host: 'graph.example' };
const standard = { issuer: 'https://login.example.com' };

/** Nothing leaves the process: the provider is this function. */
async function clientAt(metadata) {
  const sent = [];
  const endpoints = { authorization_endpoint: `${metadata.issuer}/auth`, token_endpoint: `${metadata.issuer}/token` };
  const fetch = async (url, init) => {
    sent.push(init);
    const isToken = url === endpoints.token_endpoint;
    return Response.json(isToken ? { access_token: 'a', token_type: 'Bearer' } : { ...metadata, ...endpoints });
  };
  return { client: await ProviderClient.discover({ issuer: metadata.issuer, clientId }, secret, { fetch }), sent };
}

test.each([
  [standard, { scope: 'openid email profile offline_access', prompt: 'consent', access_type: null }],
  [entra, { scope: 'openid email profile offline_access', prompt: null, access_type: null }],
  [google, { scope: 'openid email profile', prompt: 'consent', access_type: 'offline' }],
])('$issuer is asked for a refresh token in its own way', async (metadata, expected) => {
  const { client } = await clientAt(metadata);
  const { searchParams } = new URL((await client.begin('https://toolgate.example.com/auth/callback/acme')).url);
  expect(Object.fromEntries(Object.keys(expected).map((name) => [name, searchParams.get(name)]))).toEqual(expected);
});

test('a usual id and secret suit a provider that does not decode them', async () => {
  const { client, sent } = await clientAt(google);
  await client.refresh('r');
  expect(atob(sent.at(-1).headers.authorization.replace('Basic ', ''))).toBe(`${clientId}:${secret}`);
});

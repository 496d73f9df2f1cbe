import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as TransportV1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  Child,
  createCertificates,
  deploy,
  encode,
  launchChromium,
  Loopback,
  metaKey,
  MODERN,
  OAuthClient,
  PASSWORD,
  startControlPlane,
  startUpstream,
  TempDir,
  toolgateBin,
  until,
} from '@toolgate/testkit';
import { suiteOwner } from '@toolgate/testkit/vitest';
import { beforeAll, expect, test } from 'vitest';

const suite = suiteOwner();
const sdks = { '1.x': [ClientV1, TransportV1], '2.x': [Client, StreamableHTTPClientTransport] };
let acme, page, plane, redirectUrl, metadataUrl;

beforeAll(async () => {
  const dir = suite.own(new TempDir());
  const certificates = createCertificates(dir);
  const app = suite.own(await new Loopback(createServer((_, response) => response.end('Back in the app'))).start());
  const describeClient = (_, response) =>
    response.end(
      JSON.stringify({ client_id: metadataUrl, client_name: 'Editor', redirect_uris: ['http://127.0.0.1/back'] }),
    );
  const site = suite.own(await new Loopback(createTlsServer(certificates.server, describeClient)).start());
  redirectUrl = `http://127.0.0.1:${app.port}/back`;
  metadataUrl = `https://127.0.0.1:${site.port}/client.json`;

  const env = { NODE_EXTRA_CA_CERTS: dir.join('ca.pem') };
  plane = suite.own(await startControlPlane({ env, flags: ['--allow-private-host', `127.0.0.1:${site.port}`] }));
  const crm = suite.own(await startUpstream({ tools: { find: {}, note: {}, send_mail: {}, merge: {} } }));
  const risks = { find: 'low', note: 'medium', send_mail: 'high', merge: 'critical' };
  const tools = Object.fromEntries(Object.entries(risks).map(([name, risk]) => [name, { risk, scopes: [] }]));
  const config = {
    servers: { crm: crm.config({ tools }) },
    users: { dana: { email: 'dana@example.com', role: 'manager' } },
    agents: { sales: { users: ['dana'] }, board: { users: ['role:admin'] } },
    clients: { editor: { id: metadataUrl, trust: 'full' } },
  };
  acme = suite.own(await deploy(config, { plane }));
  await acme.person('dana');
  page = await suite.own(await launchChromium()).newPage();
});

const press = (name) => page.getByRole('button', { name, exact: true }).click();

/** Opens an authorization URL, signs in if that is asked for, and gives the consent page's text. */
async function consentPageAt(url) {
  await page.goto(String(url));
  await page.getByText(/Organisation:|Access goes to/).waitFor();
  if (page.url().includes('/sign-in')) {
    await page.getByLabel('Email').fill('dana@example.com');
    await page.getByLabel('Password', { exact: true }).fill(PASSWORD);
    await press('Sign in');
    await page.getByText('Access goes to').waitFor();
  }
  return page.getByRole('main').innerText();
}

async function answer(button) {
  await press(button);
  await page.getByText('Back in the app').waitFor();
  return new URL(page.url()).searchParams;
}

/** An official client that knows only the URL, up to the point where it sends the person to their browser. */
async function begin(sdk, agent, clientMetadataUrl, client_name = 'My assistant') {
  const [SdkClient, Transport] = sdks[sdk];
  const kept = {};
  const authProvider = {
    redirectUrl,
    clientMetadataUrl,
    clientMetadata: { client_name, redirect_uris: [redirectUrl] },
    redirectToAuthorization: (url) => void (kept.url = url),
  };
  for (const name of ['clientInformation', 'tokens', 'codeVerifier', 'discoveryState']) {
    authProvider[name] = () => kept[name];
    authProvider[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => void (kept[name] = value);
  }
  const transport = () => new Transport(new URL(acme.urlOf(agent)), { authProvider });
  const connect = async (through = transport()) => {
    const client = new SdkClient({ name: 'test', version: '1' });
    await client.connect(through);
    return Object.assign(client, { [Symbol.asyncDispose]: () => client.close() });
  };
  const first = transport();
  await expect(connect(first)).rejects.toThrow(/unauthorized/i);
  return { kept, connect, finish: (back) => first.finishAuth(back.get('code'), back.get('iss')) };
}

test.each([
  ['1.x', 'registration'],
  ['2.x', 'registration'],
  ['1.x', 'metadata document'],
  ['2.x', 'metadata document'],
])('the %s client signs a person in by %s, and refreshes', async (sdk, way) => {
  const known = way === 'metadata document';
  const { kept, connect, finish } = await begin(sdk, 'sales', known ? metadataUrl : undefined);

  const shown = await consentPageAt(kept.url);
  expect(shown).toContain(`${known ? 'editor' : 'My assistant'} wants to use the agent sales`);
  expect(shown).toContain(`${known ? 'Known' : 'Not known'} to ${acme.tenant.slug}`);
  expect(shown).toContain(new URL(redirectUrl).host);
  expect(shown).toContain(`these ${known ? 4 : 3} tools`);
  await finish(await answer('Allow'));

  kept.tokens.access_token = 'no longer good';
  await using client = await connect();
  expect(await client.callTool({ name: 'crm__find', arguments: {} })).not.toMatchObject({ isError: true });
});

test('a person can deny, and is told when the agent does not act for them', async () => {
  const name = '<img src=x> app';
  expect(await consentPageAt((await begin('2.x', 'sales', undefined, name)).kept.url)).toContain(name);
  expect((await answer('Deny')).get('error')).toBe('access_denied');

  const shown = await consentPageAt((await begin('2.x', 'board')).kept.url);
  expect(shown).toContain('You are not among the people whom board acts for.');
  expect(await page.getByRole('button', { name: 'Allow' }).count()).toBe(0);
  expect((await answer('Back to the app')).get('error')).toBe('access_denied');
});

test('a metadata document is not fetched from a private address that the operator has not allowed', async () => {
  const server = createServer();
  await using inner = await new Loopback(server).start();
  let connections = 0;
  server.on('connection', () => connections++);

  const { location } = await new OAuthClient(acme.issuer, `https://127.0.0.1:${inner.port}/client.json`).begin({});
  await page.goto(location.href);
  await page.getByText('This app is not known here').waitFor();
  expect(connections).toBe(0);
});

test('bridges share one sign-in and one refresh, and sign in again once the person revokes it', async () => {
  await using home = new TempDir();
  const opened = home.write('opened', '');
  const BROWSER = home.join('browser');
  writeFileSync(BROWSER, `#!/bin/sh\necho "$1" >> "${opened}"\n`, { mode: 0o700 });
  const tabs = () => readFileSync(opened, 'utf8').split('\n').filter(Boolean);
  const bridge = () => new Child([toolgateBin, 'connect', acme.urlOf('sales')], { env: { HOME: home.path, BROWSER } });
  const _meta = { [metaKey('protocolVersion')]: MODERN, [metaKey('clientCapabilities')]: {} };
  const call = async (child) => {
    child.stdout = '';
    child.process.stdin.write(`${encode({ id: 1, method: 'tools/call', params: { name: 'crm__find', _meta } })}\n`);
    const { result, error } = JSON.parse(await until('an answer', () => child.stdout.endsWith('\n') && child.stdout));
    return error?.message ?? result._meta['toolgate/origin'].server;
  };
  const allowTab = async (index) => {
    expect(await consentPageAt(await until('a browser to open', () => tabs()[index]))).toContain('toolgate connect');
    await press('Allow');
    await page.getByText('You are signed in').waitFor();
  };

  await using one = bridge();
  await using two = bridge();
  expect(await Promise.all([call(one), call(two), allowTab(0)])).toEqual(['crm', 'crm', undefined]);
  const dir = home.join('.config', 'toolgate', 'sign-ins');
  const file = `${dir}/${readdirSync(dir)[0]}`;
  expect(statSync(file).mode & 0o777).toBe(0o600);

  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), accessToken: 'expired' }));
  await using three = bridge();
  await using four = bridge();
  expect(await Promise.all([call(three), call(four)])).toEqual(['crm', 'crm']);
  expect(tabs()).toHaveLength(1);

  await page.goto(`${plane.url}/account`);
  await press('Revoke toolgate connect');
  await page.getByText('toolgate connect').waitFor({ state: 'hidden' });
  await acme.tenant.api.gateways.waitForSync();
  expect(await Promise.all([call(one), allowTab(1)])).toEqual(['crm', undefined]);

  await plane.stop();
  expect(await call(two)).toBe('crm');
  await plane.start();
});

test('client-config gives the address of an agent that people sign in to, and no key', async () => {
  const printed = await acme.tenant.cli('client-config', 'cursor', '--agent', 'sales', '--json');
  expect(printed.json()).toEqual([{ mcpServers: { toolgate: { url: acme.urlOf('sales') } } }]);
});

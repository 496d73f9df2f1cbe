import { createCertificates, deploy, startUpstream, TempDir } from '@toolgate/testkit';
import { startReceiver } from '@toolgate/testkit/receivers';
import { hecAnswer, linesOf, startSyslog } from '@toolgate/testkit/siems';
import { suiteOwner } from '@toolgate/testkit/vitest';
import { beforeAll, expect, test } from 'vitest';

const TOKEN = 'token-that-stays-here';
const splunkAt = (url, secret = 'HEC') => ({ type: 'splunk', url, token: { secret }, via: 'gateway' });

// The control plane may reach none of these receivers, and has none of these secrets.
const suite = suiteOwner();
let system, hec, other, syslog, standing;
beforeAll(async () => {
  const { ca, server } = createCertificates(suite.own(new TempDir()));
  hec = suite.own(await startReceiver(() => hecAnswer(200, 0)));
  other = suite.own(await startReceiver(() => hecAnswer(200, 0)));
  syslog = suite.own(await startSyslog(server));
  const crm = suite.own(await startUpstream({ tools: { echo: {} } }));
  standing = {
    splunk: { ...splunkAt(hec.url), auditStream: true },
    syslog: {
      type: 'syslog',
      url: { secret: 'SYSLOG' },
      tls: { ca: { secret: 'CA' } },
      via: 'gateway',
      auditStream: true,
    },
  };
  const secrets = { HEC: TOKEN, SYSLOG: syslog.url, CA: ca, SPARE: 'spare' };
  system = suite.own(await deploy({ servers: { crm }, notifications: standing }, { secrets }));
});

const health = async (name) => (await system.tenant.api.destinations.list()).find((each) => each.name === name);
const refusalOf = (name) =>
  system.tenant.api.destinations.test(name).then(
    () => 'taken',
    ({ remedy }) => remedy,
  );

test('a gateway streams the audit log to the SIEMs in its network, with its own secrets', async () => {
  const { callId } = await system.auditEventOf(await (await system.connect()).call('crm__echo', { text: 'hello' }));

  await expect
    .poll(() => hec.requests.flatMap(linesOf).find(({ event }) => event.api?.request?.uid === callId)?.event)
    .toMatchObject({ class_uid: 6003, ai_agent: { uid: 'ada' }, api: { operation: 'crm__echo' } });
  expect(hec.requests[0].headers.authorization).toBe(`Splunk ${TOKEN}`);
  await expect.poll(() => syslog.messages.join()).toContain(`cs6=${callId}`);
  await expect.poll(() => health('splunk')).toMatchObject({ status: 'ok', group: 'default', unsentEvents: 0 });
  expect(await system.tenant.api.planeSecrets.list()).toEqual([]);
});

test("a test tells how it went, and nothing of the receiver's answer", async () => {
  await system.apply({ notifications: { ...standing, spare: splunkAt(other.url, 'SPARE') } });
  expect(await refusalOf('spare')).toBe('taken');
  other.answer = () => ({ status: 403, body: 'inner_secret_page' });
  expect(await refusalOf('spare')).toBe('It answered with HTTP 403. Check its URL and credentials.');
});

test("a load balancer's cookie leads the request for acknowledgement to the same indexer", async () => {
  other.answer = ({ path, headers }) =>
    path.endsWith('/ack')
      ? { status: headers.cookie === 'LB=two' ? 200 : 400, body: '{"acks":{"0":true}}' }
      : { ...hecAnswer(200, 0, { ackId: 0 }), headers: { 'set-cookie': 'LB=two; Path=/' } };
  await system.apply({ notifications: { ...standing, spare: splunkAt(other.url, 'SPARE') } });
  expect(await refusalOf('spare')).toBe('taken');
});

test('a config alone opens no way to another address', async () => {
  await using inner = await startReceiver();
  await system.apply({
    notifications: {
      moved: splunkAt(inner.url),
      unset: splunkAt(inner.url, 'UNSET'),
      open: { type: 'elasticsearch', url: inner.url, via: 'gateway' },
      raw: { type: 'syslog', url: `tcp://127.0.0.1:${inner.port}`, via: 'gateway' },
      retyped: { type: 'elasticsearch', url: hec.url, apiKey: { secret: 'HEC' }, via: 'gateway' },
    },
  });
  expect(await refusalOf('moved')).toContain('--rebind-secret HEC');
  expect(await refusalOf('retyped')).toContain('--rebind-secret HEC');
  expect(await refusalOf('unset')).toContain('Set TOOLGATE_SECRET_UNSET for the gateway');
  for (const name of ['open', 'raw']) expect(await refusalOf(name)).toContain('--allow-host');
  expect([inner.requests, inner.sockets.size]).toEqual([[], 0]);
});

test('--allow-host names the only receivers', async () => {
  await using plain = await startSyslog();
  await system.gateway.stop();
  const named = { type: 'syslog', url: plain.url, via: 'gateway', auditStream: true };
  await system.publish({ servers: {}, notifications: { splunk: splunkAt(hec.url), named } });
  await system.gateway.start({ flags: ['--allow-host', `127.0.0.1:${plain.port}`] });

  await expect.poll(() => refusalOf('splunk')).toContain('is not allowed on this gateway');
  await fetch(system.gateway.mcpUrl, { method: 'POST', headers: { authorization: 'Bearer wrong' } });
  await expect.poll(() => plain.messages.join(), { timeout: 30_000 }).toContain('|mcp.auth.failed|');
});

import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { alertToOcsf, toOcsf } from '@toolgate/audit-log';
import { configSchema } from '@toolgate/contracts';
import { createCertificates, Loopback, TempDir } from '@toolgate/testkit';
import { startReceiver } from '@toolgate/testkit/receivers';
import { hecAnswer, linesOf, sampleAlert, startSyslog } from '@toolgate/testkit/siems';
import { describe, expect, test } from 'vitest';
import { formats, wireOf } from '../index.ts';

const hostile = 'a|b\\ cs1=root\r\n<13>1 "}{"event":"é語';
const eventAt = (seq, tool = 'crm__find') =>
  toOcsf({
    event: 'mcp.tool.executed',
    createdAt: '2027-01-04T09:12:03.120Z',
    chainId: 'c',
    seq,
    agentId: 'ada',
    tool,
  });
const messageOf = (ocsf) => ({ id: ocsf.metadata.uid, ocsf });
const messages = (count, tool) => Array.from({ length: count }, (_, seq) => messageOf(eventAt(seq, tool)));
const kinds = (outcomes) => outcomes.map(({ kind }) => kind).join(' ');

function send(written, batch, secrets = {}, signal = AbortSignal.timeout(20_000)) {
  const settings = configSchema.parse({ tenant: 'acme', notifications: { to: written } }).notifications.to;
  const network = {
    secret: (name) => secrets[name] ?? `value-of-${name}`,
    post: (url, init) => fetch(url, { method: 'POST', ...init }),
    admit: () => undefined,
  };
  return formats[settings.type].send(batch, settings, wireOf(settings, network, signal));
}

describe('Splunk', () => {
  const at = (url) => ({ type: 'splunk', url, token: { secret: 'HEC' }, index: 'soc' });

  test.each(['', '/', '/services/collector', '/services/collector/event'])('is found from "%s"', async (path) => {
    await using hec = await startReceiver(() => hecAnswer(200, 0));
    expect(kinds(await send(at(hec.url + path), messages(2, hostile)))).toBe('delivered delivered');
    expect(hec.requests).toMatchObject([
      { path: '/services/collector/event', headers: { authorization: 'Splunk value-of-HEC' } },
    ]);
    const envelope = { time: 1799053923.12, index: 'soc', event: { api: { operation: hostile } } };
    expect(linesOf(hec.requests[0])).toMatchObject([envelope, envelope]);
  });

  test('a bad event is set aside, and only those after it are sent again', async () => {
    const answers = [hecAnswer(400, 6, { 'invalid-event-number': 1 }), hecAnswer(200, 0)];
    await using hec = await startReceiver(() => answers.shift());
    expect(kinds(await send(at(hec.url), messages(4)))).toBe('delivered reject delivered delivered');
    expect(linesOf(hec.requests[1]).map(({ event }) => event.metadata.uid)).toEqual(['c-2', 'c-3']);
  });

  test.each([
    [hecAnswer(200, 24), 'delivered'],
    [hecAnswer(503, 9, { 'invalid-event-number': 1 }), 'retry'],
    [hecAnswer(429, 26), 'retry'],
    [hecAnswer(403, 4), 'pause'],
    [hecAnswer(400, 7, { 'invalid-event-number': 1 }), 'pause'],
    [{ status: 200, body: '<html>Sign in to the proxy</html>' }, 'pause'],
  ])('%j means %s', async (answer, kind) => {
    await using hec = await startReceiver(() => answer);
    expect(kinds(await send(at(hec.url), messages(2)))).toBe(`${kind} ${kind}`);
  });

  test('a batch is split to fit, and what arrived before a failure stays delivered', async () => {
    let taken = 0;
    await using hec = await startReceiver((request) => {
      if (linesOf(request).length > 2) return 413;
      return taken++ < 2 ? hecAnswer(200, 0) : Promise.reject(new Error('Gone'));
    });
    expect(kinds(await send(at(hec.url), messages(7)))).toBe(`${'delivered '.repeat(4)}retry retry retry`);

    hec.answer = () => hecAnswer(200, 0);
    await send(at(hec.url), messages(2000));
    expect(Math.max(...hec.requests.map(({ body }) => Buffer.byteLength(body)))).toBeLessThan(1e6);
  });

  test('with indexer acknowledgement, only an indexed batch counts', async () => {
    const acks = [false, true].map((done) => ({ status: 200, body: JSON.stringify({ acks: { 5: done } }) }));
    await using hec = await startReceiver(({ path }) =>
      path.endsWith('/ack') ? (acks.shift() ?? 500) : hecAnswer(200, 0, { ackId: 5 }),
    );
    expect(kinds(await send(at(hec.url), messages(1)))).toBe('delivered');
    expect(acks).toEqual([]);
    expect(new Set(hec.requests.map(({ headers }) => headers['x-splunk-request-channel'])).size).toBe(1);
    expect(kinds(await send(at(hec.url), messages(1)))).toBe('retry');
  });

  test('a slow acknowledgement is awaited across attempts, at the indexer that took the batch', async () => {
    const attempt = new AbortController();
    const sticky = { 'set-cookie': ['LB=two; Path=/; Secure', 'CORS=two; SameSite=None'] };
    await using hec = await startReceiver(({ path, headers }) => {
      if (path.endsWith('/event')) return { ...hecAnswer(200, 0, { ackId: 0 }), headers: sticky };
      if (headers.cookie !== 'LB=two; CORS=two') return hecAnswer(400, 11);
      const body = JSON.stringify({ acks: { 0: attempt.signal.aborted } });
      attempt.abort();
      return { status: 200, body };
    });
    expect(kinds(await send(at(hec.url), messages(2), {}, attempt.signal))).toBe('retry retry');
    expect(kinds(await send(at(hec.url), messages(3)))).toBe('delivered delivered delivered');
    const indexed = hec.requests.filter(({ path }) => path.endsWith('/event')).flatMap(linesOf);
    expect(indexed.map(({ event }) => event.metadata.uid)).toEqual(['c-0', 'c-1', 'c-2']);
  });
});

describe('Elasticsearch and OpenSearch', () => {
  const bulk = (...items) => ({
    status: 200,
    body: JSON.stringify({ items: items.map(([status, type]) => ({ create: { status, error: type && { type } } })) }),
  });

  test('each event is created under its id, and has an outcome of its own', async () => {
    const refusals = [
      [400, 'document_parsing_exception'],
      [429, 'words_of_its_own'],
      [404, 'index_not_found_exception'],
    ];
    await using search = await startReceiver(() => bulk([201], [409], ...refusals));
    const to = { type: 'opensearch', url: `${search.url}/es/`, username: 'soc', password: { secret: 'PW' } };
    const outcomes = await send(to, messages(5, hostile), { PW: 'pä ss' });
    expect(kinds(outcomes)).toBe('delivered delivered reject retry pause');
    expect(JSON.stringify(outcomes)).not.toContain('words_of_its_own');

    const [{ path, headers, body }] = search.requests;
    expect(path).toMatch(/^\/es\/toolgate\/_bulk\?/);
    expect(headers['content-type']).toBe('application/x-ndjson');
    expect(Buffer.from(headers.authorization.slice(6), 'base64').toString()).toBe('soc:pä ss');
    expect(body.split('\n')).toHaveLength(11);
    expect(linesOf({ body }).slice(0, 2)).toMatchObject([
      { create: { _id: 'c-0' } },
      { '@timestamp': '2027-01-04T09:12:03.120Z', api: { operation: hostile } },
    ]);
  });

  test('an event that went to the failure store has not arrived, whatever its status', async () => {
    const items = [{ create: { status: 201 } }, { create: { status: 201, failure_store: 'used' } }];
    await using search = await startReceiver(() => ({ status: 200, body: JSON.stringify({ items }) }));
    const to = { type: 'elasticsearch', url: search.url, apiKey: { secret: 'KEY' } };
    expect(kinds(await send(to, messages(2)))).toBe('delivered reject');
    expect(search.requests[0].path).toContain('items.*.failure_store');
  });

  test('an answer for fewer events delivers none', async () => {
    await using search = await startReceiver(() => bulk([201]));
    const to = { type: 'elasticsearch', url: search.url, apiKey: { secret: 'KEY' } };
    expect(kinds(await send(to, messages(2)))).toBe('pause pause');
    expect(search.requests[0].headers.authorization).toBe('ApiKey value-of-KEY');
  });
});

describe('Sentinel', () => {
  const [ruleId, guid] = [`dcr-${'0'.repeat(32)}`, '11111111-2222-3333-4444-555555555555'];
  const at = (url) => ({
    type: 'sentinel',
    url,
    ruleId,
    directoryId: guid,
    clientId: guid,
    clientSecret: { secret: 'S' },
  });
  const token = (value) => ({ status: 200, body: JSON.stringify({ access_token: value, expires_in: 3599 }) });

  test('rows fit the template, and a token is kept until it is refused', async () => {
    const tokens = ['first', 'second'];
    const answers = [204, 401, 204, { status: 429, headers: { 'retry-after': '7' } }, 403];
    await using azure = await startReceiver(({ path }) =>
      path.endsWith('/token') ? token(tokens.shift()) : answers.shift(),
    );
    const batch = [messageOf(alertToOcsf(sampleAlert(), 'create')), ...messages(1, hostile)];
    const firsts = [];
    for (let attempt = 0; attempt < 4; attempt++) firsts.push((await send(at(azure.url), batch))[0]);
    expect(kinds(firsts)).toBe('delivered delivered retry pause');
    expect(firsts[2].afterMs).toBe(7000);

    const [signIn, first, , , renewed] = azure.requests;
    expect(signIn.path).toBe(`/${guid}/oauth2/v2.0/token`);
    expect(new URLSearchParams(signIn.body).get('scope')).toBe('https://monitor.azure.com//.default');
    expect(first.path).toBe(`/dataCollectionRules/${ruleId}/streams/Custom-Toolgate?api-version=2023-01-01`);
    expect([first, renewed].map(({ headers }) => headers.authorization)).toEqual(['Bearer first', 'Bearer second']);
    const template = JSON.parse(readFileSync(new URL('../../../../deploy/sentinel/ingestion.json', import.meta.url)));
    const columns = new Set(JSON.parse(first.body).flatMap(Object.keys));
    expect(columns).toEqual(new Set(template.variables.columns.map(({ name }) => name)));
  });

  test.each([
    [401, 'pause'],
    [503, 'retry'],
  ])('a sign-in that gets %i means %s', async (status, kind) => {
    await using azure = await startReceiver(() => status);
    expect(kinds(await send(at(azure.url), messages(1), { S: `secret-${status}` }))).toBe(kind);
  });
});

describe('syslog', () => {
  test('CEF goes over TLS to a receiver whose authority is named, and text stays in its field', async () => {
    await using dir = new TempDir();
    const { ca, server, client } = createCertificates(dir);
    await using siem = await startSyslog({ ...server, ca, requestCert: true });
    const secrets = { CA: ca, CERT: client.cert, KEY: client.key };
    const tls = { ca: { secret: 'CA' }, cert: { secret: 'CERT' }, key: { secret: 'KEY' } };
    const to = { type: 'syslog', url: siem.url };

    expect(await send(to, messages(1))).toMatchObject([{ kind: 'pause', problem: expect.stringContaining('tls.ca') }]);
    expect(kinds(await send({ ...to, tls: { ca: tls.ca } }, messages(1), secrets))).not.toBe('delivered');
    const batch = [...messages(1, hostile), ...messages(1, '語'.repeat(9000))];
    expect(kinds(await send({ ...to, tls }, batch, secrets))).toBe('delivered delivered');

    expect(siem.messages).toHaveLength(2);
    const [head, , , , code, , severity, ...extension] = siem.messages[0].split(/(?<=(?<!\\)(?:\\\\)*)\|/);
    expect([head, code, severity]).toEqual([
      '<110>1 2027-01-04T09:12:03.120Z toolgate toolgate - - - CEF:0',
      'mcp.tool.executed',
      '1',
    ]);
    expect(extension.join('|')).toContain(String.raw`cs2=a|b\\ cs1\=root\\u{d}\\u{a}<13>1 "}{"event":"é語 msg=`);
    expect(Buffer.byteLength(siem.messages[1])).toBeLessThan(8192);
  });

  test("an event's id stays distinct within the 40 characters of externalId", async () => {
    await using siem = await startSyslog();
    const batch = messages(2).map((message, nth) => ({ ...message, id: `${'c'.repeat(36)}-100${nth}` }));
    await send({ type: 'syslog', url: siem.url }, batch);
    expect(new Set(siem.messages.map((message) => /externalId=(\S{1,40}) /.exec(message)[1])).size).toBe(2);
    expect(siem.messages[1]).toContain(`flexString1=${batch[1].id} `);
  });

  test('it can carry OCSF, a line each', async () => {
    await using siem = await startSyslog();
    await send({ type: 'syslog', url: siem.url, format: 'ocsf', framing: 'newline' }, messages(2, hostile));
    const events = siem.messages.map((message) => JSON.parse(message.slice(message.indexOf('{'))));
    expect(events.map(({ api }) => api.operation)).toEqual([hostile, hostile]);
  });

  test('a receiver that never closes has not confirmed anything', async () => {
    const ended = new AbortController();
    const server = createServer({ allowHalfOpen: true }, (socket) => socket.resume().on('end', () => ended.abort()));
    await using siem = await new Loopback(server).start();
    const to = { type: 'syslog', url: `tcp://127.0.0.1:${siem.port}` };
    expect(kinds(await send(to, messages(1), {}, ended.signal))).toBe('retry');
  });
});

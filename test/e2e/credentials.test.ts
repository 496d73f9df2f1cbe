import {
  deploy,
  Dice,
  eras,
  inLanes,
  outcomeOf,
  Owner,
  pairings,
  rpcError,
  soakSize,
  startFleet,
  startUpstream,
  TempDir,
  tireless,
  transports,
} from '@toolgate/testkit';
import { renameSync } from 'node:fs';
import { startReceiver } from '@toolgate/testkit/receivers';
import { suiteOwner } from '@toolgate/testkit/vitest';
import { beforeAll, describe, expect, test } from 'vitest';
import { filesIn, startSearchablePlane } from './stored.ts';

describe("a caller's own credentials", () => {
  const suite = suiteOwner();
  let acme, fleet;

  beforeAll(async () => {
    fleet = await startFleet(suite, {});
    const other = suite.own(await startUpstream());
    const servers = { ...fleet, other: other.config({ auth: { bearer: { secret: 'OTHER' } } }) };
    acme = suite.own(
      await deploy({ servers }, { secrets: { OTHER: 'MARKER-other' }, env: { AWS_SECRET_ACCESS_KEY: 'MARKER-shell' } }),
    );
  });

  test.each(pairings)(
    'never travel from a $era caller to a $transport server, and nor do those of others',
    async ({ era, transport }) => {
      const ada = await acme.connect('ada', {
        era,
        headers: { cookie: 'session=MARKER-cookie', 'x-api-key': 'MARKER-header' },
      });

      expect(outcomeOf(await ada.call(`${transport}__echo`))).toBe('success');

      const { requests, received, sessions } = fleet[transport];
      const seen = JSON.stringify([
        requests,
        received.map(({ raw }) => raw),
        sessions.map((session) => session.process),
      ]);
      expect(seen).not.toMatch(/MARKER|authorization|TOOLGATE_/i);
      expect(seen).not.toContain(ada.options.key);
    },
  );
});

test('planted secrets appear in no reply, log, status, audit event, trace, metric, file or table', async () => {
  await using owner = new Owner();
  const collector = owner.own(await startReceiver());
  const env = {
    TOOLGATE_LOG_LEVEL: 'debug',
    TOOLGATE_METRICS_TOKEN: 'MARKER-metrics',
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_HEADERS: 'x-key=MARKER-collector',
  };
  const { plane, dump } = await startSearchablePlane(owner);

  // Careless servers, which repeat all they were given wherever they can.
  const given = ({ headers, session: { process } }) => JSON.stringify([headers, process?.args, process?.env]);
  const tools = {
    result: {
      run: (_, call) => ({ content: [{ type: 'text', text: given(call) }], structuredContent: { given: given(call) } }),
    },
    error: { run: (_, call) => Promise.reject(rpcError(-32603, given(call))) },
    notice: {
      run(_, call) {
        call.notify('notifications/progress', {
          progressToken: call.params._meta.progressToken,
          progress: 1,
          message: given(call),
        });
        call.write(`Starting with ${given(call)}`);
        return 'done';
      },
    },
  };
  const remote = owner.own(await startUpstream({ tools }));
  const local = owner.own(await startUpstream({ tools, transport: 'stdio' }));
  const rejecting = owner.own(
    await startUpstream({
      intercept: ({ url, headers }, response) => Boolean(response.writeHead(401).end(JSON.stringify([url, headers]))),
    }),
  );
  const secrets = {
    ...Object.fromEntries(
      ['BEARER', 'HEADER', 'ARGUMENT', 'VARIABLE', 'PASSWORD'].map((name) => [name, `MARKER-${name}-0123456789`]),
    ),
    ADDRESS: `${rejecting.url}?key=MARKER-QUERY-0123456789`,
  };
  const servers = {
    remote: remote.config({ auth: { bearer: { secret: 'BEARER' } }, headers: { 'x-key': { secret: 'HEADER' } } }),
    local: local.config({ command: [...local.command, { secret: 'ARGUMENT' }], env: { KEY: { secret: 'VARIABLE' } } }),
    rejecting: rejecting.config({
      url: { secret: 'ADDRESS' },
      auth: { basic: { username: 'svc', password: { secret: 'PASSWORD' } } },
    }),
  };
  const acme = owner.own(await deploy({ servers, tracing: { sample: 1 } }, { plane, secrets, env }));
  const ada = await acme.connect();

  const replies = [];
  for (const name of ['remote', 'local'].flatMap((server) => Object.keys(tools).map((tool) => `${server}__${tool}`))) {
    replies.push((await ada.call(name, {}, { meta: { progressToken: 1 } })).raw);
  }
  await expect.poll(() => acme.health()).toMatchObject({ rejecting: { state: 'unreachable' } });
  const traced = async ({ callId }) => (await acme.tenant.api.traces.find(callId).toArray()).length;
  for (const event of await acme.audited(replies.length)) await expect.poll(() => traced(event)).toBe(1);
  const scraped = await fetch(new URL('/metrics', acme.gateway.mcpUrl), {
    headers: { authorization: 'Bearer MARKER-metrics' },
  });
  const places = {
    replies: replies.join(),
    metrics: await scraped.text(),
    audit: JSON.stringify(await acme.audited(replies.length)),
    api: JSON.stringify(await acme.health()) + (await acme.tenant.cli('tools', 'list', '--json')).stdout,
    status: (await acme.tenant.cli('gateway', 'status', '--data-dir', acme.gateway.dataDir, '--json')).stdout,
    database: await dump(),
    files: await acme.gateway.stop().then(() => filesIn(acme.gateway.dataDir)),
    exported: collector.requests.map(({ body }) => body).join(),
    gatewayLog: acme.gateway.logs,
    planeLog: plane.logs,
  };

  const basicLogin = rejecting.requests[0].headers.authorization.replace('Basic ', '');
  const planted = ['MARKER', basicLogin, ada.options.key, acme.tenant.adminKey, plane.operatorKey];
  expect(given(remote.calls[0]) + given(local.calls[0])).toMatch(/(MARKER.*){4}/);
  expect(places.database).toContain('remote__result');
  expect(places.exported).toContain('tools/call remote__error');
  expect(places.metrics).toContain('server="remote"');
  expect(
    Object.entries(places).flatMap(([place, text]) =>
      planted.filter((each) => text.includes(each)).map((each) => `${each} in ${place}`),
    ),
  ).toEqual([]);
});

test('plain settings of servers that fail to connect stay out of logs, status and errors', async () => {
  await using remote = await startUpstream();
  await using local = await startUpstream({ transport: 'stdio' });
  const servers = {
    remote: remote.config({ url: `${remote.url}?key=MARKER-query`, headers: { 'x-key': 'MARKER-header' } }),
    local: local.config({ command: [...local.command, '--token=MARKER-argument'], env: { KEY: 'MARKER-variable' } }),
    missing: { command: ['./no-such-program', '--token', 'MARKER-missing'], trust: 'verified' },
  };
  await using acme = await deploy({ servers }, { env: { TOOLGATE_LOG_LEVEL: 'debug' } });
  const ada = await acme.connect();

  remote.script.intercept = ({ url, headers }, response) =>
    Boolean(response.writeHead(500).end(JSON.stringify([url, headers])));
  await local.stop();
  const replies = [await ada.call('remote__echo'), await ada.call('local__echo')];

  expect(replies.map(outcomeOf)).toEqual(['UPSTREAM_UNAVAILABLE', 'UPSTREAM_UNAVAILABLE']);
  await expect
    .poll(() => acme.health())
    .toMatchObject({ missing: { state: 'unreachable' }, local: { state: 'unreachable' } });
  expect(JSON.stringify([replies, await acme.audited(2), await acme.health(), acme.gateway.logs])).not.toContain(
    'MARKER',
  );
});

test.runIf(soakSize(0, 1))(
  'random secrets stay hidden in any spelling and place, also while they are replaced',
  async () => {
    const dice = new Dice('secrets');
    await using owner = new Owner();
    const { plane, dump } = await startSearchablePlane(owner);
    const folder = owner.own(new TempDir());
    const planted = [];
    function replaceSecret(transport) {
      // A header takes only ASCII.
      const alphabet = Array.from(`aZ7"'\\/+=&%$.*?()[]<>~ -_${transport.endsWith('stdio') ? 'é€😀\t' : ''}`);
      planted.push(`MARKER${Array.from({ length: dice.between(6, 40) }, () => dice.pick(alphabet)).join('')}z`);
      renameSync(folder.write('.next', planted.at(-1)), folder.join(nameOf(transport)));
    }
    const nameOf = (transport) => transport.toUpperCase().replace('-', '_');
    const spellings = [
      String,
      JSON.stringify,
      (secret) => JSON.stringify(JSON.stringify(secret)),
      encodeURIComponent,
      encodeURI,
      (secret) => new URLSearchParams({ secret }).toString(),
      (secret) => Buffer.from(secret).toString('base64'),
      (secret) => Buffer.from(secret).toString('base64url'),
    ];
    const places = [
      (text) => text,
      (text) => ({ content: [], structuredContent: { list: [{ [text]: text }] } }),
      (text) => ({
        content: [{ type: 'resource', resource: { uri: 'note:1', text } }],
        isError: true,
        _meta: { text },
      }),
      (text) => Promise.reject(rpcError(-32603, text)),
      (text, call) => call.progress(1, 2, text) ?? 'done',
      (text, call) => call.notify('notifications/message', { level: 'error', data: text }) ?? 'done',
      (text, call) => {
        call.write(text);
        return 'done';
      },
    ];
    async function run(_, call) {
      const secret = call.session.process?.env.KEY ?? call.headers['x-key'];
      // Near the lengths at which text is cut short or arrives in pieces.
      const padding = '.'.repeat(
        Math.max(0, dice.pick([0, 0, 200, 500, 2000, 16_384, 20_000, 65_536]) - dice.between(0, 120)),
      );
      await dice.pause(20);
      return dice.pick(places)(padding + dice.pick(spellings)(secret), call);
    }
    const fleet = await startFleet(owner, { tools: { tell: { run } } });
    const servers = {};
    for (const transport of transports) {
      replaceSecret(transport);
      const secret = { secret: nameOf(transport) };
      servers[transport] = fleet[transport].config(
        transport.endsWith('stdio') ? { env: { KEY: secret } } : { headers: { 'x-key': secret } },
      );
    }
    const options = { plane, flags: ['--secrets-dir', folder.path], env: { TOOLGATE_LOG_LEVEL: 'debug' } };
    const acme = owner.own(await deploy({ servers, agents: { ada: tireless }, tracing: { sample: 1 } }, options));
    const clients = await Promise.all(eras.map((era) => acme.connect('ada', { era })));
    const { key } = clients[0].options;
    // "TUFSS0VS" is "MARKER" in base64.
    const leaksIn = (text) => [...new Set(text.match(new RegExp(`(MARKER|TUFSS0VS|${key}).{0,80}`, 'g')))].slice(0, 5);
    const CALLS = 12_000;

    await inLanes(CALLS, 12, async (serial) => {
      if (dice.oneIn(100)) replaceSecret(dice.pick(transports));
      const { raw } = await dice
        .pick(clients)
        .call(`${dice.pick(transports)}__tell`, {}, { meta: { progressToken: serial } });
      expect(leaksIn(raw)).toEqual([]);
    });

    await acme.audited(CALLS);
    await acme.gateway.stop();
    const arrivals = Object.values(fleet).flatMap(({ calls }) => calls);
    const given = new Set(arrivals.map(({ session, headers }) => session.process?.env.KEY ?? headers['x-key']));
    expect(planted.filter((secret) => given.has(secret)).length).toBeGreaterThan(2 * transports.length);
    expect(
      arrivals.filter(({ raw, headers, session }) => JSON.stringify([raw, headers, session.process]).includes(key)),
    ).toEqual([]);
    expect([acme.gateway.logs, plane.logs, filesIn(acme.gateway.dataDir), await dump()].map(leaksIn)).toEqual([
      [],
      [],
      [],
      [],
    ]);
  },
);

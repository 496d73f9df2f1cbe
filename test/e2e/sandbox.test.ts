import {
  chownSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { basename, dirname, join } from 'node:path';
import {
  Child,
  commandLine,
  connectRaw,
  createCertificates,
  createTenant,
  deploy,
  Dice,
  inLanes,
  isRunning,
  Loopback,
  open,
  outcomeOf,
  Owner,
  referenceServer,
  repositoryRoot,
  sharedControlPlane,
  soakSize,
  TempDir,
  tireless,
  toolgateBin,
  until,
} from '@toolgate/testkit';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

const source = readFileSync(join(repositoryRoot, 'test/support/sandboxed-server.cjs'), 'utf8');
const newerNode = join(repositoryRoot, '.tools/node/bin/node');
const tools = { '*': { ...open, labels: [] } };
const problem = (state, text) => ({ state, problem: expect.stringMatching(text) });

const asking =
  (client, server) =>
  async (tool, args = {}) => {
    const reply = await client.call(`${server}__${tool}`, args);
    return reply.result?.structuredContent?.value ?? reply.raw;
  };

async function startSite(tls) {
  const site = { connections: 0 };
  const answer = (_, response) => response.end('hello');
  const server = (tls ? createTlsServer(tls, answer) : createServer(answer)).on('connection', () => site.connections++);
  const listener = await new Loopback(server).start();
  const { port } = listener;
  return Object.assign(site, { port, host: `127.0.0.1:${port}`, url: `http://127.0.0.1:${port}/`, listener });
}

const readyLineOf = async (child) =>
  JSON.parse(await until('the ready line', () => /^.*"event":"ready".*(?=\n)/m.exec(child.stdout)?.[0], 60_000));

const descendantsOf = (pid) =>
  readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [])
    .flatMap((child) => [Number(child), ...descendantsOf(child)]);

describe.skipIf(process.platform !== 'linux')('an unverified command', () => {
  // Only its owner can enter it.
  const dir = new TempDir();
  const script = dir.write('lone/server.cjs', source);
  const command = ['node', script];
  const certificates = createCertificates(dir);
  let allowed, other, secure, acme, ada, servers;

  beforeAll(async () => {
    [allowed, other, secure] = await Promise.all([startSite(), startSite(), startSite(certificates.server)]);
    for (const name of ['lone/neighbour', 'docs/readme', 'out/old']) dir.write(name, name);
    const dying = dir.write('dying.cjs', `fetch('${other.url}').catch(() => process.exit(1));`);
    const sandbox = { read: [dir.join('docs')], write: [dir.join('out')], memoryMiB: 768, processes: 40 };
    servers = {
      one: { command, tools, egress: [allowed.host], env: { REGION: 'eu', KEY: { secret: 'KEY' } }, sandbox },
      closed: { command, tools },
      anyPort: { command, tools, egress: ['localhost'] },
      ...(existsSync(newerNode) && {
        newer: {
          command: [newerNode, script],
          tools,
          sandbox: { memoryMiB: 768, processes: 32 },
          egress: ['localhost'],
        },
      }),
      greedy: { command, tools, sandbox: { write: [dir.join('docs')] } },
      dying: { command: ['node', dying], tools },
      npx: { command: ['npx', '-y', `--registry=https://localhost:${other.port}`, 'some-server@1.2.3'], tools },
      files: { command: ['node', referenceServer('filesystem'), dir.join('docs')], tools, sandbox },
    };
    const flags = ['--allow-read', dir.join('docs'), '--allow-write', dir.join('out')];
    acme = await deploy(
      { servers },
      {
        flags,
        secrets: { KEY: 'its-own-key', OTHER: 'not-its-key' },
        env: { TZ: 'UTC', NODE_EXTRA_CA_CERTS: dir.write('authority.pem', certificates.ca) },
      },
    );
    ada = await acme.connect();
  });

  afterAll(async () => {
    for (const owned of [acme, dir, allowed.listener, other.listener, secure.listener])
      await owned[Symbol.asyncDispose]();
  });

  test('reaches the allowed server in every way, and the other in none', async () => {
    const ask = asking(ada, 'one');
    const attempts = async ({ url, host, port }) => [
      await ask('fetch', { url }),
      await ask('get', { url }),
      await ask('proxied', { url }),
      await ask('tunnel', { target: host }),
      (await ask('bare', { host: '127.0.0.1', port })).split('\r\n').at(-1).trim(),
    ];
    expect(await attempts(allowed)).toEqual(['hello', 'hello', 200, 200, 'hello']);
    expect(await attempts(other)).toEqual(['ECONNREFUSED', 'ECONNREFUSED', 403, 403, 'ECONNREFUSED']);
    expect(other.connections).toBe(0);
  });

  test.for(['anyPort', 'newer'])(
    'an unchanged Node server uses any port of a listed host (%s)',
    async (server, { skip }) => {
      if (!servers[server]) skip();
      const ask = asking(ada, server);
      const url = `http://localhost:${allowed.port}/`;
      const tls = { url: `https://localhost:${secure.port}/`, ca: certificates.ca };
      expect([await ask('fetch', { url }), await ask('get', { url }), await ask('get', tls)]).toEqual(
        Array(3).fill('hello'),
      );
      expect(await ask('fetch', tls)).toBe('UNABLE_TO_VERIFY_LEAF_SIGNATURE');
      expect(await ask('tcp', { host: 'localhost', port: allowed.port })).toMatch(/hello$/);
      expect(await ask('fetch', { url: other.url })).toBe('ECONNREFUSED');
    },
  );

  test('an https URL can be handed to the proxy without a tunnel, and its certificate is checked', async () => {
    await using elsewhere = new TempDir();
    const forged = await startSite(createCertificates(elsewhere).server);
    await using _listener = forged.listener;
    const statusOf = (server, { port }) => asking(ada, server)('proxied', { url: `https://localhost:${port}/` });
    expect(await statusOf('anyPort', secure)).toBe(200);
    expect(await statusOf('anyPort', forged)).toBe(502);
    expect(await statusOf('closed', secure)).toBe(403);
  });

  test("sees neither the gateway's files nor its environment, but what is granted", async () => {
    const ask = asking(ada, 'one');
    const absent = [join(acme.gateway.dataDir, 'group-key.json'), dir.join('lone/neighbour'), dir.join('ca.key')];
    for (const path of absent) expect([existsSync(path), await ask('read', { path })]).toEqual([true, 'ENOENT']);
    expect(await ask('list', { path: '/etc/ssl' })).not.toContain('private');
    expect(await ask('read', { path: dir.join('docs/readme') })).toBe('docs/readme');
    for (const path of [script, dir.join('lone/new'), dir.join('docs/new')])
      expect(await ask('write', { path })).toBe('EROFS');
    await ask('write', { path: dir.join('out/new') });
    expect(readFileSync(dir.join('out/new'), 'utf8')).toBe('written');

    const { env, uid } = await ask('about');
    expect(uid).not.toBe(0);
    expect(env).toMatchObject({ REGION: 'eu', KEY: '[redacted]' });
    expect(Object.keys(env).filter((name) => /TOOLGATE|^TZ$|CHANNEL/.test(name))).toEqual([]);
    expect(await ask('write', { path: join(env.HOME, 'cache') })).toBe('written');
  });

  test('a published server runs from hoisted modules', async () => {
    const reply = await ada.call('files__read_text_file', { path: dir.join('docs/readme') });
    expect(reply.result.structuredContent).toEqual({ content: 'docs/readme' });
  });

  test('has limits on memory and processes', async () => {
    const ask = asking(await acme.connect('bob'), 'one');
    expect(await ask('allocate', { mebibytes: 100 })).toBe(100);
    expect(await ask('allocate', { mebibytes: 800 })).toMatch(/allocation/i);
    expect(await ask('start', { count: 60 })).toSatisfy((started) => started > 10 && started < 40);
  });

  test('its health says what to allow', async () => {
    await expect
      .poll(() => acme.health())
      .toMatchObject({
        npx: problem('unreachable', `localhost:${other.port}.*registry`),
        greedy: problem('disabled', /--allow-write/),
        dying: problem('unreachable', `refused a connection to ${other.host}.*egress`),
      });
  });

  test('a secret does not follow a wider list, or the command out of its sandbox', async () => {
    const { one } = servers;
    await acme.apply({
      servers: { one, wider: { ...one, egress: [allowed.host, other.host] }, out: { ...one, trust: 'verified' } },
    });
    const bound = problem('disabled', /KEY is bound/);
    await expect.poll(() => acme.health()).toMatchObject({ one: { state: 'healthy' }, wider: bound, out: bound });
  });

  test('refusals are audited, a flood is folded, and the operator caps the list', async () => {
    for (let attempt = 0; attempt < 20; attempt++) await asking(ada, 'one')('proxied', { url: other.url });
    await acme.apply({ servers: { anyPort: servers.anyPort } });
    await acme.gateway.restart({ flags: ['--allow-host', `localhost:${allowed.port}`] });
    const ask = asking(ada, 'anyPort');
    expect(await ask('fetch', { url: `http://localhost:${allowed.port}/` })).toBe('hello');
    expect(await ask('fetch', { url: `http://localhost:${other.port}/` })).toBe('ECONNREFUSED');

    await acme.audited(1, ({ cause }) => cause === 'operator');
    const events = await acme.audited(4, ({ event, server }) => event === 'sandbox.egress.refused' && server === 'one');
    expect(events).toMatchObject(
      [1, 1, 1, 21].map((count) => ({ destination: other.host, cause: 'not_listed', count })),
    );
    expect(other.connections).toBe(0);
  });

  test('leaves no process behind when the gateway is killed', async () => {
    await asking(ada, 'anyPort')('start', { count: 2 });
    const processes = descendantsOf(acme.gateway.pid);
    expect(processes.length).toBeGreaterThan(5);
    await acme.gateway.stop('SIGKILL');
    await expect.poll(() => processes.filter(isRunning)).toEqual([]);
  });

  test('does not start where there is no sandbox', async () => {
    await acme.gateway.start({ env: { PATH: dir.path } });
    await expect.poll(() => acme.health()).toMatchObject({ anyPort: problem('disabled', /install bubblewrap/) });
    expect(outcomeOf(await ada.call('anyPort__about'))).not.toBe('success');

    await acme.gateway.stop();
    writeFileSync(dir.join('bwrap'), '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1', { mode: 0o755 });
    await acme.gateway.start();
    await expect
      .poll(() => acme.health())
      .toMatchObject({ anyPort: problem('unreachable', /No permissions.*namespaces/) });
  });

  test("under `up`, Toolgate's own files are missing from the package that holds them", async () => {
    await using project = new TempDir();
    const app = (name) => project.join('app', name);
    const files = {
      'app/package.json': '{}',
      'app/server.cjs': source,
      'app/.env': 'A=1',
      'app/.envrc': 'export A=1',
      'app/services/billing/.env.local': 'A=1',
      'app/services/billing/index.js': '',
      'node_modules/hoisted/index.js': 'module.exports = "hoisted"',
      'linked/package.json': '{}',
      'linked/index.js': 'module.exports = require("hoisted") + " and linked"',
      'notes/today': 'granted',
    };
    for (const [name, text] of Object.entries(files)) project.write(name, text);
    for (const name of ['linked', 'notes']) symlinkSync(`../${name}`, project.join('node_modules', name));
    const config = JSON.stringify({
      tenant: 'acme',
      servers: {
        app: { command: ['node', './server.cjs'], tools },
        notes: { command: ['node', './server.cjs'], tools, sandbox: { read: ['../notes'] } },
      },
      agents: { ada: { scopes: ['*'] } },
    });
    const file = project.write('app/gate.yaml', config);
    await using up = new Child(
      [toolgateBin, 'up', '--config', file, '--data-dir', app('state'), '--port', '0', '--gateway-port', '0', '--json'],
      { env: { HOME: project.path, XDG_CONFIG_HOME: app('settings') } },
    );
    const { mcpUrl, agentKeys } = await readyLineOf(up);
    await using client = await connectRaw({ url: mcpUrl, key: agentKeys.ada });
    const ask = asking(client, 'app');

    expect(await ask('load', { name: 'linked' })).toBe('hoisted and linked');
    expect(await ask('read', { path: '../node_modules/notes/today' })).toBe('ENOENT');
    expect(await asking(client, 'notes')('read', { path: '../notes/today' })).toBe('granted');
    renameSync(project.write('app/saved', config), file);
    expect(await ask('list', { path: 'services/billing' })).toEqual(['index.js']);
    expect(await ask('list', { path: '.' })).toEqual(['package.json', 'server.cjs', 'services', 'settings']);
    expect([readdirSync(app('settings')), await ask('list', { path: 'settings' })]).toEqual([['toolgate'], []]);
  });

  test.runIf(process.getuid() === 0)('is confined under an ordinary user too', async () => {
    await using home = new TempDir();
    chownSync(home.path, 1234, 1234);
    for (const name of ['bin', 'dist', 'package.json'])
      cpSync(join(repositoryRoot, name), home.join('toolgate', name), { recursive: true });
    const own = ['node', home.write('server.cjs', source)];
    const tenant = await createTenant(sharedControlPlane());
    await tenant.apply({
      servers: { one: { command: own, tools, egress: [allowed.host], sandbox: { processes: 40 } } },
      agents: { ada: { scopes: ['*'] } },
    });
    const flags = ['--token', await tenant.enroll('main'), '--allow-command', commandLine(own), '--data-dir', 'data'];
    const asUser = 'data:text/javascript,process.setgid(1234);process.setuid(1234)';
    await using gateway = new Child(
      ['--import', asUser, 'toolgate/bin/toolgate.js', 'gateway', '--port', '0', '--json', ...flags],
      { cwd: home.path, env: { HOME: home.path } },
    );
    await using client = await connectRaw({ url: (await readyLineOf(gateway)).mcpUrl, key: tenant.agentKeys.ada });
    const ask = asking(client, 'one');

    expect(await ask('about')).toMatchObject({ uid: 1234 });
    expect([await ask('fetch', { url: allowed.url }), await ask('fetch', { url: other.url })]).toEqual([
      'hello',
      'ECONNREFUSED',
    ]);
    expect(await ask('list', { path: home.path })).toEqual(['server.cjs']);
    expect(await ask('start', { count: 60 })).toSatisfy((started) => started > 10 && started < 40);
  });
});

test.runIf(soakSize(0, 1))(
  'sandboxes side by side keep to random allowlists and grants that keep changing',
  async () => {
    const dice = new Dice('sandboxes');
    await using owner = new Owner();
    const dir = owner.own(new TempDir());
    const command = ['node', dir.write('lone/server.cjs', source)];
    const sites = await Promise.all(Array.from({ length: 8 }, () => startSite()));
    for (const { listener } of sites) owner.own(listener);
    const folders = ['a', 'ab', 'b', 'c'].map((name) => dirname(dir.write(`shared/${name}/note`, 'granted')));
    for (const from of folders) for (const to of folders) symlinkSync(to, join(from, `to-${basename(to)}`));
    const terms = {};
    function drawServers() {
      const some = (all) => all.filter(() => dice.oneIn(3));
      return Object.fromEntries(
        ['one', 'two', 'three'].map((alias) => {
          const { hosts, read } = (terms[alias] = { hosts: some(sites), read: some(folders) });
          return [alias, { command, tools, egress: hosts.map(({ host }) => host), sandbox: { read } }];
        }),
      );
    }
    const options = {
      flags: ['--allow-read', dir.join('shared')],
      secrets: { OTHER: 'MARKER' },
      env: { SHELLS: 'MARKER' },
    };
    const acme = owner.own(await deploy({ servers: drawServers(), agents: { ada: tireless, bob: tireless } }, options));
    const clients = [await acme.connect('ada'), await acme.connect('bob')];

    async function connect(ask, { hosts }) {
      const { port } = dice.pick(sites);
      const isAllowed = hosts.some((site) => site.port === port);
      const host = isAllowed ? '127.0.0.1' : dice.pick(['127.0.0.1', 'localhost', 'LOCALHOST']);
      const tool = dice.oneIn(40) ? 'bare' : dice.pick(['fetch', 'get', 'proxied', 'tunnel', 'tcp']);
      const args = { host, port, url: `http://${host}:${port}/`, target: `${host}:${port}` };
      expect(String(await ask(tool, args)), `${tool} ${args.url}`).toMatch(
        isAllowed ? /hello$|^200$/ : /^(ECONNREFUSED|403)\s*$/,
      );
    }
    async function readNote(ask, { read }) {
      const folder = dice.pick(folders);
      const detours = read.flatMap((via) => [`${via}/../${basename(folder)}`, `${via}/to-${basename(folder)}`]);
      const path = `${dice.pick([folder, ...detours])}/note`;
      expect(await ask('read', { path }), `${path} of ${read}`).toBe(read.includes(folder) ? 'granted' : 'ENOENT');
    }
    async function lookAround(ask) {
      expect(await ask('read', { path: join(acme.gateway.dataDir, 'group-key.json') })).toBe('ENOENT');
      expect(JSON.stringify(await ask('about'))).not.toMatch(/MARKER|TOOLGATE_/);
    }

    for (let round = 0; round < 15; round++) {
      const unlisted = sites.filter((site) => !Object.values(terms).some(({ hosts }) => hosts.includes(site)));
      const before = unlisted.map((site) => site.connections);
      await inLanes(200, 12, () => {
        const [alias, allowed] = dice.entry(terms);
        return dice.pick([connect, connect, connect, readNote, lookAround])(asking(dice.pick(clients), alias), allowed);
      });
      expect(unlisted.map((site) => site.connections)).toEqual(before);
      await acme.apply({ servers: drawServers() });
    }
  },
);

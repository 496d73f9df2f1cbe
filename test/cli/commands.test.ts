import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  Child,
  deploy,
  freePort,
  open,
  outcomeOf,
  repositoryRoot,
  runCli,
  sharedControlPlane,
  startControlPlane,
  startUpstream,
  TempDir,
  toolgateBin,
} from '@toolgate/testkit';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';

const dir = new TempDir();
let upstream, system, config;

const cli = (...args) => system.tenant.cli(...args);
const json = async (...args) => (await cli(...args, '--json')).json();
const fileWith = (changes) =>
  dir.write('toolgate.yaml', stringify({ tenant: system.tenant.slug, ...config, ...changes }));
const echoWith = async (key) => outcomeOf(await system.client('ada', { key, era: 'modern' }).call('desk__get_note'));

beforeAll(async () => {
  upstream = await startUpstream({
    tools: { get_note: {}, hidden: {} },
    prompts: { greet: {} },
    templates: { 'note://\u202eevil/{id}': {} },
  });
  config = {
    servers: { desk: upstream.config({ tools: { 'get_*': open } }) },
    agents: { ada: {} },
  };
  system = await deploy(config);
});
afterAll(async () => {
  await system?.[Symbol.asyncDispose]();
  await Promise.all([upstream.stop(), dir[Symbol.asyncDispose]()]);
});

describe('apply', () => {
  test('a dry run shows changes, matches and warnings, and changes nothing', async () => {
    const file = fileWith({ servers: { desk: upstream.config({ tools: { 'get_*': open, gone: open } }) } });
    const { code, stdout, stderr } = await cli('apply', file, '--dry-run');
    expect(code).toBe(0);
    expect(stdout).toMatch(/\+ servers\.desk\.tools\.gone.*get_\* +get_note/s);
    expect(stderr).toMatch(/toolgate\.yaml:\d+:\d+: warning: .*"gone" matches no tool/);
    expect((await system.tenant.api.config.get()).version).toBe(1);
  });

  test("a new agent's key is shown once, and works as soon as the command ends", async () => {
    const file = fileWith({ agents: { ada: {}, bob: {} } });
    const [applied] = await json('apply', file);
    expect(applied).toMatchObject({ version: 2, changes: [{ path: 'agents.bob' }], pendingGateways: [] });
    expect(await echoWith(applied.agentKeys.bob)).toBe('success');
    expect(await json('apply', file)).toEqual([expect.objectContaining({ version: 2, changes: [], agentKeys: {} })]);
  });

  test('an invalid file is found without a control plane', async () => {
    const file = dir.write('bad.yaml', 'tenant: acme\nrules:\n  - name: r\n    when: args.amount >\n    then: deny\n');
    const result = await runCli(['--json', 'apply', file]);
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('bad.yaml:4:11: error:') });
    expect(result.json()).toMatchObject([{ error: { problems: [{ line: 4, remedy: expect.any(String) }] } }]);
  });

  test.each([
    ['is not UTF-8', () => dir.write('ansi.yaml', Buffer.from('tenant: acme # Müller', 'latin1'))],
    ['is larger than 4 MiB', () => dir.write('large.yaml', '#'.repeat(5_000_000))],
    ['does not exist', () => dir.join('absent.yaml')],
    ['is a folder', () => dir.path],
    ['tenant', () => dir.write('other.yaml', 'tenant: someone-else\n')],
  ])('a file is refused with "%s"', async (cause, file) => {
    expect(await cli('apply', file())).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  });
});

test('tools are listed with their entry or a reason, and a changed one runs again once approved', async () => {
  expect(await json('tools', 'list')).toMatchObject([
    { name: 'desk__get_note', status: 'active', pattern: 'get_*' },
    { name: 'desk__hidden', status: 'unclassified', reason: expect.any(String) },
  ]);
  expect(await json('tools', 'list', '--kind', 'prompt', '--server', 'desk')).toMatchObject([{ name: 'desk__greet' }]);

  for (const target of [['desk__get_note'], ['--server', 'desk']]) {
    upstream.script.tools.get_note = { description: `Changed before approving ${target[0]}` };
    await upstream.notify('notifications/tools/list_changed');
    await expect.poll(() => json('tools', 'list', '--status', 'quarantined')).toHaveLength(1);
    const flagged = target.length > 1 ? [{ kind: 'template', flagged: true, status: 'quarantined' }] : [];
    expect(await json('tools', 'approve', ...target)).toMatchObject([
      { name: 'desk__get_note', status: 'active' },
      ...flagged,
    ]);
    expect(await echoWith(system.tenant.agentKeys.ada)).toBe('success');
  }
});

test("a server's text cannot steer the terminal", async () => {
  const { stdout } = await cli('tools', 'list', '--kind', 'template');
  expect(stdout).toContain('note://\\u202eevil');
  expect(await json('tools', 'list', '--kind', 'template')).toMatchObject([{ name: 'note://\u202eevil/{id}' }]);
});

test('a key is in force, or out of it, as soon as its command ends', async () => {
  const [made] = await json('keys', 'create', 'ada', '--expires-in', '1h');
  expect(await echoWith(made.key)).toBe('success');
  const [rotated] = await json('keys', 'rotate', made.id);
  expect([await echoWith(made.key), await echoWith(rotated.key)]).toEqual(['HTTP 401', 'success']);
  await cli('keys', 'revoke', rotated.id);
  expect(await echoWith(rotated.key)).toBe('HTTP 401');
  expect((await cli('keys', 'list', '--agent', 'ada')).stdout).toMatch(new RegExp(`${rotated.id} +ada .* revoked`));
});

test('gateways and servers are listed with their health', async () => {
  expect((await cli('gateways', 'list')).stdout).toMatch(/^NAME .*\nmain +default +in sync/);
  expect((await cli('servers', 'list')).stdout).toMatch(/\ndesk .* healthy/);
  expect(await json('gateways', 'enroll', 'edge', '--reusable', '--group', 'eu')).toMatchObject([
    { token: expect.stringMatching(/^tg_gateway_/), reusable: true, group: 'eu' },
  ]);
});

test('the audit export is JSON lines, and a reader that stops early is no failure', async () => {
  await echoWith(system.tenant.agentKeys.ada);
  await expect
    .poll(async () => (await cli('audit', 'export')).json().map(({ tool }) => tool))
    .toContain('desk__get_note');

  const env = { TOOLGATE_URL: system.tenant.url, TOOLGATE_KEY: system.tenant.adminKey };
  await using child = new Child([toolgateBin, 'audit', 'export'], { env });
  child.process.stdout.destroy();
  expect([await child.exited, child.stderr]).toEqual([0, '']);
});

test('an export verifies offline, a changed one names its break, and the report says so', async () => {
  const isShipped = async () => (await system.tenant.api.audit.count({ tool: 'desk__get_note' })) > 0;
  await echoWith(system.tenant.agentKeys.ada);
  await expect.poll(isShipped).toBe(true);
  const [events, proof, checkpoint] = ['events.jsonl', 'events.proof', 'kept.checkpoint'].map((name) => dir.join(name));
  await cli('audit', 'checkpoint', '--output', checkpoint);
  await cli('audit', 'export', '--since', '1d', '--proof', proof, '--output', events);
  const verify = (file) => runCli(['audit', 'verify', file, '--proof', proof, '--checkpoint', checkpoint]);

  expect(await verify(events)).toMatchObject({ code: 0, stdout: expect.stringContaining('The export is whole') });
  const lines = readFileSync(events, 'utf8').split('\n');
  const at = lines.findIndex((line) => line.includes('"agentId":"ada"') && line.includes('mcp.tool.executed'));
  const { chainId, seq } = JSON.parse(lines[at]);
  const changed = await verify(
    await dir.write('changed.jsonl', lines.with(at, lines[at].replace('"ada"', '"eve"')).join('\n')),
  );
  expect(changed.code).toBe(1);
  expect(changed.stdout).toContain(`At line ${at + 1}, chain ${chainId}, seq ${seq}: This line was edited`);

  expect((await cli('report')).stdout).toMatch(/The log of this period is whole.*Who did what.*desk__get_note/s);
});

test('only the operator creates tenants, and a lost operator key can be replaced', async () => {
  const create = ['tenants', 'create', 'globex', '--admin', 'admin@example.com', '--json'];
  expect((await cli(...create)).code).toBe(1);

  await using plane = await startControlPlane();
  await plane.stop();
  await plane.start({ flags: ['--new-operator-key'] });
  const made = await runCli(create, { env: { TOOLGATE_URL: plane.url, TOOLGATE_KEY: plane.ready.operatorKey } });
  expect(made.json()).toEqual([{ tenantId: expect.any(String), adminKey: expect.stringMatching(/^tg_user_/) }]);
});

test.each([
  [2, 'USAGE', []],
  [2, 'USAGE', ['aply']],
  [2, 'USAGE', ['tools', 'approve']],
  [2, 'USAGE', ['gateway', '--port', '70000']],
  [2, 'USAGE', ['gateway', '--max-request-bytes', 'many']],
  [2, 'USAGE', ['control-plane', '--host', '']],
  [2, 'NOT_LOGGED_IN', ['tools', 'list']],
  [2, 'NOT_ENROLLED', ['gateway', '--port', '0']],
  [1, 'NO_GATEWAY', ['gateway', 'status']],
])('exit code %i and one %s object for %j', async (code, name, args) => {
  const result = await runCli([...args, '--json']);
  const [{ error }, ...rest] = result.json();
  expect([result.code, error.code, rest]).toEqual([code, name, []]);
  expect(result.stderr).toContain(error.remedy);
});

test('a wrong key, an absent control plane and a busy port each fail with their cause', async () => {
  const { url } = sharedControlPlane();
  const list = (TOOLGATE_URL) => runCli(['tools', 'list', '--json'], { env: { TOOLGATE_URL, TOOLGATE_KEY: 'wrong' } });
  const results = [
    await list(url),
    await list(`http://127.0.0.1:${await freePort()}`),
    await runCli(['gateway', '--port', new URL(url).port, '--json']),
  ];
  expect(results.map((result) => [result.code, result.json()[0].error])).toMatchObject([
    [1, { code: 'UNAUTHENTICATED' }],
    [1, { code: 'UNREACHABLE' }],
    [1, { message: expect.stringContaining('in use') }],
  ]);
});

test("the gateway's process loads none of the control plane, and the bundle has its licences", () => {
  const dist = join(repositoryRoot, 'dist');
  function codeFrom(entry, imports) {
    const loaded = new Map([[entry, '']]);
    for (const file of loaded.keys()) {
      loaded.set(file, readFileSync(join(dist, file), 'utf8'));
      for (const [, name] of loaded.get(file).matchAll(imports))
        if (!loaded.has(name) && existsSync(join(dist, name))) loaded.set(name, '');
    }
    return [...loaded.values()].join('');
  }
  // The command line loads the control plane when asked to. The gateway must not, not even later.
  const code =
    codeFrom('cli.js', /^import .*"\.\/(.+)";$/gm) + codeFrom('up-gateway.js', /(?:from |import ?\(?)"\.\/(.+?)"/g);
  expect(code).toContain('apps/gateway/src/');
  expect(code.match(/node_modules\/(typeorm|graphql|bullmq|fastify|pg)\/|apps\/control-plane\//)?.[0]).toBeUndefined();
  expect(readFileSync(join(dist, 'THIRD-PARTY-NOTICES.txt'), 'utf8')).toMatch(/^commander \d.*\n\n.*MIT License/m);
});

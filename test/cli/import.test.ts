import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readConfigFile } from '@toolgate/contracts/config-file';
import { connectRaw, outcomeOf, runCli, startUp, startUpstream, TempDir } from '@toolgate/testkit';
import { expect, test } from 'vitest';

const secretsDirOf = (dir) => {
  const state = dir.join('.local/state/toolgate');
  return join(state, readdirSync(state)[0], 'gateway/secrets');
};

async function importInto(dir, files, ...flags) {
  const paths = Object.entries(files).map(([name, content]) =>
    dir.write(name, typeof content === 'string' ? content : JSON.stringify(content)),
  );
  const result = await runCli(['import', ...paths, ...flags], { cwd: dir.path, env: { HOME: dir.path } });
  const yaml = existsSync(dir.join('toolgate.yaml')) ? readFileSync(dir.join('toolgate.yaml'), 'utf8') : '';
  const secret = ({ secret: name }) => readFileSync(join(secretsDirOf(dir), name), 'utf8');
  return { ...result, yaml, secret, servers: readConfigFile(yaml).document?.servers };
}

test('credentials move into private files, and reach neither the YAML nor the terminal', async () => {
  await using dir = new TempDir();
  const mcpServers = {
    db: {
      command: 'npx',
      args: ['-y', 'db-server', 'postgres://me:mark1@db/shop', '--api-key', 'mark2', '--token=mark3', '--port', 8080],
      env: { DB_PASSWORD: 'mark4', REGION: 'eu', VERSION: '1.10' },
    },
    web: {
      url: 'https://example.com/mcp',
      headers: { authorization: 'Bearer mark5', 'X-Api-Key': 'mark6', 'X-Team': 'blue' },
    },
    old: { type: 'sse', url: 'https://me:mark7%40@example.com/sse?key=mark8' },
    mixed: { url: 'https://${HOST}/mcp?key=mark9' },
  };
  const { code, stdout, stderr, yaml, servers, secret } = await importInto(dir, { 'claude.json': { mcpServers } });
  expect(code).toBe(0);
  expect(stdout + stderr + yaml).not.toMatch(/mark\d/);
  expect(stdout).toMatch(/db-server.* without an exact version/);

  const resolved = (value) => (value.secret ? secret(value) : value);
  expect(servers.db.command.map(resolved)).toEqual(['npx', ...mcpServers.db.args.map(String)]);
  expect(servers.db.env).toEqual({ DB_PASSWORD: { secret: 'DB_PASSWORD' }, REGION: 'eu', VERSION: '1.10' });
  expect([servers.web.auth.bearer, ...Object.values(servers.web.headers)].map(resolved)).toEqual([
    'mark5',
    'mark6',
    'blue',
  ]);
  expect([servers.old.url, servers.old.auth.basic.password].map(secret)).toEqual([
    'https://example.com/sse?key=mark8',
    'mark7@',
  ]);
  expect(statSync(join(secretsDirOf(dir), 'DB_PASSWORD')).mode & 0o777).toBe(0o600);
  expect(Object.values(servers).map(({ trust, tools }) => [trust, tools])).toEqual(
    Array(4).fill(['unverified', undefined]),
  );
});

test("it reads every client's file as people keep it, and says what is left to do", async () => {
  await using dir = new TempDir();
  const shared = { command: 'uvx', args: ['mcp-server-time'] };
  dir.write('project/.env', 'REGION=eu\r  \n  # Ask Dana\nSERVICE_TOKEN=from-file\n');
  const files = {
    'project/.vscode/mcp.json': `\uFEFF{\r\n  // Work\r\n  "servers": {
      "Git Hub (work)": { "url": "https://example.com/mcp", "headers": { "Authorization": "Bearer \${input:pat}" }, },
      /* Local */ "files": { "command": "fs", "args": ["\${workspaceFolder}/docs"], "envFile": "\${workspaceFolder}/.env" },
    },\r\n}`,
    'settings.json': { mcp: { servers: { time: shared } } },
    '.cursor/mcp.json': {
      mcpServers: { time: shared, files: { command: 'npx -y "my files"', env: { KEY: '${env:MY_KEY}' } } },
    },
    '.claude.json': {
      mcpServers: { off: { command: 'x', disabled: true }, odd: { args: 'x' } },
      projects: {
        '/work': {
          mcpServers: { toolgate: { url: '${BASE:-https://example.com}/mcp' }, paused: shared },
          disabledMcpServers: ['paused'],
        },
      },
    },
  };
  const { stdout, servers, secret } = await importInto(dir, files, '--json');
  expect(JSON.parse(stdout)).toMatchObject({
    servers: ['Git-Hub-work', 'files', 'time', 'files-2', 'toolgate-2'],
    skipped: [{ name: 'off' }, { name: 'odd' }, { name: 'paused' }],
    missingSecrets: ['GIT_HUB_WORK_PAT', 'FILES_2_MY_KEY'],
    next: expect.arrayContaining([
      expect.stringContaining('${env:MY_KEY}'),
      expect.stringContaining('trust: verified'),
    ]),
  });
  expect(servers.files.command).toEqual(['fs', dir.join('project/docs')]);
  expect(servers.files.env.REGION).toBe('eu');
  expect(secret(servers.files.env.SERVICE_TOKEN)).toBe('from-file');
  expect(servers['files-2'].command).toEqual(['npx', '-y', 'my files']);
  expect(servers['toolgate-2'].url).toBe('https://example.com/mcp');
});

test('it overwrites neither a config nor a secret, and a broken file changes nothing', async () => {
  await using dir = new TempDir();
  const broken = await importInto(dir, { 'a.json': '{\n "mcpServers": { "a": { "env": { "KEY": mark1 } } } }' });
  expect(broken).toMatchObject({ code: 2, yaml: '', stderr: expect.stringMatching(/a\.json:2:\d+: error/) });
  expect(broken.stderr).not.toContain('mark1');

  await importInto(dir, { 'a.json': { mcpServers: { a: { command: 'a', env: { KEY: 'older' } } } } });
  rmSync(dir.join('toolgate.yaml'));
  const files = { 'a.json': { mcpServers: { a: { command: 'a', env: { KEY: 'newer' } } } } };
  const first = await importInto(dir, files);
  expect([{ secret: 'A_KEY' }, first.servers.a.env.KEY].map(first.secret)).toEqual(['older', 'newer']);
  expect(await importInto(dir, files, '--verified')).toMatchObject({ code: 2, yaml: first.yaml });
});

test('after the edits that it asks for, `up` serves the imported servers with their credentials', async () => {
  await using dir = new TempDir();
  await using local = await startUpstream({ transport: 'stdio' });
  await using remote = await startUpstream();
  const [command, ...args] = local.command;
  const mcpServers = {
    local: { command, args, cwd: '.', env: { API_TOKEN: 'local-value', NODE_OPTIONS: '--no-warnings' } },
    remote: { url: remote.url, headers: { Authorization: 'Bearer remote-value' } },
  };
  const { yaml } = await importInto(dir, { '.mcp.json': { mcpServers } });
  const file = dir.write(
    'toolgate.yaml',
    yaml.replace('trust: unverified', `egress: [127.0.0.1:${local.listener.port}]`).replaceAll(/^( +)# /gm, '$1'),
  );

  await using up = await startUp({ flags: ['--config', file], env: { XDG_STATE_HOME: dir.join('.local/state') } });
  await using client = await connectRaw({ url: up.ready.mcpUrl, key: up.ready.agentKeys.assistant });
  expect([await client.call('local__echo'), await client.call('remote__echo')].map(outcomeOf)).toEqual([
    'success',
    'success',
  ]);
  expect(local.calls[0].session.process.env).toMatchObject({
    API_TOKEN: 'local-value',
    NODE_OPTIONS: expect.stringContaining('--no-warnings'),
  });
  expect(remote.calls[0].headers.authorization).toBe('Bearer remote-value');
});

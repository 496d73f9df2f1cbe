import { readFileSync, writeFileSync } from 'node:fs';
import { runCli, TempDir } from '@toolgate/testkit';
import { afterAll, expect, test } from 'vitest';
import { parse } from 'yaml';

const folder = new TempDir();
afterAll(() => folder[Symbol.asyncDispose]());

let files = 0;
function saved(content) {
  const path = folder.join(`file-${files++}`);
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}
const run = (file, ...args) => runCli(['servers', 'import', saved(file), ...args]);

const about = { name: 'com.example/notes-mcp', description: 'Notes: yours # and mine', version: '2.0.0' };
const remote = {
  ...about,
  remotes: [
    { type: 'sse', url: 'https://notes.example.com/sse' },
    {
      type: 'streamable-http',
      url: 'https://{team}.example.com/{region}/mcp',
      variables: { team: { isRequired: true }, region: { default: 'eu', choices: ['eu', 'us'] } },
      headers: [
        { name: 'Authorization', value: 'Bearer {token}', variables: { token: { isSecret: true } } },
        { name: 'X-Key', is_secret: true },
        { name: 'X-Trace' },
      ],
    },
  ],
};
const packaged = (registryType, identifier, version, more) => ({
  ...about,
  packages: [{ registryType, identifier, version, transport: { type: 'stdio' }, ...more }],
});

test('a remote, as the registry wraps it, becomes YAML with its values filled in and its secrets named', async () => {
  const { stdout, stderr } = await run({ server: remote, _meta: {} }, '--set', 'team=acme', '--owner', 'Platform');

  expect(parse(stdout).servers).toEqual({
    notes: {
      description: about.description,
      owner: 'Platform',
      url: 'https://acme.example.com/eu/mcp',
      auth: { bearer: { secret: 'NOTES_TOKEN' } },
      headers: { 'X-Key': { secret: 'NOTES_X_KEY' } },
      trust: 'unverified',
    },
  });
  expect(stderr).toMatch(/NOTES_TOKEN.*X-Trace/s);
});

test.each([
  ['npm', '@example/notes', '2.0.1', ['npx', '-y', '@example/notes@2.0.1']],
  ['pypi', 'notes', '2.0.1', ['uvx', 'notes==2.0.1']],
  [
    'oci',
    'images.example.com/notes:2.0.1',
    undefined,
    ['docker', 'run', '-i', '--rm', '-e', 'API_KEY', 'images.example.com/notes:2.0.1'],
  ],
])('a package from %s runs at its exact version', async (type, identifier, version, start) => {
  const file = packaged(type, identifier, version, {
    environmentVariables: [{ name: 'API_KEY', isRequired: true }],
    packageArguments: [
      { type: 'named', name: '--mode', default: 'read' },
      { type: 'positional', valueHint: 'folder', isRequired: true },
    ],
  });
  const [{ server }] = (await run(file, '--set', 'folder=/srv/a b', '--json')).json();

  expect(server.command).toEqual([...start, '--mode', 'read', '/srv/a b']);
  expect(server.env).toEqual({ API_KEY: { secret: 'NOTES_API_KEY' } });
});

test.each([
  ['--set team=VALUE', remote, []],
  ['eu, us', remote, ['--set', 'team=a', '--set', 'region=mars']],
  ['is a secret', remote, ['--set', 'team=a', '--set', 'X-Key=hush-hush']],
  ['exact version', packaged('npm', 'notes', '^2.0.0'), []],
  ['exact version', packaged('oci', 'example/notes:latest'), []],
  [
    'NODE_OPTIONS',
    packaged('npm', 'notes', '1.0.0', { environmentVariables: [{ name: 'NODE_OPTIONS', value: '-r x' }] }),
    [],
  ],
  [
    'something else',
    packaged('npm', 'notes', '1.0.0', { runtimeArguments: [{ type: 'positional', value: 'other' }] }),
    [],
  ],
  ['--ignore-hash', packaged('npm', 'notes', '1.0.0', { fileSha256: 'ab'.repeat(32) }), []],
  ['nuget over stdio', packaged('nuget', 'Notes', '1.0.0'), []],
  ['deleted', { server: remote, _meta: { 'io.modelcontextprotocol.registry/official': { status: 'deleted' } } }, []],
])('what cannot be imported safely is refused, with "%s"', async (words, file, args) => {
  const { code, stdout, stderr } = await run(file, ...args);
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringContaining(words)]);
  expect(stderr).not.toContain('hush-hush');
});

test.each([
  ['without servers', 'tenant: acme # ours'],
  ['with none under servers', 'tenant: acme\nservers: # none yet\nagents: {}\n'],
  [
    'with CRLF and wide indents',
    "tenant: acme\r\nservers:\r\n    a:   # first\r\n        url: 'https://a.example.com'\r\n\r\n# the end\r\n",
  ],
  ['in JSON', '{\n  "tenant": "acme",\n  "servers": {\n    "a": { "url": "https://a.example.com" }\n  }\n}\n'],
])('it joins a config %s, and the rest stays as it was written', async (_, before) => {
  const config = saved(before);
  const [{ server }] = (await run(remote, '--set', 'team=acme', '--config', config, '--json')).json();

  const after = readFileSync(config, 'utf8');
  expect(parse(after)).toEqual({ ...parse(before), servers: { ...parse(before).servers, notes: server } });
  for (const line of before.split('\n')) expect(after).toContain(line);
});

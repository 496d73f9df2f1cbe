import type { ConfigDocument } from '@toolgate/contracts';
import { yamlOf } from '@toolgate/contracts/yaml-text';
import { readConfigFile } from '@toolgate/contracts/config-file';
import { checkConfig } from '@toolgate/policy';
import { connectToApi } from '../../api/client.ts';
import { awaitRollout, NOT_IN_FILE } from '../../api/rollout.ts';
import { addToConfigFile } from '../../config-edit.ts';
import { loadConfig } from '../../config-file.ts';
import { UsageError } from '../../terminal/failure.ts';
import { commandLine } from '../../terminal/invocation.ts';
import { note, type OutputOptions, printResult, section, table } from '../../terminal/output.ts';
import { aliasFor } from '../alias.ts';
import type { ServerDocument } from '../convert.ts';
import { Inputs } from './inputs.ts';
import { packageServer, remoteServer, runners } from './launch.ts';
import { type Package, readServerFile, type ServerFile, unusable } from './server-file.ts';

export interface ServerImportOptions extends OutputOptions {
  as?: string;
  use?: string;
  set?: [string, string][];
  owner?: string;
  verified?: boolean;
  ignoreHash?: boolean;
  config?: string;
  apply?: boolean;
}

/** The config that the server is to join. `add` returns what to tell the user. */
interface Destination {
  document: Partial<ConfigDocument>;
  add?(alias: string, server: ServerDocument): Promise<string>;
}

async function destinationOf({ config, apply }: ServerImportOptions): Promise<Destination> {
  if (config) {
    const file = await loadConfig(config);
    return {
      document: file.document,
      async add(alias, server) {
        await addToConfigFile(file, ['servers'], { [alias]: server });
        return `Added to ${config}. To put it in force: ${commandLine('apply', config)}`;
      },
    };
  }
  if (!apply) return { document: {} };
  const api = await connectToApi();
  const { document, version: expectedVersion } = await api.config.get();
  return {
    document,
    async add(alias, server) {
      const { version } = await api.servers.put(alias, server, { expectedVersion });
      await awaitRollout(api);
      return `Applied version ${version}. ${NOT_IN_FILE}`;
    },
  };
}

/** `com.example/mcp` is called `example`, and `io.github.acme/weather-mcp-server` is `weather`. */
function aliasOf({ name }: ServerFile): string {
  const [namespace = '', own = namespace] = name.split('/');
  const telling = own.split(/[-_.\s]+/).filter((word) => !/^(mcp|server|)$/i.test(word));
  return aliasFor(telling.join('-') || namespace.split('.').at(-1)!);
}

function warningsOf({ registryType, registryBaseUrl, fileSha256 }: Package): string[] {
  const from = `The package is published at ${registryBaseUrl}. Check that the gateway's machine fetches from there.`;
  return [
    ...(registryBaseUrl && registryType !== 'oci' ? [from] : []),
    ...(fileSha256 ? ["The package's fileSha256 is not checked."] : []),
  ];
}

/** npx, uvx and docker fetch the package at each start, and none of them takes the hash of a file. */
function requireNoHash({ identifier, fileSha256 }: Package): void {
  if (!fileSha256) return;
  throw unusable(
    `The publisher asks that ${identifier} be checked against its fileSha256, which its runner cannot do.`,
    'Install it, check the hash and write its command by hand, or add --ignore-hash to rely on its registry.',
  );
}

/** A remote runs no code in the gateway's network, so it comes first. */
function launchOf({ name, remotes, packages }: ServerFile, { use, ignoreHash }: ServerImportOptions, inputs: Inputs) {
  const remote = remotes.find(({ type }) => type === 'streamable-http') ?? remotes[0];
  if (remote && (use ?? 'remote') === 'remote') return { launch: remoteServer(remote, inputs), warnings: [] };
  const published = packages.find(
    ({ registryType, transport }) =>
      runners.has(registryType) && (use ?? registryType) === registryType && (transport?.type ?? 'stdio') === 'stdio',
  );
  if (published && !ignoreHash) requireNoHash(published);
  if (published) return { launch: packageServer(published, inputs), warnings: warningsOf(published) };
  const ways = [
    ...remotes.map(() => 'a remote'),
    ...packages.map((each) => `${each.registryType} over ${each.transport?.type ?? 'stdio'}`),
  ];
  throw unusable(
    `${name} offers ${[...new Set(ways)].join(', ') || 'no remote and no package'}${use ? `, which does not fit --use ${use}` : ''}.`,
    'Toolgate imports remotes, and npm, pypi and oci packages over stdio. Start any other yourself, and give its url.',
  );
}

function requireValid(alias: string, server: ServerDocument): void {
  const result = readConfigFile(JSON.stringify({ tenant: 'trial', servers: { [alias]: server } }), checkConfig);
  if (result.ok) return;
  const { path, message, remedy } = result.problems[0]!;
  throw unusable(`This would not be a valid server. ${message} (in ${path.join('.')})`, remedy);
}

const sandboxAdvice = ([program]: unknown[]) =>
  program === 'docker'
    ? 'Docker cannot run in the sandbox of an unverified server: review the image, then set "trust: verified".'
    : 'It runs in a sandbox. Under "egress", list the hosts that it needs, also to fetch its package.';

const secretsIn = (document: object) =>
  new Set([...JSON.stringify(document).matchAll(/"secret":"(\w+)"/g)].map(([, name]) => name!));

export async function importServer(path: string, options: ServerImportOptions): Promise<void> {
  const file = await readServerFile(path);
  if (file.status === 'deleted')
    throw unusable(`The registry has deleted ${file.name}.`, 'Find out why, and choose another version.');
  const alias = options.as ?? aliasOf(file);
  const destination = await destinationOf(options);
  if (Object.hasOwn(destination.document.servers ?? {}, alias))
    throw new UsageError(
      'ALREADY_EXISTS',
      `The config has a server ${alias} already.`,
      'Choose another alias with --as.',
    );

  const inputs = new Inputs(alias, new Map(options.set), secretsIn(destination.document));
  const { launch, warnings } = launchOf(file, options, inputs);
  inputs.finish();
  const description =
    file.description
      ?.replace(/[\p{Cc}\s]+/gu, ' ')
      .trim()
      .slice(0, 1000) || undefined;
  const server: ServerDocument = {
    description,
    owner: options.owner,
    ...launch,
    trust: options.verified ? 'verified' : 'unverified',
  };
  requireValid(alias, server);
  if (file.status === 'deprecated') warnings.push(`The registry marks ${file.name} as deprecated.`);
  const done = await destination.add?.(alias, server);

  const { secrets, leftOut } = inputs;
  const yaml = yamlOf({ servers: { [alias]: server } });
  await printResult(options, { alias, server, yaml, secrets, leftOut, warnings }, yaml.trimEnd().split('\n'));
  if (options.json) return;
  note(
    ...(done ? ['', done] : []),
    ...warnings.map((warning) => `warning: ${warning}`),
    ...section(
      'Supply these secrets to the gateway, as TOOLGATE_SECRET_<NAME> or with "toolgate secrets set", or remove those you do not need:',
      table(secrets.map(({ name, holds }) => [name, holds])),
    ),
    ...section('Optional, and left out until you give --set NAME=VALUE:', leftOut),
    ...section('Next:', [
      ...(server.command ? ["Read the command: it runs once the gateway's operator allows it."] : []),
      ...(server.command && !options.verified ? [sandboxAdvice(server.command)] : []),
      `Its tools stay hidden until they are classified: ${commandLine('tools', 'suggest', '--server', alias)}`,
    ]),
  );
}

import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf, tenantSlug } from '@toolgate/contracts';
import { readConfigFile } from '@toolgate/contracts/config-file';
import { unpinnedPackage } from '@toolgate/policy';
import { dataDirOfConfig, secretsDirIn } from '../defaults.ts';
import { UsageError } from '../terminal/failure.ts';
import { commandLine } from '../terminal/invocation.ts';
import { count, indent, type OutputOptions, printResult, table } from '../terminal/output.ts';
import { aliasFor } from './alias.ts';
import { clientServer, type FoundServer, readClientFile } from './client-file.ts';
import { Conversion, type ServerDocument } from './convert.ts';
import { describeTemplate } from './placeholders.ts';
import { AGENT, type Choices, render } from './render.ts';
import { Secrets } from './secrets.ts';

export interface ImportOptions extends Choices, OutputOptions {
  out: string;
  secretsDir?: string;
}

/** Throws the reason when the entry is left out. */
async function convert(
  { entry, workspace, switchedOff }: FoundServer,
  alias: string,
  secrets: Secrets,
): Promise<ServerDocument> {
  const { data: server, error } = clientServer.safeParse(entry);
  if (error) throw new Error(`Its "${String(error.issues[0]?.path[0] ?? 'entry')}" has the wrong type.`);
  if (server.disabled || switchedOff) throw new Error('It is disabled.');
  if (/tg_agent_|TOOLGATE_AGENT_KEY|toolgate-agent-key/.test(JSON.stringify(entry)))
    throw new Error('It is Toolgate itself.');

  const url = server.url ?? server.serverUrl;
  const conversion = new Conversion(alias, workspace, secrets);
  if (server.command) return conversion.stdio(server.command, server);
  if (url && /^\s*(https?:\/\/|\$\{)/i.test(url)) return conversion.http(url, server.headers);
  throw new Error('It has neither a command nor an http(s) url.');
}

async function convertAll(found: FoundServer[], secrets: Secrets) {
  const servers = new Map<string, ServerDocument>();
  const skipped: { name: string; reason: string }[] = [];
  const seen = new Set<string>();
  for (const server of found) {
    // Tried with secrets of its own first, so that a repeated or unusable entry leaves none behind.
    const trial = new Secrets(secrets.dir);
    try {
      const draft = await convert(server, 'trial', trial);
      const result = readConfigFile(JSON.stringify({ tenant: 'trial', servers: { draft } }));
      if (!result.ok) throw new Error(result.problems.map(({ message, remedy }) => `${message} ${remedy}`).join(' '));
      const identity = JSON.stringify([server.name, draft, [...trial.values]]);
      if (seen.has(identity)) continue;
      seen.add(identity);
      const alias = aliasFor(server.name, servers);
      servers.set(alias, await convert(server, alias, secrets));
    } catch (error) {
      skipped.push({ name: server.name, reason: messageOf(error) });
    }
  }
  return { servers, skipped };
}

function nextSteps(options: ImportOptions, servers: Map<string, ServerDocument>, secrets: Secrets): string[][] {
  const { out, verified, risk, secretsDir } = options;
  const commands = [...servers].flatMap(([alias, { command }]) => (command ? alias : []));
  const missing = secrets.missing.map(([name, template]) => [name, describeTemplate(template)]);
  const unpinned = [...servers].flatMap(([alias, { command = [] }]) => {
    const found = unpinnedPackage(command.map((word) => (typeof word === 'object' ? word : String(word))));
    return found ? `${alias}: ${found.message} ${found.remedy}` : [];
  });
  const steps = [
    [`Read ${out}, and check that no credential is left in it.`],
    unpinned.length > 0 && ['Give these commands an exact version, or Toolgate will refuse the file:', ...unpinned],
    missing.length > 0 && [
      `Supply these secrets, each as TOOLGATE_SECRET_<NAME> or as a file of that name in ${secrets.dir}:`,
      ...table(missing),
    ],
    !verified &&
      commands.length > 0 && [
        `These programs run in a sandbox, without your network and files: ${commands.join(', ')}.`,
        'List the hosts that each needs under "egress:" (for npx or uvx, its registry too), and its folders under',
        '"sandbox: { read: [...], write: [...] }". Or set "trust: verified" on one that you trust.',
      ],
    !risk && ['Under each "tools:", classify what agents may call, or uncomment the "*" line to allow every tool.'],
    [`Start Toolgate: ${commandLine('up', '--config', out, ...(secretsDir ? ['--secrets-dir', secretsDir] : []))}`],
    [`See the tools that it found: ${commandLine('tools', 'list')}`],
    [
      `Replace the servers in your client's file with: ${commandLine('client-config', 'claude', '--agent', AGENT)}`,
      '(or claude-desktop, vscode, cursor)',
    ],
  ];
  return steps.filter((step) => step !== false);
}

export async function importFiles(files: string[], options: ImportOptions): Promise<void> {
  const { out, tenant, secretsDir = secretsDirIn(dataDirOfConfig(out)) } = options;
  const slugProblem = tenantSlug.safeParse(tenant).error?.issues[0];
  if (slugProblem) throw new UsageError('USAGE', 'The name after --tenant is not valid.', `${slugProblem.message}.`);
  if (existsSync(out)) {
    throw new UsageError(
      'FILE_EXISTS',
      `${out} exists already.`,
      'Name a new file with --out, then copy what you need.',
    );
  }

  const found = [];
  for (const file of files) found.push(...(await readClientFile(file)));
  const secrets = new Secrets(secretsDir);
  const { servers, skipped } = await convertAll(found, secrets);
  const leftOut = skipped.map(({ name, reason }) => `Left out ${name}. ${reason}`);
  if (servers.size === 0) throw new UsageError('INVALID_FILE', 'No server could be imported.', leftOut.join(' '));

  await secrets.save();
  await mkdir(dirname(out), { recursive: true });
  await writeFile(out, render(servers, options), { flag: 'wx' });

  const steps = nextSteps(options, servers, secrets);
  const result = {
    file: out,
    servers: [...servers.keys()],
    skipped,
    secretsDir,
    secrets: secrets.stored,
    missingSecrets: secrets.missing.map(([name]) => name),
    next: steps.map((lines) => lines.join('\n')),
  };
  await printResult(options, result, [
    `Wrote ${out} with ${count(servers.size, 'server')}: ${result.servers.join(', ')}.`,
    ...(result.secrets.length > 0 ? [`Stored in ${secretsDir}: ${result.secrets.join(', ')}.`] : []),
    ...leftOut,
    '',
    'Next:',
    ...indent(steps.flatMap(([first, ...rest], at) => [`${at + 1}. ${first}`, ...rest.map((line) => `   ${line}`)])),
  ]);
}

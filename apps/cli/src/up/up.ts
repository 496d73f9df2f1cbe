import { messageOf } from '@toolgate/contracts';
import type { Toolgate } from '@toolgate/sdk';
import { describeAgentKeys, locateAll, noteWarnings, sendConfig } from '../api/apply.ts';
import type { LoadedConfig } from '../config-file.ts';
import { welcome } from '../demo/welcome.ts';
import { saveLogin } from '../login.ts';
import { stopped } from '../terminal/exit.ts';
import { commandLine } from '../terminal/invocation.ts';
import { createLog } from '../terminal/log.ts';
import { note, printResult, section, table } from '../terminal/output.ts';
import type { UpOptions } from './plan.ts';
import type { NewKeys } from './state.ts';
import { runSystem } from './system.ts';

const describe = ({ url, mcpUrl, adminKey, agentKeys }: NewKeys & { url: string; mcpUrl: string }) => [
  'Toolgate is running. Ctrl-C stops it.',
  ...section(
    'Addresses:',
    table([
      ['MCP', mcpUrl],
      ['Control plane', url],
    ]),
  ),
  ...section("The admin's key, shown only now:", adminKey ? [adminKey] : []),
  ...describeAgentKeys(agentKeys),
];

/** The link is a credential, so like the key it is printed at the first start only. */
async function wayIntoConsole(api: Toolgate, first: boolean): Promise<string[]> {
  const admin = (await api.users.me()).user!;
  if (admin.hasPassword || admin.usesProvider) return [];
  const way = first ? (await api.users.invite(admin.id)).url : commandLine('users', 'invite', admin.email);
  return section(`To use the console as ${admin.email}, set a password:`, [way]);
}

async function noteReview(api: Toolgate, file: LoadedConfig): Promise<void> {
  const { warnings, changes } = await sendConfig(api, file, true);
  noteWarnings(file, locateAll(file, warnings));
  if (changes.length === 0) return;
  note(
    `warning: The config in force was changed through the API or restored, and differs from ${file.path}.`,
    `  To go back to the file: ${commandLine('apply', file.path)}`,
  );
}

export async function up(options: UpOptions, signal: AbortSignal): Promise<void> {
  const log = createLog('control-plane', options, options.json ? 'info' : 'warn');
  await runSystem(options, log, signal, async ({ api, login, file, state, gatewayPid }) => {
    await saveLogin(login).catch((error: unknown) =>
      log.warn(`The login was not saved, so other commands need TOOLGATE_URL and TOOLGATE_KEY: ${messageOf(error)}`),
    );

    signal.throwIfAborted();
    const { url, mcpUrl } = login;
    const ready = { event: 'ready', url, mcpUrl, gatewayPid, ...state.now.unshown };
    const way = options.json ? [] : await wayIntoConsole(api, Boolean(ready.adminKey));
    const demo = options.config ? [] : welcome(file.path, mcpUrl, ready.agentKeys);
    await printResult(options, ready, [...describe(ready), ...way, ...demo]);
    state.remember({ unshown: { agentKeys: {} } });

    // Not worth stopping a running system for.
    await noteReview(api, file).catch((error: unknown) => log.warn(messageOf(error)));
    await stopped(signal);
  });
}

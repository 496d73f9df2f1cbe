import { endpointAt, pathOf } from '@toolgate/contracts';
import { savedLogin } from '../login.ts';
import { note, type OutputOptions, printResult } from '../terminal/output.ts';
import { mcpUrlOf, signsIn } from './mcp-url.ts';
import { type ClientName, clients } from './snippets.ts';

export interface ClientConfigOptions extends OutputOptions {
  url?: string;
  key?: string;
  agent?: string;
}

async function hasUsers(agent: string): Promise<boolean> {
  const api = await (await import('../api/client.ts')).connectToApi();
  for await (const { name, users } of api.agents.list()) if (name === agent) return Boolean(users);
  return false;
}

/** The saved address is that of `up`'s gateway, which serves no other tenant than the saved login's. */
async function addressOf({ url = process.env.TOOLGATE_MCP_URL }: ClientConfigOptions): Promise<URL> {
  if (url) return mcpUrlOf(url);
  const login = await savedLogin();
  const key = process.env.TOOLGATE_KEY?.trim() || login?.key;
  const needsAsking = key?.startsWith('tg_user_') && (key !== login?.key || !login.mcpUrl);
  return mcpUrlOf(needsAsking ? await (await import('./tenant-gateway.ts')).tenantGateway(login?.mcpUrl) : undefined);
}

/** Only the snippet goes to standard output, so that it can be redirected into a file. */
export async function printClientConfig(name: ClientName, options: ClientConfigOptions): Promise<void> {
  const { agent } = options;
  const { file, keyHint, snippet, signInSnippet } = clients[name];
  const print = (config: object, hint: string) => {
    note(`Add this to ${file}. ${hint}`);
    return printResult(options, config, JSON.stringify(config, null, 2).split('\n'));
  };
  const url = await addressOf(options);
  if (agent ? await hasUsers(agent) : signsIn(url) && !options.key) {
    if (agent) url.pathname = pathOf({ ...endpointAt(url.pathname), agent });
    return print(signInSnippet(url.href), 'It holds no secret: each person signs in through their browser.');
  }
  const key = agent ? (await (await import('../api/keys.ts')).makeKey(agent)).key : options.key;
  await print(snippet(url.href, key), key ? 'It holds a key, so keep that file out of git.' : keyHint);
}

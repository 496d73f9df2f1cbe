import path from 'node:path';
import { repositoryRoot } from '@toolgate/testkit';
import { startListening } from '../support/listening-child.ts';
import { type Era, openTarget, type Target } from './load.ts';

/** One way to reach the echo server. */
export interface Contender {
  name: string;
  measuredPid: number;
  target: Target;
  /** It takes no larger request. */
  maxRequestBytes?: number;
  /** Processes that work for it on the side, by name. Their CPU time is shown beside its own. */
  helpers?(): Record<string, number[]>;
  /** Hears how many calls a load made, and resolves when no work is left over from them. */
  settle?(calls: number): Promise<void>;
}

/** The echo server's era, and how many tools it lists. */
export interface Echo {
  era: Era;
  tools?: number;
}

const echoServer = path.join(import.meta.dirname, 'echo-server.js');
const programOf = (name: string) => path.join(repositoryRoot, 'node_modules/.bin', name);
const shellQuoted = (word: string) => `'${word.replaceAll("'", String.raw`'\''`)}'`;

export const echoCommand = ({ era, tools = 0 }: Echo): string[] => [
  process.execPath,
  echoServer,
  era,
  'stdio',
  `${tools}`,
];

async function start(name: string, era: Era, args: string[]): Promise<Contender & AsyncDisposable> {
  const child = await startListening(args);
  const target = await openTarget(era, `${child.origin}/mcp`, '');
  return { name, measuredPid: child.pid, target, [Symbol.asyncDispose]: () => child[Symbol.asyncDispose]() };
}

export const startDirect = ({ era, tools = 0 }: Echo) =>
  start('direct HTTP', era, [echoServer, era, 'http', `${tools}`]);

export function startMcpProxy({ era, tools }: Echo) {
  const options = ['--host', '127.0.0.1', '--server', 'stream', '--no-eventStore', '--upstreamProtocol', era];
  if (era === 'legacy') options.push('--no-modern');
  return start('mcp-proxy', era, [programOf('mcp-proxy'), ...options, '--', ...echoCommand({ era, tools })]);
}

/** The only proxy that takes Toolgate's own route to a server on HTTP. */
export const startHttpProxy = ({ era }: Echo, server: Contender) =>
  start('mcp-proxy/HTTP', era, [path.join(import.meta.dirname, 'http-proxy.js'), era, server.target.url]);

/** It starts a process for every modern call. That would be no contest, so it speaks legacy in both comparisons. */
export async function startSupergateway({ era, tools }: Echo) {
  const options = ['--outputTransport', 'streamableHttp', '--stateful', '--logLevel', 'none'];
  const command = echoCommand({ era: 'legacy', tools }).map(shellQuoted).join(' ');
  const name = era === 'legacy' ? 'supergateway' : 'supergateway (legacy)';
  const proxy = await start(name, 'legacy', [programOf('supergateway'), ...options, '--stdio', command]);
  return { ...proxy, maxRequestBytes: 100 * 1024 };
}

import { once } from 'node:events';
import { copyDatabase } from '../database-template.ts';
import type { Json } from '../json-rpc.ts';
import { toolgateBin } from '../paths.ts';
import { TempDir } from '../temp-dir.ts';
import { Child, type ChildOptions } from './child.ts';

export interface CliResult {
  code: number | null;
  stdout: string;
  stderr: string;
  /** One object for each line of standard output. */
  json(): Json[];
}

/** Runs `toolgate ARGS` to its end, in an empty HOME unless `env` names one. */
export async function runCli(args: string[], options: ChildOptions & { input?: string } = {}): Promise<CliResult> {
  const home = new TempDir();
  const child = new Child([toolgateBin, ...args], {
    cwd: options.cwd ?? home.path,
    env: { HOME: home.path, ...options.env },
  });
  child.process.stdin.end(options.input);
  await once(child.process, 'close').finally(() => home[Symbol.asyncDispose]());
  const { stdout, stderr } = child;
  const json = () => stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line) as Json] : []));
  return { code: await child.exited, stdout, stderr, json };
}

export function succeeded({ code, stderr }: CliResult): void {
  if (code !== 0) throw new Error(stderr);
}

/** Spares a control plane that is about to start in `dataDir` the making of its database. */
export const prepareDatabase = (dataDir: string): Promise<void> =>
  copyDatabase('build', (draft) => runCli(['control-plane', 'migrate', '--data-dir', draft]).then(succeeded), dataDir);

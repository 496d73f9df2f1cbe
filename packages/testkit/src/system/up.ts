import { stringify } from 'yaml';
import type { ChildOptions } from '../processes/child.ts';
import { type CliResult, prepareDatabase, runCli } from '../processes/cli.ts';
import { secretVariables, Service } from '../processes/service.ts';

interface UpReady {
  url: string;
  mcpUrl: string;
  gatewayPid: number;
  adminKey?: string;
  agentKeys: Record<string, string>;
}

export interface UpOptions extends ChildOptions {
  /** A document or YAML text, written to toolgate.yaml in `home`. Without it, `up` runs the demo. */
  config?: object | string;
  secrets?: Record<string, string>;
  flags?: string[];
}

export class Up extends Service<UpReady> {
  start({ config, secrets, flags = [], cwd, env }: UpOptions = {}): Promise<this> {
    const text = typeof config === 'object' ? stringify(config, { aliasDuplicateObjects: false }) : config;
    const file = text === undefined ? [] : ['--config', this.home.write('toolgate.yaml', text)];
    const args = ['up', '--port', '0', '--gateway-port', '0', ...file, ...flags];
    return this.launch(args, { cwd, env: { ...secretVariables(secrets), ...env } });
  }

  /** Runs a command under the login that `up` saved. */
  cli(...args: string[]): Promise<CliResult> {
    return runCli(args, { cwd: this.home.path, env: { HOME: this.home.path } });
  }
}

export function startUp(options?: UpOptions): Promise<Up> {
  const up = new Up();
  return up.orDispose(() => prepareDatabase(up.dataDir).then(() => up.start(options)));
}

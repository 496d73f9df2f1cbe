import { Owner } from '../owner.ts';
import { toolgateBin } from '../paths.ts';
import { TempDir } from '../temp-dir.ts';
import { until } from '../until.ts';
import { Child, type ChildOptions } from './child.ts';

/** A `toolgate` command that serves until it is stopped. It keeps its HOME and data folder across restarts. */
export class Service<Ready> extends Owner {
  readonly home = this.own(new TempDir());
  readonly dataDir = this.home.join('data');
  /** What the latest start printed. */
  ready!: Ready;
  /** The program that the next start runs. */
  bin = toolgateBin;
  readonly #runs: Child[] = [];

  get child(): Child {
    return this.#runs.at(-1)!;
  }

  get pid(): number {
    return this.child.pid;
  }

  /** Standard error of every run so far. */
  get logs(): string {
    return this.#runs.map((run) => run.stderr).join('');
  }

  /** Resolves with the exit code. */
  stop(signal?: NodeJS.Signals): Promise<number | null> {
    return this.child.stop(signal);
  }

  protected async launch(args: string[], { cwd = this.home.path, env }: ChildOptions = {}): Promise<this> {
    const command = [this.bin, ...args, '--data-dir', this.dataDir, '--json'];
    const child = this.own(new Child(command, { cwd, env: { HOME: this.home.path, ...env } }));
    this.#runs.push(child);
    const readyLine = () => /^.*"event":"ready".*(?=\n)/m.exec(child.stdout)?.[0];
    try {
      await until('the ready line', () => readyLine() ?? (!child.running && child.process.stderr.closed), 60_000);
      this.ready = JSON.parse(readyLine() ?? '') as Ready;
    } catch {
      throw new Error(
        `toolgate ${args[0]} did not get ready (exit ${await child.stop()}):\n${child.stdout}${child.stderr}`,
      );
    }
    return this;
  }
}

export const portOf = (url: string | undefined): string => (url ? new URL(url).port : '0');

export const secretVariables = (secrets: Record<string, string> = {}): Record<string, string> =>
  Object.fromEntries(Object.entries(secrets).map(([name, value]) => [`TOOLGATE_SECRET_${name}`, value]));

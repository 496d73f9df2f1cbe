import { execFileSync } from 'node:child_process';
import { chmodSync, renameSync } from 'node:fs';
import path from 'node:path';
import { repositoryRoot } from './paths.ts';
import { TempDir } from './temp-dir.ts';

const output = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: 'utf8' }).trim();

/** The time of day of every process that starts with `env`, by libfaketime. A running one follows within a second. */
export class FakeClock extends TempDir {
  readonly #faking = {
    LD_PRELOAD: output('faketime', '-m', '-f', '+0', 'printenv', 'LD_PRELOAD'),
    FAKETIME_TIMESTAMP_FILE: this.join('offset'),
    FAKETIME_CACHE_DURATION: '1',
    FAKETIME_DONT_FAKE_MONOTONIC: '1',
    FAKETIME_DISABLE_SHM: '1',
    NO_FAKE_STAT: '1',
  };
  readonly env = { ...this.#faking, PATH: `${this.join('bin')}:${process.env.PATH}` };

  constructor(hoursAhead = 0) {
    super();
    // PostgreSQL may run as another user.
    chmodSync(this.path, 0o755);
    this.set(hoursAhead);
    // A private PostgreSQL inherits no variables, so its programs get wrappers.
    const real = output(process.execPath, path.join(repositoryRoot, 'dist/find-postgres.js'));
    const variables = Object.entries(this.#faking).map(([name, value]) => `${name}='${value}'`);
    for (const program of ['initdb', 'postgres'])
      chmodSync(
        this.write(`bin/${program}`, `#!/bin/sh\n${variables.join(' ')} exec '${real}/${program}' "$@"\n`),
        0o755,
      );
  }

  set(hoursAhead: number): void {
    renameSync(this.write('next', `${hoursAhead < 0 ? '' : '+'}${hoursAhead}h`), this.env.FAKETIME_TIMESTAMP_FILE);
  }
}

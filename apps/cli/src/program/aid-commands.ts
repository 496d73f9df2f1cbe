import { Argument, type Command } from 'commander';
import { candidatesFor } from '../completion/candidates.ts';
import { scripts, type Shell } from '../completion/scripts.ts';
import { filled } from '../options.ts';
import { type OutputOptions, printResult, write } from '../terminal/output.ts';
import { lazily } from './lazily.ts';

/** The gateway-only package has these too. */
export function addAidCommands(program: Command): void {
  program
    .command('doctor')
    .description('find why a gateway or server is not working, and say what to do')
    .option('--server <alias>', 'leave out the other servers and their tools', filled)
    .option('--data-dir <dir>', 'also examine the gateway in this folder; that needs no login', filled)
    .action(lazily(() => import('../doctor/doctor.ts'), 'doctor'));
  program
    .command('completion')
    .description('print the script that completes commands and flags in a shell')
    .addArgument(new Argument('<shell>', 'your shell').choices(Object.keys(scripts)))
    .action((shell: Shell, options: OutputOptions) =>
      printResult(options, { shell, script: scripts[shell].join('\n') }, scripts[shell]),
    );
  program.command('__complete [words...]', { hidden: true }).action((words: string[]) =>
    write(
      candidatesFor(program, words)
        .map((candidate) => `${candidate.join('\t')}\n`)
        .join(''),
    ),
  );
}

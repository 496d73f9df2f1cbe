import type { Argument, Command, Option } from 'commander';
import { dataDirOf } from '../../../apps/cli/src/defaults.ts';
import { createProgram } from '../../../apps/cli/src/program/program.ts';
import { allUnder, pathOf, subcommandsOf } from '../../../apps/cli/src/program/tree.ts';
import { examplesOf, runs } from '../command-lines.ts';
import { code, page, prose, table } from './markdown.ts';

const nameOf = (command: Command) => pathOf(command).join(' ');

// A default data folder depends on the machine.
const portable = (text: string) => prose(text.replace(dataDirOf('.'), 'STATE'));

function describe(command: Command): string[] {
  const help = command.createHelp();
  const argument = (each: Argument) => [code(each.name()), portable(help.argumentDescription(each))];
  const option = (each: Option) => [code(each.flags), portable(help.optionDescription(each))];
  const aliases = command.aliases().map((alias) => ` Also ${code(alias)}.`);
  return [
    `${'#'.repeat(pathOf(command).length + 1)} ${nameOf(command)}`,
    `${code(`toolgate ${nameOf(command)} ${command.usage()}`)}: ${prose(command.description())}.${aliases.join('')}`,
    table(
      ['Argument or flag', 'Meaning'],
      [...help.visibleArguments(command).map(argument), ...command.options.filter(({ hidden }) => !hidden).map(option)],
    ),
    runs(command) ? ['```sh', ...examplesOf(command), '```'].join('\n') : '',
  ];
}

export function cliReference(): string {
  const program = createProgram(false);
  const link = (command: Command) => [`[${nameOf(command)}](#${command.name()})`, prose(command.description())];
  return page(
    'Command reference',
    'Every command also takes `--json` and `--help`. [The command line](../topics/cli.md) says what they have in common.',
    table(['Command', 'Does'], subcommandsOf(program).map(link)),
    ...allUnder(program).flatMap(describe),
  );
}

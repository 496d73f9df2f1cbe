import { type Command, InvalidArgumentError, Option } from 'commander';
import { duration, filled, futureTime } from '../options.ts';
import { lazily } from './lazily.ts';

const remote = () => import('../locks/tenant-locks.ts');
const local = () => import('../locks/local-locks.ts');

/** A second value would silently replace the first, and leave that one unlocked. */
const once = (text: string, earlier: string | undefined): string => {
  if (earlier === undefined) return filled(text);
  throw new InvalidArgumentError('It is given twice. Run the command once for each.');
};

const withSelectors = (command: Command, all: string) =>
  command
    .option('--agent <name>', 'calls by this agent', once)
    .option('--user <user>', 'calls for this person: a name in the config, an address or an id', once)
    .option('--client <client>', 'calls through this OAuth client: a name in the config or an id', once)
    .option('--server <alias>', 'calls to this server', once)
    .addOption(new Option('--all', all).conflicts(['agent', 'user', 'client', 'server']));

const withTerms = (command: Command) =>
  command
    .option('--reason <text>', 'why; agents never see it')
    .addOption(new Option('--for <duration>', 'how long it holds (default: until it is lifted)').argParser(duration))
    .addOption(
      new Option('--until <time>', 'when it ends, such as 2030-01-31T18:00:00Z').argParser(futureTime).conflicts('for'),
    );

export function addLockCommands(program: Command): void {
  withTerms(withSelectors(program.command('lock'), 'every call in the tenant'))
    .description('stop the calls that match all of the given names, on every gateway')
    .action(lazily(remote, 'lock'));
  withSelectors(program.command('unlock'), 'the lock on the whole tenant')
    .description('lift the lock on exactly this combination')
    .action(lazily(remote, 'unlock'));
  program
    .command('locks')
    .description('list locks')
    .command('list')
    .description("list the locks in force, also those of gateways' operators")
    .option('--include-ended', 'also those that were lifted or have run out')
    .action(lazily(remote, 'listLocks'));
  const budgets = program.command('budgets').description('show what is used of budgets');
  budgets
    .command('list')
    .description('show what each holder has used of each budget')
    .action(lazily(() => import('../api/budgets.ts'), 'listBudgets'));
  budgets
    .command('reopen')
    .description('open the budgets that a restore has closed; what was spent since the backup can be spent again')
    .action(lazily(() => import('../api/budgets.ts'), 'reopenBudgets'));
}

export function addLocalLockCommands(gateway: Command): void {
  const action = (name: 'lock' | 'unlock') => async (_: unknown, command: Command) =>
    (await local())[name](command.optsWithGlobals());
  withTerms(withSelectors(gateway.command('lock'), 'every call at this gateway'))
    .description('stop calls at the gateway in --data-dir, also offline; the control plane cannot lift this')
    .configureHelp({ showGlobalOptions: false })
    .action(action('lock'));
  withSelectors(gateway.command('unlock'), 'the lock on every call')
    .description('lift the local lock on exactly this combination, at the gateway in --data-dir')
    .configureHelp({ showGlobalOptions: false })
    .action(action('unlock'));
}

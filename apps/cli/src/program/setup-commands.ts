import type { Command } from 'commander';
import { filled, httpUrl } from '../options.ts';
import { addAidCommands } from './aid-commands.ts';
import { lazily } from './lazily.ts';

const session = () => import('../setup/session.ts');

export function addSetupCommands(program: Command): void {
  program
    .command('init')
    .description('write a first toolgate.yaml')
    .argument('[file]', 'the file to create', filled, 'toolgate.yaml')
    .option('--tenant <slug>', "the tenant's name", filled, 'local')
    .option('--url <url>', 'the address of a first MCP server', httpUrl)
    .option('--as <alias>', "that server's alias in tool names", filled, 'main')
    .action(lazily(() => import('../setup/init.ts'), 'init'));
  program
    .command('validate')
    .description('check a toolgate.yaml, offline')
    .argument('[file]', 'the file to check', filled, 'toolgate.yaml')
    .action(lazily(() => import('../setup/validate.ts'), 'validate'));
  program
    .command('login')
    .description("check and save a personal key or the operator's, from a prompt or standard input")
    .argument('[url]', 'the control plane (default: TOOLGATE_URL, or that of the saved login)', httpUrl)
    .option('--file <file>', 'read the key from this file', filled)
    .action(lazily(session, 'login'));
  program
    .command('logout')
    .description('forget the saved login; its key stays valid until it is revoked')
    .action(lazily(session, 'logout'));
  program.command('whoami').description('show as whom and where commands act').action(lazily(session, 'whoami'));
  addAidCommands(program);
}

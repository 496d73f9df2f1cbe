import { type Command, InvalidArgumentError, Option } from 'commander';
import { filled, wholeNumber } from '../options.ts';
import { lazily } from './lazily.ts';

const servers = () => import('../api/servers.ts');
const suggestions = () => import('../api/suggestions.ts');

function assignment(text: string, earlier: [string, string][] = []): [string, string][] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name) return [...earlier, [name, value!]];
  throw new InvalidArgumentError('Write NAME=VALUE.');
}

export function addServerCommands(group: Command): void {
  group.command('list').description('list MCP servers and their health').action(lazily(servers, 'listServers'));
  group
    .command('show <alias>')
    .description("show a server's owner, trust, health and versions")
    .action(lazily(servers, 'showServer'));
  group
    .command('import <file>')
    .description("turn a registry's server.json into a server of toolgate.yaml, and print it")
    .option('--as <alias>', 'its alias (default: the last part of its name)', filled)
    .addOption(
      new Option('--use <way>', 'how to reach it (default: a remote, else a package)').choices([
        'remote',
        'npm',
        'pypi',
        'oci',
      ]),
    )
    .option('--set <name=value>', 'a value for one of its variables, headers or arguments; repeatable', assignment)
    .option('--owner <who>', 'the person or team who answers for it', filled)
    .option('--verified', 'vouch for it')
    .option('--ignore-hash', 'take a package although its fileSha256 cannot be checked')
    .option('--config <file>', 'add it to this toolgate.yaml', filled)
    .addOption(new Option('--apply', 'add it to the config in force').conflicts('config'))
    .action(lazily(() => import('../import/server-json/import-server.ts'), 'importServer'));
}

export function addToolRegistryCommands(group: Command): void {
  group
    .command('search <task...>')
    .description('find the tools that fit a task')
    .option('--limit <n>', 'how many (default: 5)', wholeNumber)
    .option('--agent <name>', 'only those that this agent is listed', filled)
    .option('--user <who>', 'for whom it acts: a name under users, an id or an address', filled)
    .action(lazily(() => import('../api/search.ts'), 'searchTools'));
  group
    .command('suggest')
    .description('propose an entry for each tool that has none')
    .option('--server <alias>', "only this server's", filled)
    .action(lazily(suggestions, 'suggestEntries'));
  group
    .command('accept')
    .description('add proposed entries to the config')
    .argument('[name]', 'such as tickets__comment', filled)
    .option('--server <alias>', "without a name: all of this server's", filled)
    .option('--config <file>', 'write them into this toolgate.yaml, and leave the config in force alone', filled)
    .action(lazily(suggestions, 'acceptEntries'));
}

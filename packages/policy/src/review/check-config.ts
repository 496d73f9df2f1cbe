import { type Config, type ConfigProblem, cutAlias } from '@toolgate/contracts';
import { couldNameToolOf } from '../tool-index.ts';
import { checkExpression, expressionOf } from './check-expression.ts';
import { checkCanaries, checkCommands } from './check-servers.ts';

function* checkAliases({ servers }: Config): Iterable<ConfigProblem> {
  for (const alias of Object.keys(servers)) {
    const cut = cutAlias(alias);
    if (cut === alias || !Object.hasOwn(servers, cut)) continue;
    const message = `In long tool names "${alias}" is cut to "${cut}", which is another server.`;
    yield { path: ['servers', alias], message, remedy: 'Rename one of the two.' };
  }
}

function* checkAgents({ agents, users }: Config): Iterable<ConfigProblem> {
  for (const [name, { user }] of Object.entries(agents)) {
    if (user === undefined || Object.hasOwn(users, user)) continue;
    const remedy = `Add ${user} under users, or name someone who is listed there.`;
    yield { path: ['agents', name, 'user'], message: `There is no user "${user}".`, remedy };
  }
}

function* checkClients({ clients, agents }: Config): Iterable<ConfigProblem> {
  const ids = new Set<string>();
  for (const [name, { id = name, agent }] of Object.entries(clients)) {
    if (ids.has(id))
      yield {
        path: ['clients', name],
        message: 'Another client has this id.',
        remedy: 'Keep one entry for each client.',
      };
    ids.add(id);
    if (agent === undefined || (Object.hasOwn(agents, agent) && !agents[agent]?.users)) continue;
    const remedy = 'Name an agent that acts alone or for one user.';
    yield { path: ['clients', name, 'agent'], message: `There is no agent "${agent}" that needs no sign-in.`, remedy };
  }
}

function* checkUsers({ users }: Config): Iterable<ConfigProblem> {
  const owners = new Map<string, string>();
  for (const [name, { email }] of Object.entries(users)) {
    const owner = owners.get(email.toLowerCase());
    if (owner) {
      const message = `The user "${owner}" has this address too.`;
      yield { path: ['users', name, 'email'], message, remedy: 'Give each user their own address.' };
    }
    owners.set(email.toLowerCase(), name);
  }
}

function* checkStepUp({ stepUp, identity }: Config): Iterable<ConfigProblem> {
  if (identity || stepUp.methods.some((method) => method !== 'provider' && method !== 'recovery_code')) return;
  const message = 'Nobody could step up: there is no identity provider.';
  yield { path: ['stepUp', 'methods'], message, remedy: 'Add identity, or allow another method.' };
}

function* checkGuards(config: Config, section: 'rules' | 'budgets'): Iterable<ConfigProblem> {
  const aliases = Object.keys(config.servers);
  const couldNameTool = couldNameToolOf(aliases);
  const names = new Set<string>();
  for (const [index, guard] of config[section].entries()) {
    if (names.has(guard.name)) {
      const message = `The name "${guard.name}" is used twice.`;
      yield {
        path: [section, index, 'name'],
        message,
        remedy: 'Give each its own name, which the audit log will show.',
      };
    }
    names.add(guard.name);
    for (const [position, pattern] of guard.tools.entries()) {
      // A rule that names no possible tool would guard nothing, silently.
      if (pattern.startsWith('*') || couldNameTool(pattern)) continue;
      const remedy = `Write the server's alias, "__" and the tool, such as ${aliases[0] ?? 'tickets'}__refund.`;
      yield { path: [section, index, 'tools', position], message: `"${pattern}" names no server's tool.`, remedy };
    }
    const [key, source] = expressionOf(guard);
    for (const finding of checkExpression(source)) yield { path: [section, index, key], ...finding };
  }
}

/** Parses the expressions, one a step. That is most of the work of `checkConfig`, which then finds it done. */
export function* parseExpressions({ rules, budgets }: Config): Generator<void, void> {
  for (const guard of [...rules, ...budgets]) yield void checkExpression(expressionOf(guard)[1]);
}

/** The mistakes that a config's schema cannot see. */
export const checkConfig = (config: Config): ConfigProblem[] => [
  ...checkAliases(config),
  ...checkCommands(config),
  ...checkCanaries(config),
  ...checkUsers(config),
  ...checkAgents(config),
  ...checkClients(config),
  ...checkStepUp(config),
  ...checkGuards(config, 'rules'),
  ...checkGuards(config, 'budgets'),
];

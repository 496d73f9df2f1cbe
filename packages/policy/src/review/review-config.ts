import type { Config, ConfigProblem, RegisteredItem } from '@toolgate/contracts';
import { entryFor, sectionOf } from '../classification.ts';
import { Policy } from '../policy.ts';
import { ToolIndex } from '../tool-index.ts';
import { visibilityChecks } from '../visibility.ts';
import { reviewShares } from './review-shares.ts';
import { looksLikeWrite } from './verbs.ts';

type Kind = 'tool' | 'prompt' | 'resource';

export interface PatternMatch {
  server: string;
  kind: Kind;
  pattern: string;
  names: string[];
}

/** Only for servers that have reported: of the others, nothing is known yet. */
function matchEntries(config: Config, items: RegisteredItem[]): PatternMatch[] {
  const byServer = new Map<string, RegisteredItem[]>(items.map(({ server }) => [server, []]));
  for (const item of items) byServer.get(item.server)?.push(item);
  return Object.entries(config.servers).flatMap(([server, serverConfig]) =>
    (byServer.has(server) ? (['tool', 'prompt', 'resource'] as const) : []).flatMap((kind) => {
      const matched = new Map(Object.keys(serverConfig[sectionOf[kind]]).map((pattern) => [pattern, [] as string[]]));
      for (const item of byServer.get(server) ?? []) {
        const found =
          item.kind.replace('template', 'resource') === kind && entryFor(serverConfig, item.kind, item.name);
        if (found) matched.get(found.pattern)?.push(item.name);
      }
      return [...matched].map(([pattern, names]) => ({ server, kind, pattern, names }));
    }),
  );
}

function* reviewEntries(config: Config, matches: PatternMatch[]): Iterable<ConfigProblem> {
  for (const { server, kind, pattern, names } of matches) {
    const path = ['servers', server, sectionOf[kind], pattern];
    if (names.length === 0) {
      const remedy = `Compare it with "toolgate tools list --server ${server}", or remove it.`;
      yield { path, message: `The entry "${pattern}" matches no ${kind} of ${server}.`, remedy };
    }
    if (kind !== 'tool' || config.servers[server]?.tools[pattern]?.risk !== 'low') continue;
    for (const name of names.filter((each) => each !== pattern && looksLikeWrite(each))) {
      const message = `${server}__${name} looks like a write, but the pattern "${pattern}" makes it low risk.`;
      yield { path, message, remedy: 'Give it an entry of its own.' };
    }
  }
}

function* reviewRules(config: Config, items: RegisteredItem[]): Iterable<ConfigProblem> {
  const reported = new Set(items.map(({ server }) => server));
  if (!Object.keys(config.servers).every((server) => reported.has(server))) return;
  const tools = new ToolIndex(items.filter(({ kind }) => kind === 'tool'));
  for (const [index, rule] of config.rules.entries()) {
    for (const [position, pattern] of rule.tools.entries()) {
      if (tools.matching(pattern).length > 0) continue;
      const message = `"${pattern}" in the rule "${rule.name}" matches no tool.`;
      yield { path: ['rules', index, 'tools', position], message, remedy: 'Compare it with "toolgate tools list".' };
    }
  }
}

function remembered<Value>(known: Map<string, Value>, key: string, derive: () => Value): Value {
  if (!known.has(key)) known.set(key, derive());
  return known.get(key)!;
}

function* reviewAgents(config: Config, matches: PatternMatch[]): Iterable<ConfigProblem> {
  const { risk, toolScope } = visibilityChecks;
  const actedFor = Object.values(config.agents).flatMap(({ user }) => (user ? { name: user, id: user } : []));
  const policy = new Policy({ config: { ...config, rules: [] }, users: actedFor });
  const entries = matches
    .filter(({ kind, names }) => kind === 'tool' && names.length > 0)
    .map((match) => ({ ...match, entry: config.servers[match.server]!.tools[match.pattern]! }))
    .filter(({ entry }) => entry.risk !== 'forbidden');
  // Thousands of agents share a few roles, and most share their scopes with others too.
  const cappedByRoles = new Map<string, typeof entries>();
  function hiddenFrom(name: string): { role?: string; hidden: string[] } {
    const caller = policy.caller({ agent: name });
    if (!caller) return { hidden: [] };
    const { grants, agent, user } = caller;
    const [own = [], ...caps] = grants.scopes;
    const capped = remembered(cappedByRoles, `${agent.role} ${user?.role}`, () =>
      entries.filter(({ entry }) => !risk(grants, entry) || !toolScope({ ...grants, scopes: caps }, entry)),
    );
    const ownGrants = { ...grants, scopes: [own] };
    const hidden = capped
      .filter(({ entry }) => toolScope(ownGrants, entry))
      .flatMap(({ server, names }) => names.map((tool) => `${server}__${tool}`));
    return { role: user?.role ?? agent.role, hidden };
  }

  const byGrants = new Map<string, ReturnType<typeof hiddenFrom>>();
  for (const [name, { role: ownRole, user, users, scopes }] of Object.entries(config.agents)) {
    if (users) continue;
    const key = JSON.stringify([ownRole, user && policy.configuredPerson(user)?.role, scopes]);
    const { role, hidden } = remembered(byGrants, key, () => hiddenFrom(name));
    if (hidden.length === 0) continue;
    const tools = hidden.slice(0, 10).join(', ') + (hidden.length > 10 ? ` and ${hidden.length - 10} more` : '');
    const message = `The scopes of ${name} grant ${tools}, which its role (${role}) hides.`;
    yield {
      path: ['agents', name],
      message,
      remedy: 'Give it another role, widen the role under roles, or drop the scope.',
    };
  }
}

/** What each entry matches among the discovered items, and what is valid but probably not meant. */
export function reviewConfig(
  config: Config,
  items: RegisteredItem[],
): { matches: PatternMatch[]; warnings: ConfigProblem[] } {
  const offered = items.filter(({ state }) => state !== 'absent');
  const matches = matchEntries(config, offered);
  return {
    matches,
    warnings: [
      ...reviewEntries(config, matches),
      ...reviewRules(config, offered),
      ...reviewAgents(config, matches),
      ...reviewShares(config),
    ],
  };
}

import type { AgentConfig, Config, RoleName } from '@toolgate/contracts';
import { confirmationOf, grantorsOf, grantsOf, maySee, type Person } from '@toolgate/policy';
import type { ReportedAccess } from './report.types.ts';

export type Access = Omit<ReportedAccess, 'version' | 'since' | 'until'>;

/** The roles in which the people that an agent acts for can come. Those who sign in can have been invited to any. */
function rolesOf({ users, identity }: Config, agent: AgentConfig): RoleName[] {
  if (agent.user) return [users[agent.user]!.role];
  if (!agent.users) return [agent.role ?? 'employee'];
  const roles = agent.users.flatMap((who): RoleName[] => {
    if (who.startsWith('role:')) return [who.slice('role:'.length) as RoleName];
    if (Object.hasOwn(users, who)) return [users[who]!.role];
    return [
      'employee',
      ...Object.values(identity?.roles ?? {}),
      ...Object.values(users).map(({ role }) => role),
      'admin',
    ];
  });
  return [...new Set(roles)];
}

/** The most that a config grants each agent, by the gateway's own checks. `idOf` keeps names out of it. */
export function* accessOf(config: Config, idOf: (nameOrAddress: string) => string): Iterable<Access> {
  const entries = Object.entries(config.servers).flatMap(([alias, { tools }]) =>
    Object.entries(tools).map(([pattern, entry]) => ({ name: `${alias}__${pattern}`, entry })),
  );
  // Thousands of agents share a few grants, and then get the very same list.
  const toolsByGrants = new Map<string, Access['tools']>();
  for (const [agentId, agent] of Object.entries(config.agents)) {
    const people = agent.user ? [agent.user] : (agent.users ?? []);
    const actsFor = people.map((who) => (/^(\*$|group:|role:)/.test(who) ? who : idOf(who)));
    for (const role of rolesOf(config, agent)) {
      const reach = agent.user ? config.users[agent.user]!.within : undefined;
      const user = people.length > 0 ? ({ name: '', role, within: reach } as Person) : undefined;
      const grants = grantsOf(
        grantorsOf(config, { agent: { ...agent, name: agentId, role: agent.role ?? role }, user }),
      );
      const key = JSON.stringify(grants);
      const tools =
        toolsByGrants.get(key) ??
        entries
          .filter(({ entry }) => maySee(grants, entry))
          .map(({ name, entry }) => ({ name, risk: entry.risk, confirmation: confirmationOf(entry) }));
      toolsByGrants.set(key, tools);
      yield {
        agentId,
        actsFor,
        role,
        within: grants.within.length > 0 ? [...new Set(grants.within.flat())] : null,
        tools,
      };
    }
  }
}

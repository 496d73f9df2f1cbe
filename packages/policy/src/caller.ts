import type { AgentConfig, ClientTrust, Config, Risk, RoleName } from '@toolgate/contracts';
import { riskRank } from './classification.ts';
import type { Person } from './person.ts';

export interface Client {
  id: string;
  /** Its key under `clients`; the id, if it has registered itself. */
  name: string;
  trust: ClientTrust;
  scopes?: string[];
}

export interface Parties {
  user?: Person;
  client?: Client;
  tokenScopes?: string[];
  /** The user signed in, and is not just the one whom the config gives the agent. */
  signedIn?: true;
}

/** What a caller may reach. Each inner list is one party's grant, and every party must allow. */
export interface Grants {
  maxRisk: Risk;
  scopes: string[][];
  resources: string[][];
  /** Empty for a caller who is not confined to certain objects. */
  within: string[][];
}

export interface Caller extends Parties {
  /** The agent and user together: what limits, flow marks and upstream state belong to. */
  id: string;
  agent: AgentConfig & { name: string; role: RoleName };
  grants: Grants;
  /** Equal for callers who see the same things. */
  grantsKey: string;
}

const defaultMaxRisk: Record<RoleName, Risk> = {
  admin: 'critical',
  manager: 'critical',
  employee: 'high',
  viewer: 'low',
  external_client: 'low',
  auditor: 'low',
  analyst: 'low',
};

const clientMaxRisk: Record<ClientTrust, Risk> = {
  untrusted: 'low',
  limited: 'medium',
  standard: 'high',
  full: 'critical',
};

const present = <T>(...values: (T | undefined)[]): T[] => values.filter((value) => value !== undefined);

/** What one party allows. What it leaves out, it does not limit. */
export interface Grantor {
  party: 'agent' | 'user' | 'role' | 'client' | 'token';
  name: string;
  maxRisk?: Risk;
  scopes?: string[];
  resources?: string[];
  within?: string[];
}

export function grantorsOf(config: Config, { agent, user, client, tokenScopes }: Parties & Pick<Caller, 'agent'>) {
  const roles = [...new Set(present(agent.role, user?.role))];
  // An external client is always confined, and an agent's reach is no substitute for the person's own.
  const placed = user?.role === 'external_client' ? user.within : (agent.within ?? user?.within);
  return present<Grantor>(
    { party: 'agent', name: agent.name, scopes: agent.scopes, resources: agent.resources, within: agent.within },
    user && { party: 'user', name: user.name, within: user.within },
    ...roles.map((name): Grantor => ({
      party: 'role',
      name,
      maxRisk: defaultMaxRisk[name],
      ...config.roles[name],
      within: name === 'external_client' && !placed ? [] : undefined,
    })),
    client && { party: 'client', name: client.name, maxRisk: clientMaxRisk[client.trust], scopes: client.scopes },
    tokenScopes && { party: 'token', name: '', scopes: tokenScopes },
  );
}

export const isExternal = ({ agent, user }: Caller): boolean =>
  agent.role === 'external_client' || user?.role === 'external_client';

/** What all of these parties allow. */
export const grantsOf = (grantors: Grantor[]): Grants => ({
  maxRisk: grantors.reduce<Risk>(
    (lowest, { maxRisk = lowest }) => (riskRank(maxRisk) < riskRank(lowest) ? maxRisk : lowest),
    'critical',
  ),
  scopes: present(...grantors.map(({ scopes }) => scopes)),
  resources: present(...grantors.map(({ resources }) => resources)),
  within: present(...grantors.map(({ within }) => within)),
});

export function callerOf(config: Config, name: string, settings: AgentConfig, parties: Parties): Caller {
  const { user, client, tokenScopes, signedIn } = parties;
  const agent = { ...settings, name, role: settings.role ?? user?.role ?? 'employee' };
  const grants = grantsOf(grantorsOf(config, { agent, ...parties }));
  const id = `${name}/${user?.id ?? ''}`;
  return { id, agent, user, client, tokenScopes, signedIn, grants, grantsKey: JSON.stringify(grants) };
}

import {
  type Bundle,
  type Config,
  displayName,
  type ItemKind,
  type PersonFacts,
  type Principal,
} from '@toolgate/contracts';
import { type Caller, callerOf, type Client } from './caller.ts';
import { entryFor } from './classification.ts';
import { matchesAny } from './pattern.ts';
import { isAmong, type Person, personOf } from './person.ts';
import { entryForUri } from './resource-uri.ts';
import { compileExpression } from './rules/expression.ts';
import type { Budget, Rule, Target } from './target.ts';
import { couldNameToolOf, namesOf } from './tool-index.ts';

const own = <T>(record: Record<string, T>, key: string): T | undefined =>
  Object.hasOwn(record, key) ? record[key] : undefined;

/** A config, compiled. It never changes: a new bundle makes a new one. */
export class Policy {
  readonly config: Config;
  readonly #rules: Rule[];
  readonly #rulesByServer = new Map<string, Rule[]>();
  readonly #budgets: Budget[];
  readonly #userIds: Map<string, string>;
  readonly #userNames: Map<string, string>;
  readonly #clients: Map<string, Client>;

  constructor({ config, users }: Pick<Bundle, 'config' | 'users'>) {
    this.config = config;
    this.#rules = config.rules.map((rule) => ({ ...rule, holds: compileExpression(rule.when) }));
    this.#userIds = new Map(users.map(({ name, id }) => [name, id]));
    this.#userNames = new Map(users.map(({ name, id }) => [id, name]));
    this.#budgets = config.budgets.map((budget) => ({ ...budget, amount: compileExpression(budget.sum) }));
    this.#clients = new Map(
      Object.entries(config.clients).map(([name, { id = name, trust, scopes }]) => [id, { id, name, trust, scopes }]),
    );
  }

  /** Undefined if the config does not let this agent act for this person through this client. */
  caller({ agent: name, person, clientId, tokenScopes }: Principal): Caller | undefined {
    const agent = own(this.config.agents, name);
    const client = clientId === undefined ? undefined : this.client(clientId);
    if (!agent || (clientId !== undefined && !client)) return undefined;
    if (!person && !agent.user)
      return agent.users ? undefined : callerOf(this.config, name, agent, { client, tokenScopes });
    const user = person ? this.person(person) : this.configuredPerson(agent.user!);
    if (!user || !isAmong(agent.user ? [agent.user] : (agent.users ?? []), user)) return undefined;
    return callerOf(this.config, name, agent, { user, client, tokenScopes, signedIn: person && true });
  }

  person(facts: PersonFacts): Person | undefined {
    return personOf(this.config, facts, this.#userNames.get(facts.id));
  }

  configuredPerson(name: string): Person | undefined {
    const id = this.#userIds.get(name);
    return id === undefined ? undefined : this.person({ id, email: '' });
  }

  client(id: string): Client | undefined {
    const { otherClients } = this.config;
    return this.#clients.get(id) ?? (otherClients === 'deny' ? undefined : { id, name: id, trust: otherClients });
  }

  /** Undefined for what is not classified, and so hidden. */
  classify(server: string, kind: ItemKind, name: string) {
    const serverConfig = own(this.config.servers, server);
    if (!serverConfig) return undefined;
    return kind === 'resource' ? entryForUri(serverConfig, name) : entryFor(serverConfig, kind, name);
  }

  /** The same with its rules and budgets, which take longer to find. */
  target(server: string, kind: ItemKind, name: string): Target | undefined {
    const classified = this.classify(server, kind, name);
    if (!classified) return undefined;
    const serverConfig = this.config.servers[server]!;
    const names = kind === 'tool' ? namesOf(server, name) : [];
    const applies = ({ tools }: Rule | Budget) => names.some((each) => matchesAny(tools, each));
    return {
      server,
      serverConfig,
      kind,
      name,
      displayName: displayName({ server, kind, name }),
      ...classified,
      labels: classified.entry.labels ?? (serverConfig.trust === 'verified' ? [] : ['untrusted']),
      rules: this.#rulesNear(server).filter(applies),
      budgets: this.#budgets.filter(applies),
    };
  }

  /** So that each of a server's tools is not held against every rule. */
  #rulesNear(server: string): Rule[] {
    if (!this.#rulesByServer.has(server)) {
      const couldNameTool = couldNameToolOf([server]);
      const near = this.#rules.filter(({ tools }) => tools.some(couldNameTool));
      this.#rulesByServer.set(server, near);
    }
    return this.#rulesByServer.get(server)!;
  }
}

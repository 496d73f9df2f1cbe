import { type Config, type PersonFacts, type Principal, ToolgateError } from '@toolgate/contracts';
import type { Policy } from '@toolgate/policy';
import { type CallerQuestion, policyOf, principalOf, Registry, unknownNames } from '@toolgate/trials';
import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { ConfigService } from '../config/config.service.ts';
import { requireTenant } from '../config/draft.ts';
import { ConfigReaderService } from '../config/reading/reader.service.ts';
import { ItemService } from '../registry/item.service.ts';
import { UserService } from '../users/user.service.ts';

export interface Setting {
  version: number;
  inForce: Policy;
  /** The draft, or else the config in force. */
  tried: Policy;
  registry: Registry;
  /** Everyone who has access, by id. There can be very many, so they are read only for a draft. */
  people: Map<string, PersonFacts>;
  /** Another config, as it would be compiled if it were applied now. */
  compile: (config: Config) => Policy;
}

/** Gathers what a gateway would be given. */
@Service()
export class SettingService {
  constructor(
    private readonly configs: ConfigService,
    private readonly reader: ConfigReaderService,
    private readonly users: UserService,
    private readonly items: ItemService,
  ) {}

  /** Who is meant by a question. Undefined if its user has lost access. */
  async principal(
    tenant: TenantContext,
    { tried }: Setting,
    asked: CallerQuestion & { tool?: string },
  ): Promise<Principal | undefined> {
    const { user } = asked;
    const isKnown = user !== undefined && (await this.users.find(tenant, user)).length > 0;
    const facts = isKnown ? await this.users.facts(tenant, (await this.users.named(tenant, user)).id) : undefined;
    if (isKnown && !facts) return undefined;
    const [unknown] = unknownNames(tried.config, asked, facts);
    if (unknown) throw new ToolgateError('INVALID_INPUT', unknown.message, unknown.remedy);
    return principalOf(tried, asked, facts);
  }

  async of(tenant: TenantContext, source: string | null | undefined, items: 'pinned' | 'named'): Promise<Setting> {
    const draft = typeof source === 'string' ? await this.reader.read(tenant, source) : undefined;
    return tenant.transaction(
      async (tx) => {
        const { version, config } = await this.configs.current(tx);
        if (draft) requireTenant(draft, config.tenant);
        const people = draft ? await this.users.allFacts(tx) : [];
        const idByName = new Map((await this.users.idsInConfig(tx)).map(({ name, id }) => [name, id]));
        const idByAddress = new Map(
          people.flatMap(({ id, email, unverified }) => (unverified ? [] : [[email.toLowerCase(), id]])),
        );

        // Someone who is in the config in force but has no id there is disabled, and stays so.
        const idOf = (name: string, email: string) =>
          Object.hasOwn(config.users, name) ? idByName.get(name) : (idByAddress.get(email.toLowerCase()) ?? name);
        const compile = (other: Config) =>
          policyOf(
            other,
            Object.entries(other.users).flatMap(([name, { email }]) => {
              const id = idOf(name, email);
              return id === undefined ? [] : { name, id };
            }),
          );

        const inForce = compile(config);
        const servers = Object.keys({ ...config.servers, ...draft?.config.servers });
        return {
          version,
          inForce,
          tried: draft ? compile(draft.config) : inForce,
          registry: new Registry(await this.items[items === 'pinned' ? 'cached' : items](tx, servers)),
          people: new Map(people.map((person) => [person.id, person])),
          compile,
        };
      },
      { snapshot: true },
    );
  }
}

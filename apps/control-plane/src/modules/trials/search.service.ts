import { displayName, type RegisteredItem, ToolgateError } from '@toolgate/contracts';
import { lockedServers, maySee, statusOf } from '@toolgate/policy';
import { DefinitionIndex } from '@toolgate/search';
import { searchKeyOf } from '@toolgate/search/key';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { parseInput } from '../../input.ts';
import { LockService } from '../locks/lock.service.ts';
import type { FoundTool, ToolQuery } from './search.types.ts';
import { type Setting, SettingService } from './setting.service.ts';

const KEPT_INDEXES = 16;
const count = z.int().min(1, 'Ask for 1 to 100 tools').max(100, 'Ask for 1 to 100 tools');

function describeFound(item: RegisteredItem, { inForce }: Setting): FoundTool {
  const { description, inputSchema } = JSON.parse(item.pin!.definition) as {
    description?: string;
    inputSchema?: object;
  };
  return {
    name: displayName(item),
    server: item.server,
    description: description ?? '',
    inputSchema: inputSchema ?? {},
    status: statusOf(inForce.config.servers[item.server]!, item),
    risk: inForce.classify(item.server, 'tool', item.name)?.entry.risk,
  };
}

/** The gateways' search, over the same pins. */
@Service()
export class SearchService {
  readonly #indexes = new LRUCache<string, DefinitionIndex>({
    max: KEPT_INDEXES,
    memoMethod: () => new DefinitionIndex(),
  });

  constructor(
    private readonly settings: SettingService,
    private readonly locks: LockService,
  ) {}

  async find(tenant: TenantContext, asked: ToolQuery): Promise<FoundTool[]> {
    const limit = parseInput(count, asked.limit, 'limit');
    const setting = await this.settings.of(tenant, undefined, 'pinned');
    const isAllowed = await this.filterFor(tenant, setting, asked);
    const tools = setting.registry.items.filter(({ kind, pin }) => kind === 'tool' && pin);
    const search = await this.#indexes
      .memo(tenant.tenantId)
      .over(tools.map(({ server, name, pin }) => ({ server, name, ...pin! })));
    const offered = new Map(tools.filter(({ state }) => state !== 'absent').map((item) => [searchKeyOf(item), item]));
    return search
      .find(asked.query, limit, (key) => offered.has(key) && isAllowed(offered.get(key)!))
      .map((key) => describeFound(offered.get(key)!, setting));
  }

  private async filterFor(
    tenant: TenantContext,
    setting: Setting,
    { agent, user }: ToolQuery,
  ): Promise<(item: RegisteredItem) => boolean> {
    if (typeof agent !== 'string') {
      if (typeof user !== 'string') return () => true;
      throw new ToolgateError(
        'INVALID_INPUT',
        'A user was given without an agent.',
        'Name the agent that acts for them.',
      );
    }
    const principal = await this.settings.principal(tenant, setting, { agent, user: user ?? undefined });
    const caller = principal && setting.inForce.caller(principal);
    if (!caller) {
      const message =
        typeof user === 'string' ? 'The agent cannot act for this user.' : 'The agent has no user to act for.';
      throw new ToolgateError(
        'INVALID_INPUT',
        message,
        'Name a user for whom it acts. "toolgate policy explain" says why.',
      );
    }
    const locks = await tenant.transaction((tx) => this.locks.leased(tx));
    const closed = lockedServers(
      locks.filter(({ until }) => (until ?? Infinity) > Date.now()),
      caller,
    );
    return ({ server, name, state }) => {
      if (state !== 'matching' || closed === 'all' || closed.includes(server)) return false;
      const classified = setting.inForce.classify(server, 'tool', name);
      return classified !== undefined && maySee(caller.grants, classified.entry);
    };
  }
}

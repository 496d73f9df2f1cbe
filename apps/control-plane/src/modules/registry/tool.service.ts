import { type Config, ToolgateError } from '@toolgate/contracts';
import { In, Not } from 'typeorm';
import { z } from 'zod';
import { type Page, readPage } from '../../api/paging.ts';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { notFound } from '../../input.ts';
import { ConfigService } from '../config/config.service.ts';
import { SerialService } from '../serials/serial.service.ts';
import { lockCatalog } from './catalog.service.ts';
import { describeItem, isFlagged } from './describe-item.ts';
import { idOf, Item, keyOf } from './item.entity.ts';
import type {
  ApproveServerArgs,
  ApproveToolArgs,
  ServerApproval,
  Tool,
  ToolChangesArgs,
  ToolFilter,
} from './tool.types.ts';
import { unmatchedTools } from './unmatched.ts';

const byServerAndKey = {
  schema: z.tuple([z.string(), z.string()]),
  of: ({ server, ownName }: Tool): [string, string] => [server, keyOf(ownName)],
};
const SCAN_SIZE = 1000;

/** Lists and approves what servers offer. */
@Service()
export class ToolService {
  constructor(
    private readonly configs: ConfigService,
    private readonly serials: SerialService,
  ) {}

  list(tenant: TenantContext, { kind, server, status, ...page }: ToolFilter): Promise<Page<Tool>> {
    return tenant.transaction(async (tx) => {
      const { config } = await this.configs.current(tx);
      const servers = aliasesOf(config, server);
      const states = status ? [status === 'quarantined' ? 'changed' : 'matching'] : ['changed', 'matching'];
      const narrowed: [string, object] =
        status === 'unclassified' && kind === 'tool' ? unmatchedTools(config) : ['true', {}];

      // Whether a matching item is classified depends on patterns, so rows are read until the page is full.
      return readPage(page, byServerAndKey, async (after, limit) => {
        const tools: Tool[] = [];
        for (let position = after ?? ['', ''], batch = limit; ; batch = Math.max(limit, SCAN_SIZE)) {
          const items = await tx.db
            .createQueryBuilder(Item, 'item')
            .where({ kind, server: In(servers), state: In(states) })
            .andWhere('(item.server, item.key) > (:alias, :key)', { alias: position[0], key: position[1] })
            .andWhere(...narrowed)
            .orderBy({ 'item.server': 'ASC', 'item.key': 'ASC' })
            .limit(batch)
            .getMany();
          const found = items.map((item) => describeItem(item, config.servers[item.server]!));
          tools.push(...found.filter((tool) => !status || tool.status === status));
          if (tools.length >= limit || items.length < batch) return tools;
          position = byServerAndKey.of(found.at(-1)!);
        }
      });
    });
  }

  changes(tenant: TenantContext, { name, kind, server }: ToolChangesArgs): Promise<Tool[]> {
    return tenant.transaction(async (tx) => {
      const { config } = await this.configs.current(tx);
      const items =
        typeof name === 'string'
          ? [await findNamed(tx, config, { name, kind, server })]
          : await findChanged(tx, aliasesOf(config, server ?? ''));
      return items.map((item) => describeItem(item, config.servers[item.server]!));
    });
  }

  approve(tenant: TenantContext, args: ApproveToolArgs): Promise<Tool> {
    return tenant.transaction(async (tx) => {
      const { config } = await this.configs.current(tx);
      const { server } = await findNamed(tx, config, args);
      await lockCatalog(tx, server);
      const item = await findNamed(tx, config, { name: args.name, kind: args.kind, server });
      requireApprovable(item, args);
      if (item.state === 'changed') await this.pin(tx, server, [item]);
      return describeItem(item, config.servers[server]!);
    });
  }

  approveServer(
    tenant: TenantContext,
    { server, digests, includeFlagged }: ApproveServerArgs,
  ): Promise<ServerApproval> {
    const shown = digests && new Set(digests);
    const isAccepted = (item: Item) =>
      item.problem === null && (includeFlagged || !isFlagged(item)) && (!shown || shown.has(item.digest!));
    return tenant.transaction(async (tx) => {
      const { config } = await this.configs.current(tx);
      await lockCatalog(tx, aliasesOf(config, server)[0]!);
      const changed = await findChanged(tx, [server]);
      const [approved, heldBack] = [changed.filter(isAccepted), changed.filter((item) => !isAccepted(item))];
      if (approved.length > 0) await this.pin(tx, server, approved);
      const describe = (item: Item) => describeItem(item, config.servers[server]!);
      return { approved: approved.map(describe), heldBack: heldBack.map(describe) };
    });
  }

  private async pin(tx: TenantTransaction, server: string, items: Item[]): Promise<void> {
    await tx.rows(
      `UPDATE items SET pinned_digest = digest, pinned_definition = definition, released_up_to = failed_at
       WHERE server = $1 AND kind || ' ' || key = ANY($2)`,
      [server, items.map(idOf)],
    );
    for (const item of items) {
      Object.assign(item, { pinnedDigest: item.digest, pinnedDefinition: item.definition, state: 'matching' });
    }
    await this.serials.raise(tx);
  }
}

export function aliasesOf({ servers }: Config, only: string | null | undefined): string[] {
  if (typeof only !== 'string') return Object.keys(servers);
  if (!Object.hasOwn(servers, only)) throw notFound('server', only);
  return [only];
}

const findChanged = ({ db }: TenantTransaction, servers: string[]) =>
  db.find(Item, { where: { server: In(servers), state: 'changed' }, order: { kind: 'DESC', key: 'ASC' } });

async function findNamed({ db }: TenantTransaction, config: Config, { name, kind, server }: ApproveToolArgs) {
  const named = await db.findBy(Item, {
    displayKey: keyOf(name),
    server: In(aliasesOf(config, server)),
    state: Not('absent' as const),
    ...(kind && { kind }),
  });
  const tools = named.filter((item) => item.kind === 'tool');
  const [item, ...rest] = tools.length > 0 ? tools : named;
  if (!item) throw notFound(kind ?? 'tool', name);
  const other = rest.find((each) => each.server !== item.server || each.kind !== item.kind);
  if (other) {
    const message = `${JSON.stringify(name)} names the ${item.kind} of ${item.server} and the ${other.kind} of ${other.server}.`;
    throw new ToolgateError('AMBIGUOUS_NAME', message, 'Give the server and the kind too.');
  }
  return item;
}

function requireApprovable(item: Item, { name, digest }: ApproveToolArgs): void {
  if (item.problem !== null) {
    throw new ToolgateError(
      'NOT_APPROVABLE',
      `${JSON.stringify(name)} cannot be approved: ${item.problem}`,
      'Have the server correct its definition, and approve that one.',
    );
  }
  if (typeof digest === 'string' && digest !== item.digest) {
    throw new ToolgateError(
      'DEFINITION_CHANGED',
      `The definition of ${JSON.stringify(name)} is no longer the one with that digest.`,
      'Review its current definition, and approve that one.',
    );
  }
}

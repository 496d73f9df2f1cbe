import { type Config, displayName, ToolgateError } from '@toolgate/contracts';
import { type Described, entryFor, suggestEntry } from '@toolgate/policy';
import { Any, In, MoreThan, Not } from 'typeorm';
import { z } from 'zod';
import { type Page, readPage } from '../../api/paging.ts';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { ConfigEditorService } from '../config/config-editor.service.ts';
import { ConfigService } from '../config/config.service.ts';
import type { ConfigUpdate } from '../config/config.types.ts';
import { Item, keyOf } from './item.entity.ts';
import type { AcceptArgs, SuggestionFilter, ToolSuggestion } from './suggestion.types.ts';
import { aliasesOf } from './tool.service.ts';
import { unmatchedTools } from './unmatched.ts';

const byName = { schema: z.string(), of: ({ name }: ToolSuggestion) => name };

const candidates = ({ db }: TenantTransaction, config: Config, only?: string | null) =>
  db
    .createQueryBuilder(Item, 'item')
    .where({ kind: 'tool', server: In(aliasesOf(config, only)), state: Not('absent' as const) })
    .andWhere(...unmatchedTools(config));

function suggestionsFor(config: Config, items: Item[]): ToolSuggestion[] {
  return items.flatMap((item) => {
    const { server, name } = item;
    if (entryFor(config.servers[server]!, 'tool', name)) return [];
    const found = suggestEntry(config, server, { ...(JSON.parse(item.definition!) as Described), name });
    return found ? [{ name: displayName(item), server, ownName: name, ...found.entry, reasons: found.reasons }] : [];
  });
}

@Service()
export class SuggestionService {
  constructor(
    private readonly configs: ConfigService,
    private readonly editor: ConfigEditorService,
  ) {}

  list(tenant: TenantContext, { server, ...page }: SuggestionFilter): Promise<Page<ToolSuggestion>> {
    return readPage(page, byName, (after = '', limit) =>
      tenant.transaction(async (tx) => {
        const { config } = await this.configs.current(tx);
        const found: ToolSuggestion[] = [];
        for (let position = keyOf(after); ;) {
          const items = await candidates(tx, config, server)
            .andWhere({ displayKey: MoreThan(position) })
            .orderBy('item.displayKey')
            .limit(limit)
            .getMany();
          if (found.push(...suggestionsFor(config, items)) >= limit || items.length < limit) return found;
          position = items.at(-1)!.displayKey;
        }
      }),
    );
  }

  async accept(tenant: TenantContext, { names, dryRun, expectedVersion }: AcceptArgs): Promise<ConfigUpdate> {
    const { version, config } = await this.configs.current(tenant);
    const items = await tenant.transaction((tx) =>
      candidates(tx, config)
        .andWhere({ displayKey: Any(names.map(keyOf)) })
        .getMany(),
    );
    const suggested = new Map(suggestionsFor(config, items).map((suggestion) => [suggestion.name, suggestion]));
    const entries = names.map((name) => {
      const { server, ownName, risk, scopes, labels } = suggested.get(name) ?? refuse(name);
      return { server, name: ownName, settings: { risk, scopes, labels } };
    });
    // An entry that someone has written meanwhile must not be overruled by a suggestion.
    return this.editor.putToolEntries(tenant, entries, { dryRun, expectedVersion: expectedVersion ?? version });
  }
}

function refuse(name: string): never {
  throw new ToolgateError(
    'NOT_FOUND',
    `There is no suggestion for ${JSON.stringify(name.slice(0, 46))}.`,
    'List the suggestions. A tool that an entry matches has none.',
  );
}

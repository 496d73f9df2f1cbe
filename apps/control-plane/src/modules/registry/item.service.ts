import type { RegisteredItem } from '@toolgate/contracts';
import { LRUCache } from 'lru-cache';
import { Service } from '../../container.ts';
import type { TenantTransaction } from '../../database/tenant-context.ts';

/** What the registry tells bundles and config reviews. Plain rows, because there can be very many. */
@Service()
export class ItemService {
  /** By tenant and server. The size counts characters. */
  private readonly known = new LRUCache<string, { stamp: string; items: RegisteredItem[] }>({
    maxSize: 32 * 2 ** 20,
    sizeCalculation: ({ items }) => items.reduce((size, { pin }) => size + 300 + (pin?.definition.length ?? 0), 1),
  });

  /** As `pinned`, with the same objects as last time for each server whose rows nobody has written since. Never modify them. */
  async cached(tx: TenantTransaction, servers: string[]): Promise<RegisteredItem[]> {
    // A write gives a row a new place and transaction id.
    const stamps = await tx.rows<{ server: string; stamp: string }>(
      `SELECT server, sum(hashtextextended(xmin::text || ctid::text, 0))::text AS stamp
       FROM items WHERE server = ANY($1) GROUP BY server ORDER BY server`,
      [servers],
    );
    const keyOf = (server: string) => `${tx.tenantId} ${server}`;
    const found = new Map(stamps.map(({ server }) => [server, this.known.get(keyOf(server))]));
    const stale = stamps.filter(({ server, stamp }) => found.get(server)?.stamp !== stamp);
    for (const { server, stamp } of stale) found.set(server, { stamp, items: [] });
    const fresh =
      stale.length > 0
        ? await this.pinned(
            tx,
            stale.map(({ server }) => server),
          )
        : [];
    for (const item of fresh) found.get(item.server)!.items.push(item);
    for (const { server } of stale) this.known.set(keyOf(server), found.get(server));
    return [...found.values()].flatMap((each) => each!.items);
  }

  async pinned(tx: TenantTransaction, servers: string[]): Promise<RegisteredItem[]> {
    const rows = await tx.rows<Omit<RegisteredItem, 'pin'> & { digest: string | null; definition: string }>(
      `SELECT server, kind, name, state, pinned_digest AS digest, pinned_definition AS definition,
         released_up_to AS "releasedUpTo"
       FROM items WHERE server = ANY($1) ORDER BY server, kind, key`,
      [servers],
    );
    return rows.map(({ server, kind, name, state, digest, definition, releasedUpTo }) => ({
      server,
      kind,
      name: JSON.parse(name),
      pin: digest === null ? null : { definition: JSON.parse(definition), digest: JSON.parse(digest) },
      state,
      releasedUpTo: releasedUpTo || undefined,
    }));
  }

  /** The same without the pins, which hold nearly all the bytes. */
  async named(tx: TenantTransaction, servers: string[]): Promise<RegisteredItem[]> {
    const rows = await tx.rows<RegisteredItem>(
      'SELECT server, kind, name, state FROM items WHERE server = ANY($1) ORDER BY server, kind, key',
      [servers],
    );
    return rows.map((row) => ({ ...row, name: JSON.parse(row.name), pin: null }));
  }
}

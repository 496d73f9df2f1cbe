import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { type Page, type PageArgs, readPage } from '../../api/paging.ts';
import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';

const CONFIRM_WITHIN_MS = 10_000;

interface Filter {
  /** A revocation serial. */
  serial: number;
  onlyOnline?: boolean | null;
}

interface Behind {
  id: string;
  name: string;
  online: boolean;
}

/** The replicas of a group can share a name. */
type Position = [name: string, id: string];
const byName = { schema: z.tuple([z.string(), z.guid()]), of: ({ name, id }: Behind): Position => [name, id] };

/** Tells at which gateways a lock or a revocation does not hold yet. */
@Service()
export class ConfirmationService {
  /** Those whose latest poll did not confirm the serial. */
  behind(tenant: TenantContext, { serial, onlyOnline }: Filter, after?: Position, limit?: number): Promise<Behind[]> {
    // As text, because PostgreSQL's JSON functions refuse a poll in which a server's words hold a NUL.
    return tenant.transaction((tx) =>
      tx.rows(
        `SELECT id, name, coalesce(online_until > $2, false) AS online FROM gateways
         WHERE revoked_at IS NULL AND retired_at IS NULL AND ($3 IS NOT TRUE OR online_until > $2)
           AND ($4::text IS NULL OR (name, id) > ($4, $5))
           AND coalesce(substring(split_part(last_poll, '"revocationSerial":', 2) FROM '^-?[0-9]+')::float8, -1) < $1
         ORDER BY name, id LIMIT $6`,
        [serial, new Date(), onlyOnline, after?.[0], after?.[1], limit],
      ),
    );
  }

  page(tenant: TenantContext, filter: Filter & PageArgs): Promise<Page<Behind>> {
    return readPage(filter, byName, (after, limit) => this.behind(tenant, filter, after, limit));
  }

  /** Gives the online gateways some time to take a lease. Returns the names of all that have not. */
  async unconfirmed(tenant: TenantContext, serial: number): Promise<string[]> {
    const deadline = Date.now() + CONFIRM_WITHIN_MS;
    const isAwaited = async () => (await this.behind(tenant, { serial, onlyOnline: true }, undefined, 1)).length > 0;
    while ((await isAwaited()) && Date.now() <= deadline) await sleep(100);
    return (await this.behind(tenant, { serial })).map(({ name }) => name);
  }
}

import type { Lease } from '@toolgate/contracts';
import { Service } from '../../container.ts';
import type { TenantTransaction } from '../../database/tenant-context.ts';
import { SerialService } from '../serials/serial.service.ts';

/** A person's password or role, or one step-up method. */
export type Superseded = 'password' | 'role' | 'stepUpMethod';

/** Remembers what was overwritten or deleted without a trace, so that leases can carry that past a restore. */
@Service()
export class SupersededService {
  constructor(private readonly serials: SerialService) {}

  /** Call it inside `SerialService.inTurn`. */
  async note(tx: TenantTransaction, kind: Superseded, ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    await tx.rows(
      `INSERT INTO superseded (kind, id, at) SELECT DISTINCT $1, unnest($2::text[]), $3::bigint
       ON CONFLICT (tenant_id, kind, id) DO UPDATE SET at = greatest(excluded.at, superseded.at + 1)`,
      [kind, ids, Date.now()],
    );
    await this.serials.raiseRevocation(tx);
  }

  /** Returns the ids of that kind which the database had not heard of. */
  async learn(tx: TenantTransaction, kind: Superseded, { withdrawn }: Lease): Promise<string[]> {
    const news = await tx.rows<{ id: string }>(
      `INSERT INTO superseded (kind, id, at)
       SELECT * FROM json_to_recordset($2) AS leased (kind text, id text, at bigint) WHERE kind = $1
       ON CONFLICT (tenant_id, kind, id) DO UPDATE SET at = excluded.at WHERE superseded.at < excluded.at RETURNING id`,
      [kind, JSON.stringify(withdrawn.superseded)],
    );
    return news.map(({ id }) => id);
  }
}

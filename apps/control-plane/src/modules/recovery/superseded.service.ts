import type { Lease } from '@toolgate/contracts';
import { Service } from '../../container.ts';
import type { TenantTransaction } from '../../database/tenant-context.ts';
import { SerialService } from '../serials/serial.service.ts';

/** A person's password or role, or one step-up method, each with all the ids that a change of its kind can concern. */
const everyIdOf = {
  password: 'SELECT id FROM users WHERE password_hash IS NOT NULL',
  role: `SELECT id FROM users WHERE origin <> 'first_admin' AND (name IS NOT NULL OR role IS NOT NULL)`,
  stepUpMethod: 'SELECT id FROM step_up_credentials',
};
export type Superseded = keyof typeof everyIdOf;

/** Of each kind, since every lease carries them all. */
const MAX_ENTRIES = 10_000;
/** The id of the one entry that stands for all that were dropped, with the time of the newest. */
const DROPPED = '*';

/** Remembers what was overwritten or deleted without a trace, so that leases can carry that past a restore. */
@Service()
export class SupersededService {
  constructor(private readonly serials: SerialService) {}

  /** Call it inside `SerialService.inTurn`. Times rise with each commit, so a backup holds all up to its newest. */
  async note(tx: TenantTransaction, kind: Superseded, ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    await tx.rows(
      `INSERT INTO superseded (kind, id, at)
       SELECT DISTINCT $1, unnest($2::text[]), greatest($3::bigint, (SELECT max(at) + 1 FROM superseded WHERE kind = $1))
       ON CONFLICT (tenant_id, kind, id) DO UPDATE SET at = excluded.at`,
      [kind, ids, Date.now()],
    );
    await dropOldest(tx, kind);
    await this.serials.raiseRevocation(tx);
  }

  /** Returns the ids that the database had not heard of. If the lease has dropped some of those, it could be any. */
  async learn(tx: TenantTransaction, kind: Superseded, { withdrawn, issuedAt }: Lease): Promise<string[]> {
    // What is later than the lease was noted since the restore, and says nothing of the backup.
    const [known] = await tx.rows<{ newest: number; dropped: number }>(
      `SELECT coalesce(max(at), 0) AS newest, coalesce(max(at) FILTER (WHERE id = $3), 0) AS dropped
       FROM superseded WHERE kind = $1 AND at <= $2`,
      [kind, issuedAt, DROPPED],
    );
    const leased = withdrawn.superseded.filter((entry) => entry.kind === kind && entry.at > known!.dropped);
    const news = await tx.rows<{ id: string }>(
      `INSERT INTO superseded (kind, id, at) SELECT * FROM json_to_recordset($1) AS leased (kind text, id text, at bigint)
       ON CONFLICT (tenant_id, kind, id) DO UPDATE SET at = excluded.at WHERE superseded.at < excluded.at RETURNING id`,
      [JSON.stringify(leased)],
    );
    await dropOldest(tx, kind);
    const hasGap = leased.some(({ id, at }) => id === DROPPED && at > known!.newest);
    const concerned = hasGap ? await tx.rows<{ id: string }>(everyIdOf[kind]) : news;
    return concerned.map(({ id }) => id).filter((id) => id !== DROPPED);
  }
}

async function dropOldest(tx: TenantTransaction, kind: Superseded): Promise<void> {
  await tx.rows(
    `WITH dropped AS (
       DELETE FROM superseded WHERE kind = $1 AND id <> $2
         AND at <= (SELECT at FROM superseded WHERE kind = $1 AND id <> $2 ORDER BY at DESC OFFSET $3 LIMIT 1)
       RETURNING at)
     INSERT INTO superseded (kind, id, at) SELECT $1, $2, max(at) FROM dropped HAVING count(*) > 0
     ON CONFLICT (tenant_id, kind, id) DO UPDATE SET at = greatest(excluded.at, superseded.at)`,
    [kind, DROPPED, MAX_ENTRIES],
  );
}

import { ToolgateError } from '@toolgate/contracts';
import { monotonicFactory } from 'ulid';
import { z } from 'zod';
import { byId, type Page, type PageArgs, readPage } from '../../../api/paging.ts';
import { Service } from '../../../container.ts';
import type { TenantContext, TenantTransaction } from '../../../database/tenant-context.ts';
import { notFound, parseInput, requirePeriod } from '../../../input.ts';
import { requireNotDeleting } from '../../tenants/suspension.ts';
import { OwnChainService } from '../own-chain/own-chain.service.ts';
import { GRACE_MS, lockRetention } from './period.service.ts';
import type { LegalHold, PlaceHoldArgs } from './retention.types.ts';

const ulid = monotonicFactory();
const aReason = z.string().trim().min(1, 'Say why, such as the number of a case').max(500, 'Use up to 500 characters');

const ENDS_AT = `lifted_at + interval '${GRACE_MS} ms'`;
const HOLD = `id, reason, events_from AS "from", events_to AS "to", placed_by AS "placedBy", placed_at AS "placedAt",
  lifted_by AS "liftedBy", lifted_at AS "liftedAt", ${ENDS_AT} AS "endsAt"`;

@Service()
export class LegalHoldService {
  constructor(private readonly log: OwnChainService) {}

  list(tenant: TenantContext, page: PageArgs): Promise<Page<LegalHold>> {
    return readPage<LegalHold, string>(page, byId, (before, limit) =>
      tenant.transaction((tx) =>
        tx.rows(`SELECT ${HOLD} FROM legal_holds WHERE id < $1 OR $1 IS NULL ORDER BY id DESC LIMIT $2`, [
          before,
          limit,
        ]),
      ),
    );
  }

  /** Those that hold. No other is placed until the transaction ends. */
  async inForce(tx: TenantTransaction, now = new Date()): Promise<LegalHold[]> {
    await lockRetention(tx);
    return tx.rows(`SELECT ${HOLD} FROM legal_holds WHERE lifted_at IS NULL OR ${ENDS_AT} > $1 ORDER BY id`, [now]);
  }

  /** For whatever else would destroy evidence. `deed` finishes "It forbids …". */
  async requireNone(tx: TenantTransaction, deed: string): Promise<void> {
    const [hold] = await this.inForce(tx);
    if (!hold) return;
    const remedy = hold.endsAt
      ? `It was lifted, and ends at ${hold.endsAt.toISOString()}. Try again then.`
      : 'Once the matter is closed, lift it with "toolgate holds lift". It then holds for one more week.';
    throw new ToolgateError('LEGAL_HOLD', `The legal hold ${hold.id} forbids ${deed}.`, remedy);
  }

  place(tenant: TenantContext, { reason, from = null, to = null }: PlaceHoldArgs): Promise<LegalHold> {
    requirePeriod(from, to);
    const values = [`hold_${ulid()}`, parseInput(aReason, reason, 'reason'), from, to, tenant.actor];
    return tenant.transaction(async (tx) => {
      await lockRetention(tx);
      await requireNotDeleting(tx);
      const [hold] = await tx.rows<LegalHold>(
        `INSERT INTO legal_holds (id, reason, events_from, events_to, placed_by, placed_at)
         VALUES ($1, $2, $3, $4, $5, now()) RETURNING ${HOLD}`,
        values,
      );
      await this.log.record(tx, { event: 'audit.hold.placed', holdId: hold!.id, from, to });
      return hold!;
    });
  }

  /** Lifting it again changes nothing. */
  lift(tenant: TenantContext, id: string): Promise<LegalHold> {
    return tenant.transaction(async (tx) => {
      const [lifted] = await tx.rows<LegalHold>(
        `UPDATE legal_holds SET lifted_by = $2, lifted_at = now() WHERE id = $1 AND lifted_at IS NULL RETURNING ${HOLD}`,
        [id, tx.actor],
      );
      if (lifted) await this.log.record(tx, { event: 'audit.hold.lifted', holdId: id, endsAt: lifted.endsAt });
      const [hold] = lifted
        ? [lifted]
        : await tx.rows<LegalHold>(`SELECT ${HOLD} FROM legal_holds WHERE id = $1`, [id]);
      if (!hold) throw notFound('legal hold', id);
      return hold;
    });
  }
}

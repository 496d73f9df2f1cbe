import { type BudgetRequest, FORMAT, type Shortfall, type Spend } from '@toolgate/contracts';
import { signedReceipt } from '@toolgate/signing';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { SigningKeyService } from '../signing-keys/signing-key.service.ts';
import { type ClosedFor, ClosureService } from './closure.service.ts';
import { JOIN_STANDING, OWN_CHARGES, windowOf } from './window.ts';

/** Makes all of a call's charges, or returns those that do not fit. */
const CHARGE = `
  WITH wanted AS (
    SELECT share.*, standing.*, total + amount - max AS must_leave
    FROM json_to_recordset($2) AS share
      (budget text, holder text, amount numeric, max numeric, per float8, "pastLimit" boolean)
    ${JOIN_STANDING} WHERE amount > 0
  ), short AS (
    SELECT * FROM wanted WHERE used + amount > max AND "pastLimit" IS NOT TRUE
  ), charged AS (
    INSERT INTO budget_charges (budget, holder, charged_at, call_id, amount, total)
    SELECT budget, holder, greatest(statement_timestamp(), last_charged_at + interval '1us'), $1, amount, total + amount
    FROM wanted WHERE NOT $3 AND NOT EXISTS (SELECT FROM short)
  ), noted AS (
    INSERT INTO budget_calls (call_id) SELECT $1 WHERE NOT $3 AND NOT EXISTS (SELECT FROM short)
  )
  SELECT budget, holder, per, must_leave, amount <= max AS possible FROM short`;

/** A charge fits once enough has left the window. */
const WAITS = `
  SELECT budget, CASE WHEN possible THEN (
    SELECT ceil(1000 * extract(epoch FROM charged_at + ${windowOf('share.per')} - statement_timestamp()))::float8
    FROM ${OWN_CHARGES} AND rough_total >= least(share.must_leave, 1e300)::float8 AND total >= share.must_leave
    ORDER BY rough_total, charged_at LIMIT 1
  ) END AS "retryAfterMs"
  FROM json_to_recordset($1) AS share (budget text, holder text, per float8, must_leave numeric, possible boolean)`;

/** A request for input can be answered again and again, so only one answer that was forwarded is free. */
const CONTINUE = `
  WITH claimed AS (
    UPDATE budget_calls AS round SET continued_by = $1
    WHERE call_id = $2 AND NOT refunded
      AND (continued_by IS NULL OR (SELECT refunded FROM budget_calls WHERE call_id = round.continued_by))
    RETURNING 1
  )
  INSERT INTO budget_calls (call_id) SELECT $1 FROM claimed RETURNING 1`;

/** Only the charges made since then need a new total. */
const REFUND = `
  WITH noted AS (
    INSERT INTO budget_calls (call_id, refunded) VALUES ($1, true)
    ON CONFLICT (tenant_id, call_id) DO UPDATE SET refunded = true
  )
  DELETE FROM budget_charges WHERE call_id = $1 RETURNING budget, holder, charged_at::text AS "chargedAt", amount`;

/** Keeps the count of budgets for all of a tenant's gateways. */
@Service()
export class SpendingService {
  constructor(
    private readonly signingKeys: SigningKeyService,
    private readonly closures: ClosureService,
  ) {}

  async settle(tenant: TenantContext, { refunds, spends }: BudgetRequest): Promise<{ receipt: string }> {
    const calls = await tenant.transaction(async (tx) => {
      await tx.lock(`budgets:${tx.tenantId}`);
      for (const callId of refunds) await refund(tx, callId);
      const closedFor = await this.closures.closedFor(tx);
      const settled = [];
      for (const each of spends) {
        const shortfalls = await spend(tx, each, closedFor);
        if (shortfalls) settled.push({ callId: each.callId, shortfalls });
      }
      return settled;
    });
    return { receipt: await signedReceipt.sign({ format: FORMAT, calls }, await this.signingKeys.privateKey(tenant)) };
  }
}

/** Undefined for a call that its gateway has given up on. */
async function spend(
  tx: TenantTransaction,
  { callId, continues, charges, dryRun = false }: Spend,
  closedFor: ClosedFor,
): Promise<Shortfall[] | undefined> {
  const [known] = await tx.rows<{ refunded: boolean }>('SELECT refunded FROM budget_calls WHERE call_id = $1', [
    callId,
  ]);
  if (known) return known.refunded ? undefined : [];
  if (continues && !dryRun && (await tx.rows(CONTINUE, [callId, continues])).length > 0) return [];
  const closed = charges.filter(({ amount, per, pastLimit }) => amount > 0 && !pastLimit && closedFor(per) > 0);
  if (closed.length > 0)
    return closed.map(({ budget, amount, max, per }) => ({
      budget,
      retryAfterMs: amount <= max ? closedFor(per) : null,
    }));
  const short = await tx.rows(CHARGE, [callId, JSON.stringify(charges), dryRun]);
  if (short.length === 0) return [];
  // Before it has statistics, the planner may prefer to read and sort the whole window.
  await tx.rows('SET LOCAL enable_sort = off');
  return tx.rows<Shortfall>(WAITS, [JSON.stringify(short)]);
}

async function refund(tx: TenantTransaction, callId: string): Promise<void> {
  for (const { budget, holder, chargedAt, amount } of await tx.rows<Record<string, string>>(REFUND, [callId])) {
    await tx.rows(
      'UPDATE budget_charges SET total = total - $4 WHERE budget = $1 AND holder = $2 AND charged_at > $3',
      [budget, holder, chargedAt, amount],
    );
  }
}

import { DAY_MS } from '@toolgate/contracts';
import { z } from 'zod';
import { type Page, type PageArgs, readPage } from '../../api/paging.ts';
import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { ConfigService } from '../config/config.service.ts';
import type { BudgetUsage } from './budget.types.ts';
import { ClosureService } from './closure.service.ts';
import { JOIN_STANDING, windowOf } from './window.ts';

type Position = [name: string, holder: string];

/** Covers repeats, late refunds, a call's later rounds, and a budget that is taken out of the config by mistake. */
const KEPT_AT_LEAST_MS = DAY_MS;

const byShare = {
  schema: z.tuple([z.string(), z.string()]),
  of: ({ name, holder }: BudgetUsage): Position => [name, holder ?? ''],
};

/** Holders from before a change of `by` are left out. */
const USAGE = `
  SELECT name, by, holder, coalesce(used, 0)::float8 AS used, max::float8, written AS per,
         CASE WHEN closed > 0 THEN 0 ELSE greatest(max - coalesce(used, 0), 0) END::float8 AS remaining,
         CASE WHEN closed > 0 THEN now() + ${windowOf('closed')} END AS "closedUntil"
  FROM json_to_recordset($1) AS terms (name text COLLATE "C", by text, max numeric, per float8, written text, closed float8)
  LEFT JOIN LATERAL (
    SELECT holder, least(used, 1e300) AS used FROM (
      SELECT DISTINCT budget, holder, terms.per FROM budget_charges
      WHERE budget = terms.name AND charged_at > statement_timestamp() - ${windowOf('terms.per')}
        AND split_part(holder, ':', 1) IN (by, replace(by, 'user', 'agent'))
    ) AS share ${JOIN_STANDING}
  ) AS shares ON true
  WHERE (name, coalesce(holder, '')) > ($2, $3) ORDER BY name, holder LIMIT $4`;

@Service()
export class BudgetService {
  constructor(
    private readonly configs: ConfigService,
    private readonly closures: ClosureService,
  ) {}

  usage(tenant: TenantContext, page: PageArgs): Promise<Page<BudgetUsage>> {
    return readPage<BudgetUsage, Position>(page, byShare, (after = ['', ''], limit) =>
      tenant.transaction(async (tx) => {
        const { config, document } = await this.configs.current(tx);
        const closedFor = await this.closures.closedFor(tx);
        const terms = config.budgets.map(({ name, by, max, per }, index) => {
          return { name, by, max, per, written: document.budgets![index]!.per, closed: closedFor(per) };
        });
        return tx.rows<BudgetUsage>(USAGE, [JSON.stringify(terms), ...after, limit]);
      }),
    );
  }

  /** What one holder has used of each of these budgets, by name. A closed one counts as used up. */
  async used(
    tx: TenantTransaction,
    shares: { budget: string; holder: string; per: number; max: number }[],
  ): Promise<Map<string, number>> {
    const rows = await tx.rows<{ budget: string; used: number }>(
      `SELECT budget, least(used, 1e300)::float8 AS used
       FROM json_to_recordset($1) AS share (budget text COLLATE "C", holder text COLLATE "C", per float8) ${JOIN_STANDING}`,
      [JSON.stringify(shares)],
    );
    const closedFor = await this.closures.closedFor(tx);
    const closed = shares.filter(({ per }) => closedFor(per) > 0).map(({ budget, max }) => ({ budget, used: max }));
    return new Map([...rows, ...closed].map(({ budget, used }) => [budget, used]));
  }

  clearOld(tenant: TenantContext): Promise<void> {
    return tenant.transaction(async (tx) => {
      const { budgets } = (await this.configs.current(tx)).config;
      await this.closures.endIfOver(tx);
      const windows = JSON.stringify(Object.fromEntries(budgets.map(({ name, per }) => [name, per])));
      await tx.rows(`DELETE FROM budget_calls WHERE created_at < now() - ${windowOf('$1::float8')}`, [
        KEPT_AT_LEAST_MS,
      ]);
      await tx.rows(
        `DELETE FROM budget_charges
         WHERE charged_at < now() - ${windowOf('greatest(($1::jsonb ->> budget)::float8, $2)')}`,
        [windows, KEPT_AT_LEAST_MS],
      );
    });
  }
}

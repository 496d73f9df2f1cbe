import { Service } from '../../container.ts';
import type { TenantContext, TenantTransaction } from '../../database/tenant-context.ts';
import { ConfigService } from '../config/config.service.ts';
import type { ReopenedBudgets } from './budget.types.ts';

/** For a budget with this window: how long it stays closed, or 0. */
export type ClosedFor = (per: number) => number;

/**
 * A restore loses the latest charges, and nothing else holds their amounts. So each budget counts as used up until its
 * window has passed since then, unless an admin takes the risk.
 */
@Service()
export class ClosureService {
  constructor(private readonly configs: ConfigService) {}

  async close(tx: TenantTransaction): Promise<void> {
    await tx.rows('INSERT INTO budget_closures DEFAULT VALUES ON CONFLICT (tenant_id) DO UPDATE SET since = now()');
  }

  async closedFor(tx: TenantTransaction): Promise<ClosedFor> {
    const [closure] = await tx.rows<{ agoMs: number }>(
      `SELECT floor(1000 * extract(epoch FROM statement_timestamp() - since))::float8 AS "agoMs" FROM budget_closures`,
    );
    return (per) => (closure ? Math.max(per - closure.agoMs, 0) : 0);
  }

  /** The names of the config's budgets that are closed. */
  async closed(tx: TenantTransaction): Promise<string[]> {
    const closedFor = await this.closedFor(tx);
    const { budgets } = (await this.configs.current(tx)).config;
    return budgets.filter(({ per }) => closedFor(per) > 0).map(({ name }) => name);
  }

  reopen(tenant: TenantContext): Promise<ReopenedBudgets> {
    return tenant.transaction(async (tx) => {
      const names = await this.closed(tx);
      await tx.rows('DELETE FROM budget_closures');
      return { names };
    });
  }

  /** So that a budget which is added later starts open. While a recovery waits, the config may still lack some. */
  async endIfOver(tx: TenantTransaction): Promise<void> {
    if ((await this.closed(tx)).length > 0) return;
    await tx.rows('DELETE FROM budget_closures WHERE NOT EXISTS (SELECT FROM recoveries WHERE accepted_at IS NULL)');
  }
}

import { isolate, sqlMigration, TENANT_COLUMN } from '../../database/migration.ts';
import type { Module } from '../../module.ts';
import { BudgetHousekeeping } from './budget.jobs.ts';
import { BudgetResolver } from './budget.resolver.ts';

export const budgetsModule: Module = {
  resolvers: [BudgetResolver],
  jobs: [BudgetHousekeeping],
  migrations: [
    sqlMigration(
      'Budgets1798700000061',
      `-- The recent calls that were charged or given back, so that neither happens twice.
      CREATE TABLE budget_calls (
        ${TENANT_COLUMN},
        call_id text COLLATE "C" NOT NULL,
        continued_by text COLLATE "C",
        refunded boolean NOT NULL DEFAULT false,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (tenant_id, call_id)
      );
      -- With a running total for each holder, a window's sum is the difference between its two ends.
      CREATE TABLE budget_charges (
        ${TENANT_COLUMN},
        budget text COLLATE "C" NOT NULL,
        holder text COLLATE "C" NOT NULL,
        charged_at timestamptz NOT NULL,
        call_id text COLLATE "C" NOT NULL,
        amount numeric NOT NULL,
        total numeric NOT NULL,
        -- Under row-level security an index is searched only by leakproof comparisons, which numeric lacks.
        rough_total float8 GENERATED ALWAYS AS (least(total, 1e300)::float8) STORED,
        PRIMARY KEY (tenant_id, budget, holder, charged_at)
      );
      CREATE INDEX ON budget_charges (tenant_id, budget, holder, rough_total, charged_at);
      CREATE INDEX ON budget_charges (call_id, tenant_id);
      ${isolate('budget_calls')}
      ${isolate('budget_charges')}`,
    ),
    sqlMigration(
      'BudgetClosures1798700002051',
      `-- Charges from before this time may be missing.
      CREATE TABLE budget_closures (${TENANT_COLUMN} PRIMARY KEY, since timestamptz NOT NULL DEFAULT now());
      ${isolate('budget_closures')}`,
    ),
  ],
};

import { Budgets, ReopenBudgets } from '../generated/operations.ts';
import type { Transport } from '../transport.ts';

export const budgets = (api: Transport) => ({
  /** What each holder has used of each budget. */
  list: () => api.list(Budgets),
  /** Opens those that a restore has closed. What was spent since the backup can then be spent again. */
  reopen: () => api.mutate(ReopenBudgets, {}),
});

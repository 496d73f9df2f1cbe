import { Args, Authorized, Ctx, Query, Resolver } from 'type-graphql';
import { Action } from '../../api/action.ts';
import { PageArgs, pageType } from '../../api/paging.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { BudgetService } from './budget.service.ts';
import { BudgetUsage, ReopenedBudgets } from './budget.types.ts';
import { ClosureService } from './closure.service.ts';

const BudgetUsagePage = pageType(BudgetUsage);

@Resolver()
export class BudgetResolver {
  constructor(
    private readonly service: BudgetService,
    private readonly closures: ClosureService,
  ) {}

  @Authorized('config:read')
  @Query(() => BudgetUsagePage, { description: "What is used of the config's budgets, by name and holder." })
  budgets(@Ctx('tenant') tenant: TenantContext, @Args(() => PageArgs) page: PageArgs) {
    return this.service.usage(tenant, page);
  }

  @Action(
    'config:write',
    ReopenedBudgets,
    'Opens the budgets that a restore has closed. What it lost can be spent again.',
  )
  reopenBudgets(@Ctx('tenant') tenant: TenantContext) {
    return this.closures.reopen(tenant);
  }
}

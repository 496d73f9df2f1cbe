import { type BudgetConfig, ToolgateError } from '@toolgate/contracts';
import {
  type Arguments,
  budgetHolder,
  type Caller,
  holdsOn,
  isObject,
  parseKeepingNumbers,
  prepareGuards,
} from '@toolgate/policy';
import { abilityFor, explainCall, explainCaller, explainLostAccess, type Live } from '@toolgate/trials';
import { Service } from '../../container.ts';
import type { TenantContext } from '../../database/tenant-context.ts';
import { BudgetService } from '../budgets/budget.service.ts';
import { LockService } from '../locks/lock.service.ts';
import { Abilities } from './abilities.ts';
import { type Setting, SettingService } from './setting.service.ts';
import { bounded } from '../../slices.ts';
import type { PolicyExplanation, PolicyQuestion } from './trial.types.ts';

function argumentsOf(text: string): { text: string; value: Arguments } {
  let value;
  try {
    value = isObject(JSON.parse(text)) && parseKeepingNumbers(text);
  } catch {
    // The parser's message would quote the arguments.
  }
  if (value) return { text, value: value as Arguments };
  throw new ToolgateError(
    'INVALID_INPUT',
    'The arguments are not a JSON object, or give a key twice. A gateway refuses such a call.',
    'Write them as in {"amount": 40, "projectId": "123"}.',
  );
}

const withoutNulls = (question: PolicyQuestion): PolicyQuestion =>
  Object.fromEntries(Object.entries(question).filter(([, value]) => value !== null)) as PolicyQuestion;

@Service()
export class ExplainService {
  constructor(
    private readonly settings: SettingService,
    private readonly locks: LockService,
    private readonly budgets: BudgetService,
  ) {}

  async explain(tenant: TenantContext, given: PolicyQuestion): Promise<PolicyExplanation> {
    const asked = withoutNulls(given);
    const { user, tool, at, readUntrusted = false } = asked;
    const args = asked.args === undefined ? undefined : argumentsOf(asked.args);
    if (args && tool === undefined) {
      throw new ToolgateError('INVALID_INPUT', 'Arguments were given without a tool.', 'Name the tool.');
    }
    const setting = await this.settings.of(tenant, asked.draft, tool === undefined ? 'named' : 'pinned');
    const { tried: policy, registry } = setting;
    await prepareGuards(policy.config);
    const principal = await this.settings.principal(tenant, setting, asked);
    if (!principal) return { ...explainLostAccess(user!), can: Abilities.none };

    const question = { principal, args, now: at?.getTime() ?? Date.now(), readUntrusted };
    const live = await this.live(tenant, setting, policy.caller(principal));
    if (tool !== undefined) {
      return {
        ...bounded(() => explainCall(policy, registry.find('tool', tool), question, live)),
        can: Abilities.none,
      };
    }
    const can = new Abilities(registry.items, abilityFor(policy, question, live));
    return { ...explainCaller(policy, question), can };
  }

  private live(tenant: TenantContext, { tried, registry }: Setting, caller: Caller | undefined): Promise<Live> {
    return tenant.transaction(async (tx) => {
      const shareOf = (budget: BudgetConfig) => ({
        budget: budget.name,
        holder: budgetHolder(budget, caller!),
        per: budget.per,
        max: budget.max,
      });
      const used = await this.budgets.used(tx, caller ? tried.config.budgets.map(shareOf) : []);
      // Each tool is held against each of these.
      const locks = caller
        ? (await this.locks.onAgent(tx, caller.agent.name)).filter((lock) => holdsOn(lock, caller))
        : [];
      return { registry, locks, spent: ({ name }) => used.get(name) ?? 0 };
    });
  }
}

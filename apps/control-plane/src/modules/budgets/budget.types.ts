import { Field, Float, ObjectType } from 'type-graphql';

@ObjectType({ description: "One holder's use of a budget, in the window that ends now." })
export class BudgetUsage {
  @Field({ description: "The budget's name." })
  name!: string;

  @Field({ description: 'Who shares it: `tenant`, `agent` or `user`.' })
  by!: string;

  @Field(() => String, {
    nullable: true,
    description: '`tenant`, `agent:NAME` or `user:ID`. Null for a budget that nobody has used in the window.',
  })
  holder!: string | null;

  @Field(() => Float, { description: 'What the calls in the window add up to.' })
  used!: number;

  @Field(() => Float, { description: 'What is left of `max`.' })
  remaining!: number;

  @Field(() => Float, { description: 'The limit.' })
  max!: number;

  @Field({ description: 'The window, such as `1d`.' })
  per!: string;

  @Field(() => Date, { nullable: true, description: 'After a restore, it counts as used up until then.' })
  closedUntil!: Date | null;
}

@ObjectType({ description: 'The budgets that a restore had closed.' })
export class ReopenedBudgets {
  @Field(() => [String], { description: 'Their names.' })
  names!: string[];
}

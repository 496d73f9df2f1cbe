import { ArgsType, Field, Float, ObjectType } from 'type-graphql';
import { PageArgs } from '../../api/paging.ts';
import { Lock } from './lock.entity.ts';

export { Lock };

@ArgsType()
export class UnlockArgs {
  @Field(() => String, { nullable: true, description: "An agent's name." })
  agent?: string | null;

  @Field(() => String, { nullable: true, description: "A person's name in the config, address or id." })
  user?: string | null;

  @Field(() => String, { nullable: true, description: "An OAuth client's name in the config, or its id." })
  client?: string | null;

  @Field(() => String, { nullable: true, description: "A server's alias." })
  server?: string | null;

  @Field({ description: 'The whole tenant, in place of the four above.' })
  all: boolean = false;
}

@ArgsType()
export class LockArgs extends UnlockArgs {
  @Field(() => String, { nullable: true, description: 'Why. Agents never see it.' })
  reason?: string | null;

  @Field(() => String, { nullable: true, description: 'How long it holds, such as `2h`. By default until lifted.' })
  expiresIn?: string | null;

  @Field(() => Date, { nullable: true, description: 'When it ends, in place of `expiresIn`.' })
  until?: Date | null;
}

@ArgsType()
export class LockFilter extends PageArgs {
  @Field({ description: 'Also those that were lifted or have run out.' })
  includeEnded: boolean = false;

  @Field(() => [String], { nullable: true, description: 'Only those that name one of these agents.' })
  agents?: string[] | null;

  @Field(() => String, { nullable: true, description: 'Only those that name the person with this id.' })
  userId?: string | null;

  @Field(() => String, { nullable: true, description: 'Only those that name this server.' })
  server?: string | null;
}

@ObjectType({ description: 'A lock that was just set or lifted.' })
export class LockChange {
  @Field(() => Lock, { description: 'Its record.' })
  lock!: Lock;

  @Field(() => [Lock], { description: 'Other locks that stop every call that this one names.' })
  coveredBy!: Lock[];

  @Field({ description: 'The lock was set on a client that is not in the config and has not come yet. Check its id.' })
  unknownClient!: boolean;

  @Field(() => Float, { description: 'Pass it to `unconfirmedGateways` to see where the change does not hold yet.' })
  serial!: number;
}

@ArgsType()
export class PendingGatewayFilter extends PageArgs {
  @Field(() => Float, { description: 'From `lock` or `unlock`.' })
  serial!: number;

  @Field(() => Boolean, { nullable: true, description: 'Only those that are connected, and so worth waiting for.' })
  onlyOnline?: boolean | null;
}

@ObjectType({ description: 'A gateway that has not confirmed a change.' })
export class PendingGateway {
  @Field({ description: 'Its name.' })
  name!: string;

  @Field({ description: 'If not, it takes the change when it is back.' })
  online!: boolean;
}

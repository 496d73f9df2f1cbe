import { GraphQLJSON } from 'graphql-scalars';
import { ObjectType } from 'type-graphql';
import { Optional, Required } from '../../api/fields.ts';
import { ConfigChange } from '../config/config.types.ts';

@ObjectType({
  description: 'A place in the config, or under `keys`, `pins` or `secrets`, that publishing would change.',
})
export class RecoveryChange extends ConfigChange {
  @Required(String, 'The group of gateways that it concerns.') group!: string;
  @Optional(GraphQLJSON, 'What those gateways hold. Values that may be secrets are hidden.') before?: unknown;
  @Optional(GraphQLJSON, 'What they would get.') after?: unknown;
}

@ObjectType({ description: 'The state of a tenant whose database went back in time, until an admin accepts it.' })
export class Recovery {
  @Required(Date, 'When the control plane noticed.') startedAt!: Date;
  @Required([String], 'The locks, revocations and enrolments that leases have brought back.') takenBack!: string[];
  @Required([String], 'The names of the gateways that have not yet shown what they hold.') unheardGateways!: string[];
  @Required([String], 'The budgets that count as used up: see `reopenBudgets`.') closedBudgets!: string[];
  @Required([RecoveryChange], 'How the restored state differs from what gateways enforce.') changes!: RecoveryChange[];
  @Required(String, 'Stands for `changes` in `acceptRecovery`.') digest!: string;
}

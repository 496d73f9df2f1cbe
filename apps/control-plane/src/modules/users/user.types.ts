import type { RoleName } from '@toolgate/contracts';
import { ArgsType, Field, ID, ObjectType } from 'type-graphql';
import { enumType, RoleEnum } from '../../api/enums.ts';

const origins = ['first_admin', 'config', 'invitation', 'provider', 'erased'] as const;
export type UserOrigin = (typeof origins)[number];
const OriginEnum = enumType(
  'UserOrigin',
  'How a person came to the tenant; `erased` once only their id is left.',
  origins,
);

const statuses = ['active', 'disabled', 'disabled_at_provider', 'unconfirmed'] as const;
export type UserStatus = (typeof statuses)[number];
const StatusEnum = enumType(
  'UserStatus',
  'Only `active` gives access. `unconfirmed` is a pause, until the identity provider confirms the person again.',
  statuses,
);

@ObjectType({ description: 'A person.' })
export class User {
  @Field(() => ID, { description: 'Random and stable. Audit events name the person by it.' })
  id!: string;

  @Field(() => String, { nullable: true, description: 'The key under `users`. Null for someone outside the config.' })
  name!: string | null;

  @Field({ description: 'Their mail address.' })
  email!: string;

  @Field({ description: 'False if the identity provider gave the address without vouching for it.' })
  emailVerified!: boolean;

  @Field(() => RoleEnum, { nullable: true, description: 'The role that counts when an agent acts for them.' })
  role!: RoleName | null;

  @Field(() => [RoleEnum], { description: 'All their roles, whose permissions in this API add up.' })
  roles!: RoleName[];

  @Field(() => [String], { description: 'From the config and the identity provider.' })
  groups!: string[];

  @Field(() => [String], { nullable: true, description: 'The objects that they are confined to.' })
  within!: string[] | null;

  @Field(() => OriginEnum, { description: 'How they came.' })
  origin!: UserOrigin;

  @Field(() => StatusEnum, { description: 'Whether they have access.' })
  status!: UserStatus;

  @Field({ description: 'Whether they have set a password.' })
  hasPassword!: boolean;

  @Field({ description: "Whether they are linked to an account at the tenant's identity provider." })
  usesProvider!: boolean;

  @Field(() => Date, { description: 'When they were added.' })
  createdAt!: Date;

  @Field(() => Date, { nullable: true, description: 'When they were taken out of the config.' })
  removedAt!: Date | null;
}

@ArgsType()
export class UserArgs {
  @Field({ description: 'An address, a name in the config or an id.' })
  user!: string;
}

@ArgsType()
export class DisableArgs extends UserArgs {
  @Field({ description: 'Do it even if no admin could get in afterwards.' })
  force: boolean = false;
}

/** A person as their identity provider describes them. */
export interface ProviderIdentity {
  issuer: string;
  subject: string;
  /** The same in all their tokens, as `subject` may not be. Null if this one does not tell. */
  account: string | null;
  email: string;
  emailVerified: boolean;
  groups: string[];
}

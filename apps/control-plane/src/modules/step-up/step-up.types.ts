import { type StepUpMethod, stepUpMethods } from '@toolgate/contracts';
import { GraphQLJSONObject } from 'graphql-scalars';
import { ArgsType, Field, ID, Int, ObjectType } from 'type-graphql';
import { enumType } from '../../api/enums.ts';

const MethodEnum = enumType('StepUpMethod', 'A way to prove again who you are.', stepUpMethods);

@ObjectType({ description: 'An authenticator app or a passkey.' })
export class StepUpCredential {
  @Field(() => ID, { description: 'For removing it.' })
  id!: string;

  @Field(() => MethodEnum, { description: '`totp` or `passkey`.' })
  method!: StepUpMethod;

  @Field({ description: 'What its holder calls it.' })
  name!: string;

  @Field(() => Date, { description: 'When it was added.' })
  createdAt!: Date;

  @Field(() => Date, { nullable: true, description: 'When it last gave a proof.' })
  usedAt!: Date | null;
}

@ObjectType({ description: 'How the caller can prove who they are.' })
export class AccountSecurity {
  @Field(() => [MethodEnum], { description: 'What the tenant allows.' })
  allowed!: StepUpMethod[];

  @Field(() => [MethodEnum], { description: 'What the caller has and may use, the strongest first.' })
  usable!: StepUpMethod[];

  @Field(() => [StepUpCredential], { description: 'Oldest first.' })
  credentials!: StepUpCredential[];

  @Field(() => Int, { description: 'How many recovery codes are unused.' })
  recoveryCodes!: number;

  @Field(() => String, { nullable: true, description: 'Why passkeys cannot work at the address of this page.' })
  passkeyProblem?: string;
}

@ObjectType({ description: 'Shows that a person has just proved who they are, for one purpose.' })
export class StepUpProof {
  @Field({ description: 'Works once.' })
  proof!: string;

  @Field({ description: 'What it is for.' })
  purpose!: string;

  @Field(() => Date, { description: 'When it is no longer fresh.' })
  expiresAt!: Date;
}

@ObjectType({ description: 'An authenticator app that waits for its first code. Shown only here.' })
export class NewTotp {
  @Field({ description: 'In base 32, for typing in.' })
  secret!: string;

  @Field({ description: 'The `otpauth:` link, for a QR code.' })
  uri!: string;
}

@ObjectType({ description: 'What the browser needs to make or use a passkey.' })
export class PasskeyChallenge {
  @Field(() => GraphQLJSONObject, { description: "WebAuthn's options, in their JSON form." })
  options!: object;
}

@ObjectType({ description: 'Recovery codes that were just made.' })
export class NewRecoveryCodes {
  @Field(() => [String], { description: 'Each works once. Shown only here.' })
  codes!: string[];
}

@ArgsType()
export class PurposeArgs {
  @Field({ description: 'What the proof is for, such as `approval:<id>`.' })
  purpose!: string;
}

@ArgsType()
export class StepUpArgs extends PurposeArgs {
  @Field(() => MethodEnum, { description: 'Any but `provider`, which begins at `/auth/step-up/provider`.' })
  method!: StepUpMethod;

  @Field({ description: "The password, the code, or the passkey's response as JSON." })
  answer!: string;
}

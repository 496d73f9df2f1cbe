import type { Confirmation, ItemKind, Risk, RoleName } from '@toolgate/contracts';
import { decisions, levels, type Step } from '@toolgate/trials';
import { ArgsType, Field, ID, Int, ObjectType } from 'type-graphql';
import { ConfirmationEnum, enumType, ItemKindEnum, RiskEnum, RoleEnum } from '../../api/enums.ts';
import type { Abilities } from './abilities.ts';

const Level = enumType('PolicyLevel', 'The checks that a call passes.', levels);
const Decision = enumType('PolicyDecision', 'What becomes of a call. `depends` needs its arguments.', decisions);

@ArgsType()
export class PolicyQuestion {
  @Field(() => String, { description: "The agent's name." })
  agent!: string;

  @Field(() => String, { nullable: true, description: 'For whom it acts: a name under `users`, an id or an address.' })
  user?: string;

  @Field(() => [String], {
    nullable: true,
    description: 'Their groups at the identity provider. By default those on record.',
  })
  groups?: string[];

  @Field(() => RoleEnum, { nullable: true, description: 'The role that an invitation would give them.' })
  role?: RoleName;

  @Field(() => String, { nullable: true, description: 'A name under `clients`, or a client id.' })
  client?: string;

  @Field(() => [String], { nullable: true, description: 'The scopes to which a token narrows the caller.' })
  tokenScopes?: string[];

  @Field(() => String, { nullable: true, description: 'Such as `tickets__refund`.' })
  tool?: string;

  @Field(() => String, {
    nullable: true,
    description: 'A JSON object, as text so that numbers stay exact. Without it, the answer can be `depends`.',
  })
  args?: string;

  @Field(() => Date, { nullable: true, description: 'The time that rules and locks see. By default now.' })
  at?: Date;

  @Field(() => Boolean, { nullable: true, description: 'The caller has read untrusted data in the last hour.' })
  readUntrusted?: boolean;

  @Field(() => String, { nullable: true, description: 'The text of a toolgate.yaml. By default the config in force.' })
  draft?: string | null;
}

@ObjectType({ description: 'What one check makes of a call.' })
class PolicyStep {
  @Field(() => Level, { description: 'The check.' })
  level!: Step['level'];

  @Field(() => Decision, { description: 'What it alone would decide.' })
  outcome!: Step['outcome'];

  @Field(() => String, { description: 'Why, in plain sentences.' })
  text!: string;
}

@ObjectType({ description: 'A tool, prompt or resource that a caller may see.' })
export class PolicyAbility {
  @Field(() => String, { description: 'Its name, or its URI.' })
  name!: string;

  @Field(() => ItemKindEnum, { description: 'What it is.' })
  kind!: ItemKind;

  @Field(() => RiskEnum, { description: 'Its risk.' })
  risk!: Risk;

  @Field(() => Decision, { description: 'What becomes of a call.' })
  decision!: Step['outcome'];

  @Field(() => [ConfirmationEnum], { description: 'What every call needs.' })
  confirmations!: Confirmation[];

  @Field(() => [String], { description: 'What stands between the caller and a call.' })
  conditions!: string[];
}

@ObjectType({ description: 'Why a caller can or cannot make a call.' })
export class PolicyExplanation {
  @Field(() => Decision, { description: 'Without a tool: whether the agent can act for this person at all.' })
  decision!: Step['outcome'];

  @Field(() => String, {
    nullable: true,
    description: 'What a gateway would answer, such as `UNKNOWN_TOOL`, or `UNAUTHENTICATED` for HTTP 401.',
  })
  code!: string | null;

  @Field(() => [String], { description: 'The rules and budgets that decide.' })
  rules!: string[];

  @Field(() => [ConfirmationEnum], { description: 'What the call needs before it runs.' })
  confirmations!: Confirmation[];

  @Field(() => String, { description: 'The decision and its first reason.' })
  summary!: string;

  @Field(() => [PolicyStep], { description: 'Every check, also after the first that refuses.' })
  steps!: PolicyStep[];

  can!: Abilities;
}

@ArgsType()
export class PolicyTestArgs {
  @Field(() => String, { description: 'The text of a file of cases.' })
  source!: string;

  @Field(() => String, { nullable: true, description: 'The text of a toolgate.yaml. By default the config in force.' })
  draft?: string | null;
}

@ObjectType({ description: 'How one expected decision compares with the policy.' })
export class PolicyCaseResult {
  @Field(() => String, { description: "The case's name." })
  name!: string;

  @Field(() => Int, { description: 'Where it starts in the file.' })
  line!: number;

  @Field(() => Boolean, { description: 'Whether the policy decides as expected.' })
  passed!: boolean;

  @Field(() => String, { description: 'What the case expects.' })
  expected!: string;

  @Field(() => String, { description: 'What the policy decides.' })
  actual!: string;

  @Field(() => String, { description: 'Why it does.' })
  reason!: string;
}

@ArgsType()
export class PolicyReplayArgs {
  @Field(() => String, { description: 'The text of a toolgate.yaml.' })
  draft!: string;

  @Field(() => Date, { nullable: true, description: 'Only calls from this time on. By default the last 7 days.' })
  since?: Date | null;

  @Field(() => Date, { nullable: true, description: 'Only calls before this time.' })
  until?: Date | null;
}

@ObjectType({ description: 'A recorded call.' })
class ReplayExample {
  @Field(() => ID, { description: 'Finds its audit event.' })
  callId!: string;

  @Field(() => String, { description: 'When it was made, in ISO 8601.' })
  createdAt!: string;

  @Field(() => String, { description: "The agent's name." })
  agentId!: string;

  @Field(() => ID, { nullable: true, description: 'For whom it acted.' })
  userId!: string | null;
}

@ObjectType({ description: 'Recorded calls of one tool that fare alike.' })
class ReplayGroup {
  @Field(() => String, { description: "The tool's or prompt's name, or the resource's URI." })
  tool!: string;

  @Field(() => String, {
    description: 'Under the config in force: `allow`, `deny`, `hidden`, the confirmations needed, or `unknown`.',
  })
  before!: string;

  @Field(() => String, { description: 'The same under the draft.' })
  after!: string;

  @Field(() => String, { description: 'Why, for the first example.' })
  reason!: string;

  @Field(() => Int, { description: 'How many calls there are.' })
  calls!: number;

  @Field(() => [String], { description: 'Up to 10 of the agents that made them.' })
  agents!: string[];

  @Field(() => [ReplayExample], { description: 'The first 3.' })
  examples!: ReplayExample[];
}

@ObjectType({ description: 'What a draft would make of recorded calls.' })
export class PolicyReplay {
  @Field(() => Int, { description: 'The version in force, with which the draft was compared.' })
  version!: number;

  @Field(() => Date, { description: 'Where the replay began.' })
  since!: Date;

  @Field(() => Date, {
    nullable: true,
    description: 'Set if time ran out: later calls were not judged. Pass it as `since` to go on.',
  })
  stoppedAt!: Date | null;

  @Field(() => Int, { description: 'The sum of the next four.' })
  calls!: number;

  @Field(() => Int, { description: 'Certainly decided alike.' })
  unchanged!: number;

  @Field(() => Int, { description: 'Certainly decided differently.' })
  changed!: number;

  @Field(() => Int, { description: 'The answer needs what the audit log does not keep.' })
  cannotTell!: number;

  @Field(() => Int, {
    description: 'Refused for a reason outside policy, or made by someone who has since lost access.',
  })
  skipped!: number;

  @Field(() => [ReplayGroup], { description: 'The 100 largest groups of `changed`.' })
  changes!: ReplayGroup[];

  @Field(() => [ReplayGroup], { description: 'The 100 largest groups of `cannotTell`.' })
  unknowns!: ReplayGroup[];
}

import type { ConfigDocument, ItemKind } from '@toolgate/contracts';
import { GraphQLJSON, GraphQLJSONObject } from 'graphql-scalars';
import { ArgsType, Field, ID, Int, ObjectType } from 'type-graphql';
import { ConfigProblem } from '../../api/action.ts';
import { enumType, ItemKindEnum } from '../../api/enums.ts';

const changeKinds = ['added', 'changed', 'removed'] as const;
const ChangeKind = enumType('ChangeKind', 'What happened at a place in the config.', changeKinds);

@ObjectType({ description: 'One difference between two configs. It shows no values, which may be secret.' })
export class ConfigChange {
  @Field({ description: 'Such as `servers.tickets.timeout`. Rules and budgets go by name.' })
  path!: string;

  @Field(() => ChangeKind, { description: 'What happened there.' })
  kind!: (typeof changeKinds)[number];
}

@ObjectType({
  description:
    "A difference with its values. A URL's query and plain values of `env`, `headers` and a command's arguments are `<hidden>`.",
})
class ConfigDifference extends ConfigChange {
  @Field(() => GraphQLJSON, { nullable: true, description: 'Null if it was added.' })
  before?: unknown;

  @Field(() => GraphQLJSON, { nullable: true, description: 'Null if it was removed.' })
  after?: unknown;
}

@ObjectType({ description: 'How two versions of the config differ.' })
export class ConfigDiff {
  @Field(() => Int, { description: 'The version that `before` comes from.' })
  from!: number;

  @Field(() => Int, { description: 'The version that `after` comes from.' })
  to!: number;

  @Field(() => [ConfigDifference], { description: 'Each place where they differ.' })
  changes!: ConfigDifference[];
}

@ObjectType({ description: 'The first key of an agent that was just added.' })
class NewAgentKey {
  @Field({ description: "The agent's name." })
  agent!: string;

  @Field(() => ID, { description: 'For rotating or revoking it.' })
  keyId!: string;

  @Field({ description: 'The key. Shown only here.' })
  secret!: string;
}

@ObjectType({ description: 'The discovered items that one entry of the config classifies.' })
class PatternMatch {
  @Field({ description: "The server's alias." })
  server!: string;

  @Field(() => ItemKindEnum, { description: 'The kind of item.' })
  kind!: ItemKind;

  @Field({ description: "The entry's name or pattern." })
  pattern!: string;

  @Field(() => [String], { description: "The server's own names for them." })
  names!: string[];
}

@ObjectType({ description: 'A config, compared with what its servers have reported so far.' })
export class ConfigReview {
  @Field(() => [PatternMatch], { description: 'What each entry matches.' })
  matches!: PatternMatch[];

  @Field(() => [ConfigProblem], { description: 'What is valid but probably not meant.' })
  warnings!: ConfigProblem[];
}

@ObjectType({ description: 'The outcome of a change to the config.' })
export class ConfigUpdate extends ConfigReview {
  @Field(() => Int, { description: 'The version now in force. A dry run or an unchanged config makes no new one.' })
  version!: number;

  @Field(() => [ConfigChange], { description: 'What changed, or would change.' })
  changes!: ConfigChange[];

  @Field(() => [NewAgentKey], { description: 'Keys for new agents only. Empty in a dry run.' })
  agentKeys!: NewAgentKey[];

  @Field(() => [ConfigDifference], { description: 'In a dry run, `changes` with their values. Otherwise empty.' })
  differences!: ConfigDifference[];

  @Field(() => [String], {
    description:
      'For `applyConfig` with a key: the paths that were changed in another way since the last one, and that it undoes.',
  })
  overwritten!: string[];
}

@ObjectType({ description: "A tenant's desired state." })
export class Config {
  @Field(() => Int, { description: 'Pass it as `expectedVersion` to change only what you have seen.' })
  version!: number;

  @Field(() => GraphQLJSONObject, { description: 'In the shape of toolgate.yaml, as written: without defaults.' })
  document!: ConfigDocument;
}

@ArgsType()
export class ConfigArgs {
  @Field(() => Int, { nullable: true, description: 'By default the one in force.' })
  version?: number | null;

  @Field(() => [String], { nullable: true, description: 'Only these keys of the document, such as `servers`.' })
  keys?: string[] | null;

  @Field(() => String, { nullable: true, description: 'Of the agents, only the one with this name.' })
  agent?: string | null;
}

@ArgsType()
export class EditArgs {
  @Field(() => Int, { nullable: true, description: 'Fails with `VERSION_CONFLICT` unless this version is in force.' })
  expectedVersion?: number | null;

  @Field(() => Boolean, { nullable: true, description: 'Reports what would change, and changes nothing.' })
  dryRun?: boolean | null;
}

@ArgsType()
export class ApplyArgs extends EditArgs {
  @Field({ description: 'The text of toolgate.yaml. JSON is read too.' })
  source!: string;
}

@ArgsType()
export class DeleteArgs extends EditArgs {
  @Field({ description: 'Its name in toolgate.yaml.' })
  name!: string;
}

@ArgsType()
export class PutArgs extends DeleteArgs {
  @Field(() => GraphQLJSONObject, { description: 'All its settings, as in toolgate.yaml.' })
  settings!: object;
}

@ArgsType()
export class RollBackArgs extends EditArgs {
  @Field(() => Int, { description: 'The version to go back to.' })
  version!: number;
}

@ArgsType()
export class DiffArgs {
  @Field(() => Int, { description: 'A version.' })
  from!: number;

  @Field(() => Int, { nullable: true, description: 'By default the one in force.' })
  to?: number | null;
}

import { DEFAULT_GROUP, serverHealth, sharing } from '@toolgate/contracts';
import { ArgsType, Field, Float, ID, Int, ObjectType } from 'type-graphql';
import { enumType } from '../../api/enums.ts';
import { PageArgs } from '../../api/paging.ts';
import { EnrollmentToken } from './enrollment-token.entity.ts';

const ServerState = enumType(
  'ServerState',
  'A gateway does not start a `disabled` server, such as for a missing secret or a command that is not allowed. A `waiting` one lists its tools only to a person, and none has come.',
  serverHealth.shape.state.options,
);

@ObjectType({ description: 'What one gateway says of one server.' })
export class ServerHealth {
  @Field({ description: "The server's alias." })
  server!: string;

  @Field(() => ID, { description: 'The gateway that says so.' })
  gatewayId!: string;

  @Field({ description: "That gateway's name." })
  gateway!: string;

  @Field(() => ServerState, { description: 'Whether calls can reach the server.' })
  state!: string;

  @Field(() => String, { nullable: true, description: 'If not, the cause and the remedy.' })
  problem!: string | null;

  @Field(() => String, { nullable: true, description: 'The MCP version that they agreed on.' })
  protocolVersion!: string | null;

  @Field(() => String, { nullable: true, description: 'As the server states it.' })
  serverVersion!: string | null;
}

@ObjectType({ description: "The audit events on a gateway's disk. When it is full, calls are refused." })
class Spool {
  @Field(() => Float, { description: 'Events that the control plane has not stored yet.' })
  backlogEvents!: number;

  @Field(() => Float, { description: 'Bytes in use.' })
  usedBytes!: number;

  @Field(() => Float, { description: 'Bytes allowed.' })
  limitBytes!: number;

  @Field(() => Float, { nullable: true, description: 'At the present rate. Null when the backlog is not growing.' })
  secondsUntilFull!: number | null;

  @Field(() => String, { nullable: true, description: 'Why events cannot be written or shipped.' })
  problem!: string | null;
}

@ObjectType({ description: "A lock that a gateway's operator set on that machine. Only they can lift it." })
class LocalLock {
  @Field(() => String, { nullable: true, description: "The agent's name." })
  agent?: string;

  @Field(() => String, { nullable: true, description: "The person's address or id." })
  user?: string;

  @Field(() => String, { nullable: true, description: "The OAuth client's id." })
  client?: string;

  @Field(() => String, { nullable: true, description: "The server's alias." })
  server?: string;

  @Field(() => String, { nullable: true, description: 'Why.' })
  reason?: string | null;

  @Field({ description: "When it was set, by that machine's clock." })
  createdAt!: string;

  @Field(() => String, { nullable: true, description: 'When it ends by itself.' })
  until?: string | null;
}

const SharingMode = enumType(
  'SharingMode',
  'A `single` gateway counts by itself. A `shared` one counts with its group, through Redis. A `split` one takes its share of each limit, and treats every caller as having read untrusted data.',
  sharing.shape.mode.options,
);

@ObjectType({ description: 'How a gateway counts rate limits and reads of untrusted data.' })
class Sharing {
  @Field(() => SharingMode, { description: 'The mode in force.' })
  mode!: string;

  @Field(() => Int, { description: 'As the config in force declares for its group.' })
  replicas!: number;

  @Field(() => String, { nullable: true, description: 'Why Redis is not used, or lacks what callers have read.' })
  problem!: string | null;
}

@ObjectType({ description: 'Trouble that lies ahead of a gateway.' })
class GatewayWarning {
  @Field({ description: '`bundle_expiring`, `certificate_expiring`, `spool_filling` or `clock_skewed`.' })
  code!: string;

  @Field({ description: 'The cause and the remedy.' })
  message!: string;
}

@ObjectType({ description: 'An enrolled gateway, and its health as it last reported it.' })
export class Gateway {
  @Field(() => ID, { description: 'As in audit events.' })
  id!: string;

  @Field({ description: 'From its enrolment token. Gateways that share a token share the name.' })
  name!: string;

  @Field({ description: 'It serves the servers of this group.' })
  group!: string;

  @Field(() => Date, { description: 'When it joined.' })
  enrolledAt!: Date;

  @Field(() => Date, { nullable: true, description: 'When it was shut out.' })
  revokedAt!: Date | null;

  @Field(() => Date, {
    nullable: true,
    description: 'Once revoked: when its last audit event was in, or the rest was refused.',
  })
  eventsClosedAt!: Date | null;

  @Field(() => Date, { nullable: true, description: 'Set from when it is asked to replace its key until it has.' })
  keyRotationAskedAt!: Date | null;

  @Field(() => Date, { nullable: true, description: 'When it last replaced its key.' })
  keyRotatedAt!: Date | null;

  @Field(() => [GatewayWarning], { description: 'What will stop it unless someone acts.' })
  warnings!: GatewayWarning[];

  @Field(() => Date, { nullable: true, description: 'When its latest poll arrived.' })
  lastSeenAt!: Date | null;

  @Field({ description: 'Whether it is connected, so that a change reaches it at once.' })
  online!: boolean;

  @Field(() => Date, { nullable: true, description: 'Set once it has been away for five minutes, until it is back.' })
  silentSince!: Date | null;

  @Field({ description: 'Whether it enforces the latest config, keys, pins and revocations.' })
  inSync!: boolean;

  @Field(() => String, { nullable: true, description: 'Its release of Toolgate.' })
  version?: string;

  @Field(() => [String], {
    description: 'What the config uses and its release lacks. It refuses the config until it is upgraded.',
  })
  missingFeatures!: string[];

  @Field(() => Sharing, { nullable: true, description: 'How it counts with the other gateways of its group.' })
  sharing?: Sharing;

  @Field(() => Int, { nullable: true, description: 'The version of the config that it enforces.' })
  configVersion?: number;

  @Field(() => String, { nullable: true, description: 'Why the latest bundle is not in force.' })
  bundleProblem!: string | null;

  @Field(() => Spool, { nullable: true, description: 'Its audit backlog.' })
  spool?: Spool;

  @Field(() => [ServerHealth], { description: 'Its servers.' })
  servers!: ServerHealth[];

  @Field(() => [LocalLock], { description: "Its operator's own locks." })
  localLocks!: LocalLock[];

  @Field(() => [String], { description: 'Where it says that agents reach it, the likeliest first. Add `/mcp`.' })
  origins!: string[];
}

@ArgsType()
export class GatewayFilter extends PageArgs {
  @Field(() => Boolean, { nullable: true, description: 'Only the revoked ones, or only the others.' })
  revoked?: boolean | null;

  @Field({ description: 'Only those that are connected.' })
  onlyOnline: boolean = false;

  @Field({ description: 'Only those whose operator has set a lock.' })
  onlyLocked: boolean = false;
}

@ObjectType({ description: 'An enrolment token that was just made.' })
export class NewEnrollmentToken extends EnrollmentToken {
  @Field({ description: 'For `toolgate gateway --token`. Shown only here.' })
  token!: string;
}

@ArgsType()
export class EnrollmentArgs {
  @Field({ description: 'The name that the gateway gets.' })
  name!: string;

  @Field({ description: 'The group that it joins.' })
  group: string = DEFAULT_GROUP;

  @Field({ description: 'Lets any number of gateways enrol with it.' })
  reusable: boolean = false;

  @Field(() => String, { nullable: true, description: 'Such as `2h`. By default `24h`, or `30d` if it is reusable.' })
  expiresIn?: string | null;
}

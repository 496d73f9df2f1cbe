import { ArgsType, Field, ID, Int, ObjectType } from 'type-graphql';

@ObjectType({ description: 'A tool that a client would be able to call.' })
export class OfferedTool {
  @Field({ description: 'As MCP clients see it.' })
  name!: string;

  @Field({ description: '`low`, `medium`, `high` or `critical`.' })
  risk!: string;
}

@ObjectType({ description: 'An agent that would act for the person through the client.' })
export class OfferedAgent {
  @Field({ description: 'Its name in the config.' })
  name!: string;

  @Field(() => Int, { description: 'How many tools it could call now.' })
  toolCount!: number;

  @Field(() => [OfferedTool], { description: 'The first 100 of them, the riskiest first.' })
  tools!: OfferedTool[];
}

@ObjectType({ description: "An OAuth client's request to use an agent in the caller's name." })
export class AuthorizationRequest {
  @Field({ description: "The client's id. A URL shows which site vouches for it." })
  clientId!: string;

  @Field({ description: "The client's name in the config, or else what it calls itself." })
  clientName!: string;

  @Field({ description: 'Whether the config lists it under `clients`.' })
  clientIsKnown!: boolean;

  @Field({ description: 'Where the answer will be sent.' })
  redirectUri!: string;

  @Field(() => [String], { nullable: true, description: 'The scopes that it confines itself to, if any.' })
  scopes?: string[];

  @Field(() => String, { nullable: true, description: 'The agent that it asks for. Null if it leaves the choice.' })
  agent?: string;

  @Field(() => [OfferedAgent], { description: 'What the caller can agree to. Empty if no such agent acts for them.' })
  offers!: OfferedAgent[];
}

@ArgsType()
export class DecisionArgs {
  @Field(() => ID, { description: "From the consent page's address." })
  id!: string;

  @Field(() => String, {
    nullable: true,
    description: 'The offer that is accepted. Without it, the request is denied.',
  })
  agent?: string | null;
}

@ObjectType({ description: 'A decision on an authorization request.' })
export class AuthorizationDecision {
  @Field({ description: 'Where the browser goes next. It works only in the browser that made the request.' })
  continueAt!: string;
}

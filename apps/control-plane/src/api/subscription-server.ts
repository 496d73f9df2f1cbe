import { finished, Readable } from 'node:stream';
import { isDeepStrictEqual } from 'node:util';
import { ToolgateError } from '@toolgate/contracts';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import {
  type ExecutionResult,
  getOperationAST,
  GraphQLError,
  type GraphQLSchema,
  OperationTypeNode,
  parse,
  subscribe,
  validate,
} from 'graphql';
import { createHandler } from 'graphql-sse';
import { z } from 'zod';
import { Service } from '../container.ts';
import { failureOf } from '../failure.ts';
import { parseInput } from '../input.ts';
import { Runtime } from '../runtime.ts';
import { Authenticator } from './authenticator.ts';
import type { FeedContext, Principal } from './context.ts';
import { asGraphqlError, formatError } from './graphql-errors.ts';
import { limitSize, SUBSCRIPTION_LIMITS } from './limits.ts';

const RECHECK_MS = 3000;
/** Listening is not activity: it must not keep an idle session alive. */
const LISTENING = { passive: true };

const requestSchema = z.object(
  {
    query: z.string('Give a query').max(SUBSCRIPTION_LIMITS.characters, 'Use a shorter query'),
    variables: z.record(z.string(), z.unknown()).nullish(),
    operationName: z.string().nullish(),
  },
  'Send a JSON object with a query',
);

const interrupted = (why: string) => new ToolgateError('UNAVAILABLE', why, 'Subscribe again.');

/** GraphQL over server-sent events, with a connection for each subscription, so that any replica can serve it. */
@Service()
export class SubscriptionServer {
  /** How many each person has open here. */
  private readonly open = new Map<string, number>();

  constructor(
    private readonly runtime: Runtime,
    private readonly authenticator: Authenticator,
  ) {}

  register(app: FastifyInstance, schema: GraphQLSchema): void {
    app.post('/graphql/stream', {
      bodyLimit: 2 ** 20,
      onRequest: async (request, reply) =>
        request.setDecorator('principal', await this.authenticator.admit(reply, LISTENING)),
      handler: (request, reply) =>
        this.serve(schema, request, reply).catch((error: unknown) => {
          if (!(error instanceof GraphQLError)) throw error;
          return reply.status(400).send({ errors: [this.format(error)] });
        }),
    });
  }

  private async serve(schema: GraphQLSchema, request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    const body = parseInput(requestSchema, request.body, 'request');
    const { operationName, variables: variableValues } = body;
    const document = parse(body.query, { maxTokens: SUBSCRIPTION_LIMITS.tokens });
    const operation = getOperationAST(document, operationName);
    if (operation?.operation !== OperationTypeNode.SUBSCRIPTION)
      throw new ToolgateError('BAD_REQUEST', 'This route takes one subscription.', 'Send the rest to /graphql.');
    const [mistake] = validate(schema, document);
    if (mistake) throw mistake;
    limitSize(document, operation, variableValues, SUBSCRIPTION_LIMITS);

    const principal = request.getDecorator<Principal>('principal');
    this.takeSlot(principal, reply);
    const { ended, confirm } = this.supervise(principal, reply);
    const contextValue: FeedContext = { ...principal, ended };
    const results = await subscribe({ schema, document, operationName, variableValues, contextValue });
    if (!(Symbol.asyncIterator in results)) throw results.errors![0]!.originalError ?? results.errors![0]!;

    const events = this.deliver(results, confirm, ended);
    const [stream] = await createHandler({ authenticate: () => null, onSubscribe: () => events })({
      method: 'POST',
      url: request.url,
      body,
      raw: request,
      context: undefined,
      headers: new Headers({ accept: 'text/event-stream', 'content-type': 'application/json' }),
    });
    // A connection left open after its stream would hold up a shutdown.
    reply.headers({ connection: 'close', 'x-accel-buffering': 'no' }).type('text/event-stream; charset=utf-8');
    return reply.send(Readable.from(stream!));
  }

  private takeSlot({ tenant }: Principal, reply: FastifyReply): void {
    const person = tenant?.actor ?? 'operator';
    const count = () => this.open.get(person) ?? 0;
    if (count() >= SUBSCRIPTION_LIMITS.perPerson) {
      const message = `You already have ${count()} subscriptions open.`;
      throw new ToolgateError('TOO_MANY_SUBSCRIPTIONS', message, 'Close one of them first.');
    }
    this.open.set(person, count() + 1);
    finished(reply.raw, () => (count() > 1 ? this.open.set(person, count() - 1) : this.open.delete(person)));
  }

  /** `ended` fires, with the reason, once the client has gone, has lost its standing, or the server stops. */
  private supervise({ permissions }: Principal, reply: FastifyReply) {
    const ending = new AbortController();
    const confirm = async () => {
      if (!isDeepStrictEqual((await this.authenticator.identify(reply.request, LISTENING)).permissions, permissions))
        throw interrupted('Your permissions have changed.');
    };
    const timer = setInterval(() => {
      // Events would pile up for a client that does not read.
      if (reply.raw.writableNeedDrain) reply.raw.destroy();
      else confirm().catch((error: unknown) => ending.abort(error));
    }, RECHECK_MS);
    const { stopping } = this.runtime;
    const stop = () => ending.abort(interrupted('The control plane is stopping.'));
    if (stopping.aborted) stop();
    stopping.addEventListener('abort', stop);
    finished(reply.raw, () => {
      clearInterval(timer);
      stopping.removeEventListener('abort', stop);
      ending.abort(interrupted('The connection has closed.'));
    });
    return { ended: ending.signal, confirm };
  }

  /** Each event goes out only if its reader may still have it. The last says why there are no more. */
  private async *deliver(results: AsyncIterable<ExecutionResult>, confirm: () => Promise<void>, ended: AbortSignal) {
    try {
      for await (const { data, errors } of results) {
        await confirm();
        yield { data, errors: errors?.map((error) => this.format(error)) } as ExecutionResult;
      }
      ended.throwIfAborted();
    } catch (error) {
      const failure = failureOf(ended.aborted ? ended.reason : error, this.runtime.log);
      yield { errors: [asGraphqlError(failure)] } as unknown as ExecutionResult;
    }
  }

  private format(error: GraphQLError) {
    return formatError(error.toJSON(), error, this.runtime.log);
  }
}

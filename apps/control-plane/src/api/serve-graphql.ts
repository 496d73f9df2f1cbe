import { ApolloServer } from '@apollo/server';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginInlineTraceDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { fastifyApolloHandler } from '@as-integrations/fastify';
import type { FastifyInstance } from 'fastify';
import type { Container } from '../container.ts';
import { httpStatusOf } from '../failure.ts';
import { requestFailure } from '../http/request-failure.ts';
import { Limits } from '../limits.ts';
import { Runtime } from '../runtime.ts';
import { Settings } from '../settings.ts';
import { Authenticator } from './authenticator.ts';
import type { ApiContext, Principal } from './context.ts';
import { asGraphqlError, formatError } from './graphql-errors.ts';
import { idempotencyOf } from './idempotent.ts';
import { limitQueries, MAX_TOKENS } from './limits.ts';
import { createSchema } from './schema.ts';
import { SubscriptionServer } from './subscription-server.ts';

export async function serveGraphql(app: FastifyInstance, container: Container): Promise<void> {
  const { log } = container.get(Runtime);
  const limits = container.get(Limits);
  const schema = createSchema(container, limits);

  const apollo = new ApolloServer<ApiContext>({
    schema,
    logger: log,
    formatError: (formatted, error) => formatError(formatted, error, log),
    introspection: true,
    includeStacktraceInErrorResponses: false,
    persistedQueries: false,
    stopOnTerminationSignals: false,
    parseOptions: { maxTokens: MAX_TOKENS },
    maxRecursiveSelections: MAX_TOKENS,
    plugins: [
      limitQueries(limits),
      ApolloServerPluginCacheControlDisabled(),
      ApolloServerPluginInlineTraceDisabled(),
      ApolloServerPluginLandingPageDisabled(),
      ApolloServerPluginSchemaReportingDisabled(),
      ApolloServerPluginUsageReportingDisabled(),
    ],
  });
  await apollo.start();
  app.addHook('onClose', () => apollo.stop());

  app.setErrorHandler((error, request, reply) => {
    const failure = requestFailure(error, request, log);
    return reply.status(httpStatusOf(failure)).send({ errors: [asGraphqlError(failure)] });
  });

  app.decorateRequest('principal', null);
  container.get(SubscriptionServer).register(app, schema);
  app.route({
    url: '/graphql',
    method: ['GET', 'POST'],
    bodyLimit: limits.requestBytes,
    onRequest: async (request, reply) => {
      const principal = await container.get(Authenticator).admit(reply);
      request.setDecorator('principal', { ...principal, idempotency: idempotencyOf(request, principal.session?.id) });
    },
    handler: fastifyApolloHandler(apollo, {
      context: async (request) => ({
        ...request.getDecorator<Principal>('principal'),
        publicUrl: container.get(Settings).urlFor(request),
      }),
    }),
  });
}

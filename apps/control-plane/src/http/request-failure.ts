import { ToolgateError } from '@toolgate/contracts';
import type { FastifyError, FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import { failureOf } from '../failure.ts';

/** Like `failureOf`, and also for the requests that Fastify refuses before a route sees them. */
export function requestFailure(error: unknown, request: FastifyRequest, log: Logger): ToolgateError {
  const { statusCode = 500, message } = error as FastifyError;
  if (statusCode === 413) {
    const { bodyLimit } = request.routeOptions;
    const limit = bodyLimit % 2 ** 20 === 0 ? `${bodyLimit / 2 ** 20} MiB` : `${bodyLimit} bytes`;
    return new ToolgateError('TOO_LARGE', `The request is larger than ${limit}.`, 'Send less at a time.');
  }
  if (statusCode < 500) {
    return new ToolgateError('BAD_REQUEST', message, 'Send a whole JSON body, with Content-Type: application/json.');
  }
  return failureOf(error, log);
}

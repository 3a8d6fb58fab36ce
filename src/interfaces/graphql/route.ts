import { finished } from 'node:stream';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import mercurius from 'mercurius';
import { z } from 'zod';
import { codeOf, messageOf, TryLater } from '../../application/errors.js';
import { type IndexReader, InvalidQuery } from '../../application/hyperlane/index-reader.js';
import type { ReadShare } from '../../application/read-share.js';
import type { Logger } from '../../application/runtime.js';
import { printable } from '../../domain/text.js';
import { causeOf, statusOf } from '../http/errors.js';
import { checkVariables, readDocument } from './document.js';
import { LIMITS } from './limits.js';
import { ReplyMemory, ReplySize } from './reply-size.js';
import { type Context, schema } from './schema.js';

const requestBody = z.object(
  {
    query: z.string('query must be a string'),
    variables: z.record(z.string(), z.unknown(), 'variables must be an object').nullish(),
    operationName: z.string('operationName must be a string').nullish(),
  },
  'Request body must be a JSON object',
);

/** Adds `POST /v1/graphql`. As with Hasura, a query that was read and then refused is a 200 with `errors`. */
export async function serveGraphql(server: FastifyInstance, reader: IndexReader, share: ReadShare, log: Logger) {
  const held = new ReplyMemory();
  await server.register(async (scope) => {
    await scope.register(mercurius, {
      schema,
      // The routes of mercurius would parse and validate a query before its limits were checked.
      routes: false,
      cache: false,
      // Errors pass through mercurius unchanged, so that `describeError` alone decides what a caller sees.
      errorFormatter: (execution) => ({ statusCode: 200, response: { ...execution, data: execution.data ?? null } }),
    });

    scope.setErrorHandler((error, _request, reply) => {
      const status = statusOf(error);
      const code = status === 429 ? 'try-later' : 'bad-request';
      const errors =
        status === 500 ? describeError(error, log) : [graphqlError(code, causeOf(error, LIMITS.bodyBytes))];
      return reply.status(status).send({ errors });
    });

    scope.post('/v1/graphql', { bodyLimit: LIMITS.bodyBytes }, async (request, reply) => {
      const body = requestBody.safeParse(request.body);
      if (!body.success) {
        const errors = body.error.issues.map(({ message }) => graphqlError('bad-request', message));
        return reply.status(400).send({ errors });
      }
      const { query, variables, operationName } = body.data;
      const size = new ReplySize(reader, held);
      try {
        // Parsing and serializing count against the caller's share of query time, because both can take long.
        const answer = await share.run(request.ip, async (pace) => {
          checkVariables(variables);
          const document = readDocument(query);
          const context: Context = { select: (selection, fields) => pace(() => size.select(selection, fields)) };
          const { data, errors } = await scope.graphql(document, context, variables ?? {}, operationName ?? undefined);
          const json = JSON.stringify({ data, errors: errors?.flatMap((error) => describeError(error, log)) });
          // The reply is a buffer, because the socket would keep a string in memory beside its encoded copy.
          return Buffer.from(data ? size.finish(json) : json);
        });
        void reply.type('application/json; charset=utf-8');
        return answer;
      } catch (error) {
        return { errors: describeError(error, log) };
      } finally {
        releaseWhenSent(reply, size);
      }
    });
  });
}

/** A reply stays in memory until its client has read it, so a client that does not read is cut off. */
function releaseWhenSent({ raw }: FastifyReply, size: ReplySize): void {
  const deadline = setTimeout(() => {
    raw.destroy();
    // A pipelined reply that never got the socket does not report its end.
    size.release();
  }, LIMITS.sendMs).unref();
  finished(raw, () => {
    clearTimeout(deadline);
    size.release();
  });
}

const MAX_MESSAGE_LENGTH = 400;

type ErrorCode = 'bad-request' | 'validation-failed' | 'try-later' | 'unexpected';

function graphqlError(code: ErrorCode, message: string): GraphQLFormattedError {
  // graphql-js quotes a bad value before it says what is wrong with it, so a long message keeps both ends.
  const half = MAX_MESSAGE_LENGTH / 2;
  const short = message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, half)}…${message.slice(-half)}` : message;
  return { message: printable(short, Infinity), extensions: { code } };
}

/** Turns a failure into errors that a caller may see. The cause of a fault on our side goes only to the log. */
function describeError(error: unknown, log: Logger): GraphQLFormattedError[] {
  if (error instanceof GraphQLError) {
    const { path, originalError, locations, message } = error;
    if (!path || !originalError)
      return [{ ...graphqlError('validation-failed', message), ...(locations && { locations }) }];
    return describeError(originalError, log).map((described) => ({ ...described, path }));
  }
  if (error instanceof InvalidQuery) return [graphqlError('validation-failed', error.message)];
  if (error instanceof TryLater) {
    log.debug({ route: '/v1/graphql', reason: error.message }, 'Told a reader to try later');
    return [graphqlError('try-later', error.message)];
  }
  if (isValidationFailure(error)) return error.errors.flatMap((inner) => describeError(inner, log));
  log.error({ method: 'POST', route: '/v1/graphql', err: error }, `POST /v1/graphql: ${messageOf(error)}`);
  return [graphqlError('unexpected', 'Internal server error')];
}

const isValidationFailure = (error: unknown): error is { errors: unknown[] } =>
  codeOf(error) === 'MER_ERR_GQL_VALIDATION';

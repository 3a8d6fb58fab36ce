import type { FastifyInstance } from 'fastify';
import mercurius from 'mercurius';
import { z } from 'zod';
import { messageOf } from '../../application/errors.js';
import type { IndexReader } from '../../application/hyperlane/index-reader.js';
import type { Logger } from '../../application/runtime.js';
import { statusOf } from '../http/errors.js';
import { checkVariables, readDocument } from './document.js';
import { describeError, graphqlError } from './errors.js';
import { LIMITS } from './limits.js';
import { schema } from './schema.js';

const requestBody = z.object(
  {
    query: z.string('query must be a string'),
    variables: z.record(z.string(), z.unknown(), 'variables must be an object').nullish(),
    operationName: z.string('operationName must be a string').nullish(),
  },
  'Request body must be a JSON object',
);

const CAUSES: Record<number, string | undefined> = {
  413: `Request body is over ${LIMITS.bodyBytes} bytes`,
  415: 'Content-Type must be application/json',
};

/** Adds `POST /v1/graphql`. As with Hasura, a query that was read and then refused is a 200 with `errors`. */
export async function serveGraphql(server: FastifyInstance, reader: IndexReader, log: Logger): Promise<void> {
  await server.register(async (scope) => {
    await scope.register(mercurius, {
      schema,
      // Its own routes would parse and validate a query before the limits had seen it.
      routes: false,
      cache: false,
      // Errors pass as they are, to be described once, below.
      errorFormatter: (execution) => ({ statusCode: 200, response: { ...execution, data: execution.data ?? null } }),
    });

    scope.setErrorHandler((error, _request, reply) => {
      const status = statusOf(error);
      const code = status === 429 ? 'try-later' : 'bad-request';
      const errors =
        status === 500 ? describeError(error, log) : [graphqlError(code, CAUSES[status] ?? messageOf(error))];
      return reply.status(status).send({ errors });
    });

    scope.post('/v1/graphql', { bodyLimit: LIMITS.bodyBytes }, async (request, reply) => {
      const body = requestBody.safeParse(request.body);
      if (!body.success)
        return reply
          .status(400)
          .send({ errors: body.error.issues.map(({ message }) => graphqlError('bad-request', message)) });
      const { query, variables, operationName } = body.data;
      try {
        checkVariables(variables);
        const document = readDocument(query);
        const { data, errors } = await scope.graphql(document, { reader }, variables ?? {}, operationName ?? undefined);
        return { data, errors: errors?.flatMap((error) => describeError(error, log)) };
      } catch (error) {
        return { errors: describeError(error, log) };
      }
    });
  });
}

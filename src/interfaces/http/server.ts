import rateLimit from '@fastify/rate-limit';
import { BadRequestException, HttpException, StandardSchemaValidationPipe } from '@nestjs/common';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { SwaggerModule } from '@nestjs/swagger';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Logger } from '../../application/runtime.js';
import { decodeText } from '../../domain/text.js';
import { CONNECTION_LIMITS, refuseConnection } from './connections.js';
import { CONSOLE_ROUTES } from './console.controller.js';
import { ErrorFilter, MAX_BODY_BYTES } from './errors.js';
import { openApiDocument } from './openapi.js';
import { guardOperations, operatorCheck, PROBES } from './operations.js';

export interface ApiOptions {
  /** For each IP address; 0 for no limit. */
  requestsPerSecond: number;
  trustProxy: boolean | string[];
  adminToken: string | null;
  opsPort: number | null;
}

/** Never limited or traced: a throttled probe would restart a healthy pod, and the console is dozens of files. */
export const ROUTINE = [...PROBES, '/metrics', ...CONSOLE_ROUTES];

export function createAdapter({ trustProxy }: ApiOptions, log: Logger): FastifyAdapter {
  const errors = new ErrorFilter(log);
  const adapter = new FastifyAdapter({
    trustProxy,
    bodyLimit: MAX_BODY_BYTES,
    http: CONNECTION_LIMITS,
    // Fastify would otherwise turn it off again.
    requestTimeout: CONNECTION_LIMITS.requestTimeout,
    clientErrorHandler: refuseConnection,
    // Requests still arrive for a moment after SIGTERM, and the database stays open for them.
    return503OnClosing: false,
    // So that a hash of any length is "Job not found". Node itself bounds the URL.
    routerOptions: { maxParamLength: CONNECTION_LIMITS.maxHeaderSize },
    // These come before the CORS hook, and a browser would hide the cause.
    frameworkErrors: (error: Error, _request: FastifyRequest, reply: FastifyReply) =>
      errors.send(error, reply.header('access-control-allow-origin', '*')),
  });
  const server = adapter.getInstance<FastifyInstance>();
  const parseJson = server.getDefaultJsonParser('error', 'error');
  server.removeAllContentTypeParsers();
  // Many clients name JSON on every POST, even on an action that has no body.
  server.addContentTypeParser('application/json', { parseAs: 'buffer' }, (request, body: Buffer, done) =>
    body.length === 0 ? done(null) : void parseJson(request, decodeText(body), done),
  );
  return adapter;
}

export async function configureHttp(app: NestFastifyApplication, options: ApiOptions, log: Logger): Promise<void> {
  app.enableCors({ origin: '*', exposedHeaders: ['Retry-After'], strictPreflight: false });
  if (options.requestsPerSecond > 0) {
    const isOperator = operatorCheck(options.adminToken);
    await app.register(rateLimit, {
      max: options.requestsPerSecond,
      timeWindow: 1000,
      allowList: (request) =>
        ROUTINE.includes(request.routeOptions.url ?? '') ||
        // With OPS_PORT the token counts only there, so that the public port cannot tell a right guess from a wrong one.
        (isOperator(request) && (options.opsPort ?? request.socket.localPort) === request.socket.localPort),
      errorResponseBuilder: () => new HttpException('Too many requests', 429),
    });
  }
  guardOperations(app.getHttpAdapter().getInstance(), options);
  app.useGlobalFilters(new ErrorFilter(log));
  app.useGlobalPipes(
    new StandardSchemaValidationPipe({ exceptionFactory: ([first]) => new BadRequestException(first?.message) }),
  );
  SwaggerModule.setup('docs', app, () => openApiDocument(app), {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'xrelay API',
  });
}

import rateLimit from '@fastify/rate-limit';
import { BadRequestException, HttpException, StandardSchemaValidationPipe } from '@nestjs/common';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { SwaggerModule } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Logger } from '../../application/runtime.js';
import { ErrorFilter, MAX_BODY_BYTES } from './errors.js';
import { openApiDocument } from './openapi.js';

export interface ApiOptions {
  /** For each IP address; 0 for no limit. */
  requestsPerSecond: number;
  trustProxy: boolean | string[];
}

/** A throttled probe would restart a healthy pod. */
const UNLIMITED = ['/health/live', '/health/ready'];

export function createAdapter({ trustProxy }: ApiOptions, log: Logger): FastifyAdapter {
  const errors = new ErrorFilter(log);
  const adapter = new FastifyAdapter({
    trustProxy,
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: 30_000,
    // Requests still arrive for a moment after SIGTERM, and the database stays open for them.
    return503OnClosing: false,
    // So that a hash of any length is "Job not found". Node itself bounds the URL.
    routerOptions: { maxParamLength: 16_384 },
    frameworkErrors: (error: Error, _request: FastifyRequest, reply: FastifyReply) => errors.send(error, reply),
  });
  adapter.getInstance().removeContentTypeParser('text/plain');
  return adapter;
}

export async function configureHttp(app: NestFastifyApplication, options: ApiOptions, log: Logger): Promise<void> {
  app.enableCors({ origin: '*', exposedHeaders: ['Retry-After'] });
  if (options.requestsPerSecond > 0) {
    await app.register(rateLimit, {
      max: options.requestsPerSecond,
      timeWindow: 1000,
      allowList: (request) => UNLIMITED.includes(request.routeOptions.url ?? ''),
      errorResponseBuilder: () => new HttpException('Too many requests', 429),
    });
  }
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

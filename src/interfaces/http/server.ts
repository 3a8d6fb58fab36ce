import { once } from 'node:events';
import { createServer, type Server, type ServerOptions, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import rateLimit, { type FastifyRateLimitStore, normalizeIP } from '@fastify/rate-limit';
import { HttpException, StandardSchemaValidationPipe } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { type SwaggerCustomOptions, SwaggerModule } from '@nestjs/swagger';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Logger } from '../../application/runtime.js';
import { AccessGuard, type AccessOptions, callerOf, isOnPortOf, MONITORING, routeOf } from './access.js';
import { bearerOf } from './callers.js';
import { CONSOLE_ROUTES } from './console.controller.js';
import { ErrorFilter, InvalidRequest, MAX_BODY_BYTES } from './errors.js';
import { narrowed, openApiDocument } from './openapi.js';

const MAX_HEADER_BYTES = 16 * 1024;
const REQUEST_TIMEOUT_MS = 30_000;
const WINDOW_MS = 1000;

/** Node allows a whole request the longer of `requestTimeout` and `headersTimeout`, so both are set. */
const CONNECTION_LIMITS = {
  maxHeaderSize: MAX_HEADER_BYTES,
  requestTimeout: REQUEST_TIMEOUT_MS,
  headersTimeout: REQUEST_TIMEOUT_MS,
  // An idle connection stays open longer than a load balancer keeps it, so that the balancer closes it first.
  keepAliveTimeout: 72_000,
  connectionsCheckingInterval: 1000,
} satisfies ServerOptions;

const REFUSALS: Record<string, [status: number, cause: string] | undefined> = {
  HPE_HEADER_OVERFLOW: [431, `URL and headers are over ${MAX_HEADER_BYTES} bytes`],
  ERR_HTTP_REQUEST_TIMEOUT: [408, `Request did not arrive within ${REQUEST_TIMEOUT_MS} ms`],
};

/** Sends the API's usual error body when Node refuses a connection before there is a request to route. */
function refuseConnection({ code = '' }: NodeJS.ErrnoException, socket: Duplex): void {
  const [status, error] = REFUSALS[code] ?? [400, 'Request is not valid HTTP'];
  const body = JSON.stringify({ error });
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}`,
    'connection: close',
    'access-control-allow-origin: *',
    'content-type: application/json',
    `content-length: ${body.length}`,
  ];
  if (socket.writable) socket.write([...head, '', body].join('\r\n'));
  socket.destroy();
}

export interface ApiOptions extends AccessOptions {
  /** Each IP address may make this many requests a second, and 0 turns the limit off. */
  requestsPerSecond: number;
  trustProxy: boolean | string[];
}

/** These routes are not limited or traced: a throttled probe would restart a pod, and the console is many files. */
export const ROUTINE = [...MONITORING, ...CONSOLE_ROUTES];

export function createAdapter({ trustProxy }: ApiOptions, log: Logger): FastifyAdapter {
  const errors = new ErrorFilter(log);
  const adapter = new FastifyAdapter({
    trustProxy,
    bodyLimit: MAX_BODY_BYTES,
    http: CONNECTION_LIMITS,
    // Fastify turns Node's request timeout off unless it is given one too.
    requestTimeout: CONNECTION_LIMITS.requestTimeout,
    clientErrorHandler: refuseConnection,
    // Requests still arrive for a moment after SIGTERM, and the database stays open for them.
    return503OnClosing: false,
    // A hash of any length must reach its route and get "Job not found". Node itself bounds the URL.
    routerOptions: { maxParamLength: CONNECTION_LIMITS.maxHeaderSize },
    // Fastify's routing errors come before the CORS hook, and without this header a browser would hide their cause.
    frameworkErrors: (error: Error, _request: FastifyRequest, reply: FastifyReply) =>
      errors.send(error, reply.header('access-control-allow-origin', '*')),
  });
  const server = adapter.getInstance<FastifyInstance>();
  const parseJson = server.getDefaultJsonParser('error', 'error');
  server.removeAllContentTypeParsers();
  // An empty JSON body is accepted, because many clients send that content type on every POST.
  server.addContentTypeParser('application/json', { parseAs: 'buffer' }, (request, body: Buffer, done) =>
    body.length === 0 ? done(null) : void parseJson(request, legacyHookDecode(body), done),
  );
  return adapter;
}

export async function configureHttp(app: NestFastifyApplication, options: ApiOptions, log: Logger): Promise<void> {
  app.enableCors({ origin: '*', exposedHeaders: ['Retry-After'], strictPreflight: false });
  const access = new AccessGuard(options, app.get(Reflector), log);
  const clientOf = (request: FastifyRequest) => {
    const caller = callerOf(request);
    return caller.kind === 'client' ? caller.client : null;
  };
  const limitOf = (request: FastifyRequest) => (clientOf(request) ?? options).requestsPerSecond;
  if ([options, ...options.clients].some(({ requestsPerSecond }) => requestsPerSecond > 0)) {
    await app.register(rateLimit, {
      max: limitOf,
      keyGenerator: (request) => clientOf(request)?.name.concat(' (client)') ?? normalizeIP(request.ip),
      timeWindow: WINDOW_MS,
      store: RequestCounts,
      allowList: (request) =>
        limitOf(request) === 0 || ROUTINE.includes(routeOf(request)) || callerOf(request).kind === 'operator',
      errorResponseBuilder: () => new HttpException('Too many requests', 429),
    });
  }
  const server: FastifyInstance = app.getHttpAdapter().getInstance();
  server.addHook('onRequest', (request, reply, done) => {
    const token = bearerOf(request);
    if (token === undefined) done();
    else access.identify(request, token, reply).then(() => done(), done);
  });
  server.addHook('preParsing', (request, reply, payload, done) => {
    access.checkBeforeBody(request, reply);
    done(null, payload);
  });
  app.useGlobalGuards(access);
  app.useGlobalFilters(new ErrorFilter(log));
  app.useGlobalPipes(new StandardSchemaValidationPipe({ exceptionFactory: ([first]) => new InvalidRequest(first) }));
  const docs: SwaggerCustomOptions = {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'xrelay API',
    patchDocumentOnRequest: (request, _reply, document) =>
      narrowed(document, (path) => isOnPortOf(request as FastifyRequest, path, options.opsPort)),
  };
  SwaggerModule.setup('docs', app, () => openApiDocument(app), docs);
}

/** Opens OPS_PORT. It shares the API's router, and `AccessGuard` decides which routes answer on which port. */
export async function listenForOperations(server: FastifyInstance, host: string, port: number): Promise<Server> {
  const listener = createServer(CONNECTION_LIMITS, (request, response) => server.routing(request, response));
  listener.on('clientError', refuseConnection);
  await once(listener.listen(port, host), 'listening');
  return listener;
}

/**
 * Counts each address's or client's requests for the rate limit. The plugin's own store reads the machine's clock, and after a step
 * back of that clock it would refuse a caller until the clock had caught up.
 */
class RequestCounts implements FastifyRateLimitStore {
  /** A map keeps its order of insertion, so the rate-limit windows that end first come first. */
  private readonly windows = new Map<string, { requests: number; endsAt: number }>();

  incr(address: string, reply: (error: null, count: { current: number; ttl: number }) => void): void {
    const now = performance.now();
    for (const [key, { endsAt }] of this.windows) {
      if (endsAt > now) break;
      this.windows.delete(key);
    }
    const window = this.windows.get(address) ?? { requests: 0, endsAt: now + WINDOW_MS };
    this.windows.set(address, window);
    reply(null, { current: ++window.requests, ttl: Math.min(WINDOW_MS, Math.ceil(window.endsAt - now)) });
  }

  child(): RequestCounts {
    return new RequestCounts();
  }
}

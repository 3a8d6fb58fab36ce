import { createHash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { applyDecorators, Controller, NotFoundException, UnauthorizedException } from '@nestjs/common';
import { ApiBearerAuth, ApiTags } from '@nestjs/swagger';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { CONNECTION_LIMITS, refuseConnection } from './connections.js';
import { ApiError } from './errors.js';

export const PROBES = ['/health/live', '/health/ready'];
const OPERATIONS = /^\/(admin|console|metrics)(\/|$)/;
/** Public, but the console reads them too, and it may call only its own origin. */
const ON_BOTH_PORTS = /^\/(chains|reorgs|v1\/graphql|hyperlane|interop)(\/|$)/;

/** Routes under `/admin`. The token is checked by `guardOperations`, before the body is even read. */
export const AdminController = (path = '') =>
  applyDecorators(
    Controller(`admin/${path}`),
    ApiTags('admin'),
    ApiBearerAuth(),
    ApiError(400, 'A parameter is invalid or unknown; the error names it'),
    ApiError(401, 'A missing or wrong token'),
  );

// Hashed, because timingSafeEqual needs equal lengths and the token's must not show either.
const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Makes a test for a request that bears the token. */
export function operatorCheck(adminToken: string | null): (request: FastifyRequest) => boolean {
  const expected = adminToken === null ? null : digest(adminToken);
  return ({ headers }) => {
    if (!expected || headers.authorization === undefined) return false;
    return timingSafeEqual(digest(/^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? ''), expected);
  };
}

/** By the route that matched, never by the URL, which has many spellings. */
export function guardOperations(
  server: FastifyInstance,
  { adminToken, opsPort }: { adminToken: string | null; opsPort: number | null },
): void {
  const isOperator = operatorCheck(adminToken);
  server.addHook('preParsing', (request, reply, payload, done) => {
    const route = request.routeOptions.url ?? '';
    const onOpsPort = request.socket.localPort === opsPort;
    const onBoth = PROBES.includes(route) || ON_BOTH_PORTS.test(route);
    if (opsPort !== null && !onBoth && OPERATIONS.test(route) !== onOpsPort) {
      return done(new NotFoundException(`Cannot ${request.method} ${request.url}`));
    }
    if (route.startsWith('/admin')) {
      if (!isOperator(request)) {
        void reply.header('www-authenticate', 'Bearer');
        return done(new UnauthorizedException('Missing or wrong admin token'));
      }
      void reply.header('cache-control', 'no-store');
    }
    done(null, payload);
  });
}

/** A second listener for the same routes, between which `guardOperations` divides them. */
export async function listenForOperations(server: FastifyInstance, host: string, port: number): Promise<Server> {
  const listener = createServer(CONNECTION_LIMITS, (request, response) => server.routing(request, response));
  listener.on('clientError', refuseConnection);
  await once(listener.listen(port, host), 'listening');
  return listener;
}

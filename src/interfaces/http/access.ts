import {
  applyDecorators,
  type CanActivate,
  Controller,
  createParamDecorator,
  type ExecutionContext,
  HttpException,
  NotFoundException,
  SetMetadata,
  UnauthorizedException,
} from '@nestjs/common';
import type { Reflector } from '@nestjs/core';
import { ApiBearerAuth, ApiSecurity, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Logger } from '../../application/runtime.js';
import { type ApiClient, type Caller, Callers } from './callers.js';
import { ApiError } from './errors.js';

export const PROBES = ['/health/live', '/health/ready'];
/** Machines call these routes on a schedule, so they meet no rate limit and no check of a token. */
export const MONITORING = [...PROBES, '/metrics'];
const ON_OPS_PORT = /^\/(admin|console|metrics)(\/|$)/;
/** These public routes are served on OPS_PORT too, because the console reads them and may call only its own origin. */
const ON_BOTH_PORTS = /^\/(routes$|chains|reorgs|v1\/graphql|hyperlane|interop)(\/|$)/;
/** Each port has a Swagger page and a document, which describe that port's own routes. */
const DOCUMENTATION = /^\/(docs|openapi\.json)(\/|$)/;

/** Whether a route, or a path of the OpenAPI document, is served on the port at which the request arrived. */
export function isOnPortOf(request: FastifyRequest, route: string, opsPort: number | null): boolean {
  if (opsPort === null || PROBES.includes(route) || ON_BOTH_PORTS.test(route) || DOCUMENTATION.test(route)) return true;
  return ON_OPS_PORT.test(route) === (request.socket.localPort === opsPort);
}

const NEEDS_ADMIN_TOKEN = Symbol('NeedsAdminToken');

/** Puts a controller under `/admin`, has `AccessGuard` demand the admin token for it, and says so in OpenAPI. */
export const AdminController = (path = '') =>
  applyDecorators(
    Controller(`admin/${path}`),
    SetMetadata(NEEDS_ADMIN_TOKEN, true),
    ApiTags('admin'),
    ApiBearerAuth(),
    ApiError(400, 'A parameter is invalid or unknown; the error names it'),
    ApiError(401, 'A missing or wrong token'),
  );

const KEY_USE = Symbol('KeyUse');
export const CLIENT_KEY = 'clientKey';

/**
 * Says that a route takes a client's key, to `AccessGuard` and in OpenAPI. A key is `required` always, or `optional`
 * unless REQUIRE_API_KEY is set.
 */
export const TakesKey = (use: 'required' | 'optional') =>
  applyDecorators(
    SetMetadata(KEY_USE, use),
    ApiBearerAuth(CLIENT_KEY),
    ...(use === 'optional' ? [ApiSecurity({})] : []),
    ApiError(401, 'A wrong key, or none where one is needed'),
  );

const CALLERS = new WeakMap<FastifyRequest, Caller>();
export const callerOf = (request: FastifyRequest): Caller => CALLERS.get(request) ?? { kind: 'anonymous' };

/** Gives a handler the name of the client whose key the request has, or undefined. */
export const ClientName = createParamDecorator((_data: unknown, context: ExecutionContext) => {
  const caller = callerOf(context.switchToHttp().getRequest());
  return caller.kind === 'client' ? caller.client.name : undefined;
});

export interface AccessOptions {
  adminToken: string | null;
  opsPort: number | null;
  clients: ApiClient[];
  /** Whether a post needs a client's key or the admin token. */
  requiresKey: boolean;
}

/** Access depends on the route that matched and never on the URL, which has many spellings. */
export const routeOf = (request: FastifyRequest): string => request.routeOptions.url ?? '';
const isUnderAdmin = (request: FastifyRequest): boolean => routeOf(request).startsWith('/admin');

/** Decides who may call each route, and on which port. It is the application's one global guard. */
export class AccessGuard implements CanActivate {
  private readonly callers: Callers;

  constructor(
    private readonly options: AccessOptions,
    private readonly reflector: Reflector,
    private readonly log: Logger,
  ) {
    this.callers = new Callers(options.adminToken, options.clients);
  }

  /** Finds out who is calling. It runs first, because the rate limit depends on the answer and would give it away. */
  async identify(request: FastifyRequest, token: string, reply: FastifyReply): Promise<void> {
    // Where no key exists, a token on a public route may be meant for a gateway in front of us, and is never refused.
    const isJudged = isUnderAdmin(request) || this.judgesTokenOf(request);
    const caller = await this.callers.identify(token, request.ip, isJudged);
    if (caller !== 'slowed') CALLERS.set(request, caller);
    else if (isJudged)
      throw new HttpException(this.refusal(request, reply.header('retry-after', 1), 'Too many wrong tokens'), 429);
  }

  canActivate(context: ExecutionContext): boolean {
    const http = context.switchToHttp();
    const request = http.getRequest<FastifyRequest>();
    const declared = this.reflector.get<true | undefined>(NEEDS_ADMIN_TOKEN, context.getClass());
    // A controller under `/admin` that lacks the decorator must not be open to everyone.
    if (declared ?? isUnderAdmin(request)) this.requireToken(request, http.getResponse<FastifyReply>());
    const use = this.reflector.get<'required' | 'optional' | undefined>(KEY_USE, context.getHandler());
    if (use) this.requireKey(request, http.getResponse<FastifyReply>(), use);
    return true;
  }

  /**
   * Makes the checks that cannot wait for `canActivate`, which Nest calls only for its own routes and only after
   * the body is parsed. A route on the wrong port is not found, and an admin route reads no body without the token.
   */
  checkBeforeBody(request: FastifyRequest, reply: FastifyReply): void {
    if (!isOnPortOf(request, routeOf(request), this.options.opsPort)) {
      this.log.debug({ route: routeOf(request), reason: 'wrong_port' }, 'Refused a request');
      throw new NotFoundException(`Cannot ${request.method} ${request.url}`);
    }
    if (isUnderAdmin(request) && !['GET', 'HEAD'].includes(request.method)) this.requireToken(request, reply);
    if (callerOf(request).kind === 'stranger' && !isUnderAdmin(request) && this.judgesTokenOf(request)) {
      throw new UnauthorizedException(this.refusal(request, reply, 'Wrong API key'));
    }
  }

  /** With OPS_PORT set, the admin token opens nothing on the public port. */
  private isOperator(request: FastifyRequest): boolean {
    const { opsPort } = this.options;
    return callerOf(request).kind === 'operator' && (opsPort === null || request.socket.localPort === opsPort);
  }

  /** Probes and scrapers may send a token of their own, and the console's files are public. */
  private judgesTokenOf(request: FastifyRequest): boolean {
    return this.options.clients.length > 0 && !PROBES.includes(routeOf(request)) && !ON_OPS_PORT.test(routeOf(request));
  }

  private requireToken(request: FastifyRequest, reply: FastifyReply): void {
    if (!this.isOperator(request))
      throw new UnauthorizedException(this.refusal(request, reply, 'Missing or wrong admin token'));
    void reply.header('cache-control', 'no-store');
  }

  private requireKey(request: FastifyRequest, reply: FastifyReply, use: 'required' | 'optional'): void {
    const mayLackKey = use === 'optional' && (!this.options.requiresKey || this.isOperator(request));
    if (callerOf(request).kind === 'client') void reply.header('cache-control', 'no-store');
    else if (!mayLackKey)
      throw new UnauthorizedException(
        this.refusal(request, reply, "Missing API key: send a client's key as Authorization: Bearer"),
      );
  }

  private refusal(request: FastifyRequest, reply: FastifyReply, message: string): string {
    this.log.debug({ route: routeOf(request), reason: message }, 'Refused a request');
    void reply.header('www-authenticate', 'Bearer');
    return message;
  }
}

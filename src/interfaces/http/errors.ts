import { type ArgumentsHost, BadRequestException, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import { ApiResponse } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Conflict, messageOf, NotFound, TryLater } from '../../application/errors.js';
import type { Logger } from '../../application/runtime.js';
import { printable } from '../../domain/text.js';

export const MAX_BODY_BYTES = 16 * 1024;

const errorBody = z
  .object({
    error: z.string().describe('The cause'),
    detail: z.string().optional().describe('What to change in the request, where that is plain. It is for people'),
  })
  .meta({ id: 'ErrorBody' });

export const ApiError = (status: number, description: string) =>
  ApiResponse({ status, description, standardSchema: errorBody });

/** This error means that a schema refused the request. The schema's issue may hold a `detail` for the caller. */
export class InvalidRequest extends BadRequestException {
  readonly detail: string | undefined;

  constructor(issue?: { message: string; params?: { detail?: string | null } }) {
    super(issue?.message);
    this.detail = issue?.params?.detail ?? undefined;
  }
}

/** Words a refusal for its caller. Fastify's own messages for 413 and 415 would not say what is expected. */
export function causeOf(error: unknown, maxBodyBytes: number): string {
  const status = statusOf(error);
  if (status === 413) return `Request body is over ${maxBodyBytes} bytes`;
  return status === 415 ? 'Content-Type must be application/json' : messageOf(error);
}

/** Gives every error the body `{ "error": "<cause>" }`. The cause of a fault on our side goes only to the log. */
@Catch()
export class ErrorFilter implements ExceptionFilter {
  constructor(private readonly log: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    this.send(error, host.switchToHttp().getResponse<FastifyReply>());
  }

  send(error: unknown, reply: FastifyReply): void {
    const status = statusOf(error);
    if (status === 500) {
      const [method, route] = [reply.request.method, reply.request.routeOptions.url ?? ''];
      this.log.error({ method, route, err: error }, `${method} ${route}: ${messageOf(error)}`);
    }
    const cause = status === 500 ? 'Internal server error' : printable(causeOf(error, MAX_BODY_BYTES));
    if (error instanceof TryLater) void reply.header('retry-after', error.afterSeconds);
    const detail = error instanceof InvalidRequest ? error.detail : undefined;
    void reply.status(status).send({ error: cause, detail });
  }
}

export function statusOf(error: unknown): number {
  if (error instanceof NotFound) return 404;
  if (error instanceof Conflict) return 409;
  if (error instanceof TryLater) return 503;
  if (error instanceof HttpException) return error.getStatus();
  const status = error instanceof Error && 'statusCode' in error ? Number(error.statusCode) : 500;
  return status >= 400 && status < 500 ? status : 500;
}

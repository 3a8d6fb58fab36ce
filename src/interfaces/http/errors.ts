import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import { ApiResponse } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Conflict, messageOf, NotFound, TryLater } from '../../application/errors.js';
import type { Logger } from '../../application/runtime.js';
import { printable } from '../../domain/text.js';

export const MAX_BODY_BYTES = 16 * 1024;

const errorBody = z.object({ error: z.string().describe('The cause') }).meta({ id: 'ErrorBody' });

export const ApiError = (status: number, description: string) =>
  ApiResponse({ status, description, standardSchema: errorBody });

/** By status, for the refusals that Fastify words itself. */
const CAUSES: Record<number, string | undefined> = {
  413: `Request body is over ${MAX_BODY_BYTES} bytes`,
  415: 'Content-Type must be application/json',
};

/** Gives every error the body `{ "error": "<cause>" }`. The cause of a fault on our side goes only to the log. */
@Catch()
export class ErrorFilter implements ExceptionFilter {
  constructor(private readonly log: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    this.send(error, host.switchToHttp().getResponse<FastifyReply>());
  }

  send(error: unknown, reply: FastifyReply): void {
    const status = statusOf(error);
    if (status === 500)
      this.log.error(`${reply.request.method} ${reply.request.routeOptions.url ?? ''}: ${messageOf(error)}`);
    const cause = status === 500 ? 'Internal server error' : (CAUSES[status] ?? printable(messageOf(error)));
    if (error instanceof TryLater) void reply.header('retry-after', error.afterSeconds);
    void reply.status(status).send({ error: cause });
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

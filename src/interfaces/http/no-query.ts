import { BadRequestException, UseGuards, type ExecutionContext } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { strictQuery } from './schemas.js';

const noQuery = strictQuery({});

/** For routes with no query to validate, on which `?dryRun=true` would otherwise pass unseen. */
export const TakesNoQuery = () =>
  UseGuards({
    canActivate(context: ExecutionContext) {
      const { error } = noQuery.safeParse(context.switchToHttp().getRequest<FastifyRequest>().query);
      if (error) throw new BadRequestException(error.issues[0]?.message);
      return true;
    },
  });

import { BadRequestException, type ExecutionContext, UseGuards } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { toHex } from '../../domain/hex.js';

/** Only plain digits become a number: `z.coerce` would also take "", "0x6" and "6.0". */
export const integerParameter = (integer: z.ZodType<number>) =>
  z.preprocess((text) => (typeof text === 'string' && /^\d+$/.test(text) ? Number(text) : text), integer);

/** Unknown query parameters are refused. Otherwise a pause with a misspelt `chainId` would pause every chain. */
export const strictQuery = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `Unknown query parameter ${JSON.stringify(issue.keys[0]?.slice(0, 40))}: expected ${Object.keys(shape).join(', ') || 'none'}`
        : undefined,
  });

/** Makes a named enum whose OpenAPI description lists each code's meaning. */
export function documentedCodes<Code extends string>(id: string, meanings: Record<Code, string>) {
  const description = Object.entries<string>(meanings)
    .map(([code, meaning]) => `- \`${code}\`: ${meaning}`)
    .join('\n');
  return z.enum(Object.keys(meanings) as [Code, ...Code[]]).meta({ id, description });
}

export const time = z.string().meta({ format: 'date-time' });
/** An integer that can pass 2^53 is sent as a decimal string, because a JSON number would lose digits. */
export const units = z.string().regex(/^\d+$/);

const INVALID_LIMIT = 'Invalid limit: expected 1 to 200';
const INVALID_CURSOR = 'Invalid cursor: expected the nextCursor of a page';

export const paging = {
  cursor: z
    .string(INVALID_CURSOR)
    .regex(/^\d{1,18}$/, INVALID_CURSOR)
    .optional(),
  limit: integerParameter(z.int(INVALID_LIMIT).min(1, INVALID_LIMIT).max(200, INVALID_LIMIT)).prefault(50),
};

export const pageOf = (id: string, item: z.ZodType) =>
  z.object({ items: z.array(item), nextCursor: z.string().nullable() }).meta({ id });

const INVALID_CHAIN = 'Invalid chainId: expected a whole number';
export const chainIdParameter = integerParameter(z.int(INVALID_CHAIN).min(0, INVALID_CHAIN));

export function hexParameter(name: string, bytes: number) {
  const invalid = `Invalid ${name}: expected 0x and ${bytes * 2} hex digits`;
  return z
    .string(invalid)
    .regex(new RegExp(`^0x[0-9a-fA-F]{${bytes * 2}}$`), invalid)
    .transform(toHex);
}

const noQuery = strictQuery({});

/** Refuses any query on a route that takes none. Otherwise an action with `?dryRun=true` would really run. */
export const TakesNoQuery = () =>
  UseGuards({
    canActivate(context: ExecutionContext) {
      const { error } = noQuery.safeParse(context.switchToHttp().getRequest<FastifyRequest>().query);
      if (error) throw new BadRequestException(error.issues[0]?.message);
      return true;
    },
  });

const INVALID_ID = "Invalid id: expected a failed delivery's id";
export const failureId = z.string(INVALID_ID).regex(/^\d{1,18}$/, INVALID_ID);

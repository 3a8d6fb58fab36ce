import { z } from 'zod';
import { toHex } from '../../domain/hex.js';

/** Only plain digits become a number: `z.coerce` would also take "", "0x6" and "6.0". */
export const integerParameter = (integer: z.ZodType<number>) =>
  z.preprocess((text) => (typeof text === 'string' && /^\d+$/.test(text) ? Number(text) : text), integer);

/** Refuses what it does not know: a misspelt `chainId` would otherwise pause every chain, and a filter match everything. */
export const strictQuery = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `Unknown query parameter ${JSON.stringify(issue.keys[0]?.slice(0, 40))}: expected ${Object.keys(shape).join(', ') || 'none'}`
        : undefined,
  });

/** A named enum whose description lists each code's meaning. */
export function documentedCodes<Code extends string>(id: string, meanings: Record<Code, string>) {
  const description = Object.entries<string>(meanings)
    .map(([code, meaning]) => `- \`${code}\`: ${meaning}`)
    .join('\n');
  return z.enum(Object.keys(meanings) as [Code, ...Code[]]).meta({ id, description });
}

export const time = z.string().meta({ format: 'date-time' });
/** An integer that can pass 2^53. */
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

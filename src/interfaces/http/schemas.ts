import { z } from 'zod';

/** Only plain digits become a number: `z.coerce` would also take "", "0x6" and "6.0". */
export const integerParameter = (integer: z.ZodType<number>) =>
  z.preprocess((text) => (typeof text === 'string' && /^\d+$/.test(text) ? Number(text) : text), integer);

/** A named enum whose description lists each code's meaning. */
export function documentedCodes<Code extends string>(id: string, meanings: Record<Code, string>) {
  const description = Object.entries<string>(meanings)
    .map(([code, meaning]) => `- \`${code}\`: ${meaning}`)
    .join('\n');
  return z.enum(Object.keys(meanings) as [Code, ...Code[]]).meta({ id, description });
}

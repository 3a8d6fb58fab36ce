import type { EntitySchemaColumnOptions } from 'typeorm';
import { toBigInt, toDate, toMs } from './sql.js';

type Column = (name: string) => EntitySchemaColumnOptions;

/** Column mappings onto the domain's plain values. The migrations, not these, define the tables. */
export const text: Column = (name) => ({ name, type: 'text' });
export const integer: Column = (name) => ({ name, type: 'integer' });
export const boolean: Column = (name) => ({ name, type: 'boolean' });
export const json: Column = (name) => ({ name, type: 'jsonb' });
export const time: Column = (name) => ({ name, type: 'timestamptz', transformer: { to: toDate, from: toMs } });

/** For chain ids, domains and block numbers, which pass 2^31 but not 2^53. */
export const wideInteger: Column = (name) => ({
  name,
  type: 'bigint',
  transformer: {
    to: (value: unknown) => value,
    from: (value: string | null) => (value === null ? null : Number(value)),
  },
});

export const amount: Column = (name) => ({
  name,
  type: 'numeric',
  transformer: { to: (value: bigint | null) => value?.toString() ?? null, from: toBigInt },
});

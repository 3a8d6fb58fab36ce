import type { EntitySchemaColumnOptions } from 'typeorm';
import { toBigInt, toDate, toMs } from './sql.js';

type Column = (name: string) => EntitySchemaColumnOptions;

const toNumber = (value: string | null) => (value === null ? null : Number(value));

/** These functions map columns onto the domain's plain values. Only the migrations define the tables. */
export const text: Column = (name) => ({ name, type: 'text' });
export const texts: Column = (name) => ({ name, type: 'text', array: true });
export const integer: Column = (name) => ({ name, type: 'integer' });
export const boolean: Column = (name) => ({ name, type: 'boolean' });
export const json: Column = (name) => ({ name, type: 'jsonb' });
export const time: Column = (name) => ({ name, type: 'timestamptz', transformer: { to: toDate, from: toMs } });

/** Maps a bigint column to a number, for chain ids, domains and blocks, which pass 2^31 but not 2^53. */
export const wideInteger: Column = (name) => ({
  name,
  type: 'bigint',
  transformer: { to: (value: unknown) => value, from: toNumber },
});

export const amount: Column = (name) => ({
  name,
  type: 'numeric',
  transformer: { to: (value: bigint | null) => value?.toString() ?? null, from: toBigInt },
});

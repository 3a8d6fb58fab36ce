import { z } from 'zod';
import { Inconsistent } from '../../../application/chain/block-source.js';
import type { Header } from '../../../domain/chain/blocks.js';
import { RpcRefusal } from '../rpc-error.js';
import { bytes, count, quantity, toQuantity } from '../rpc-schemas.js';

const optional = quantity.nullish().transform((value) => value ?? null);

export const block = z
  .object({
    number: count,
    hash: bytes,
    parentHash: bytes,
    timestamp: count,
    logsBloom: bytes.nullish(),
    // Left unread, as few of them are wanted.
    transactions: z.custom<unknown[]>(Array.isArray),
  })
  .transform(({ number, hash, parentHash, timestamp, logsBloom, transactions }) => {
    const bloom = logsBloom ?? '0x';
    const header: Header = { number, hash, parentHash, time: timestamp, bloom, transactionCount: transactions.length };
    return { header, transactions };
  });

export const foundLog = z.object({
  address: bytes,
  topics: z.array(bytes),
  data: bytes,
  blockNumber: count,
  blockHash: bytes,
  transactionHash: bytes,
  removed: z.boolean().nullish(),
});

// These run for every log and transaction, so they are compiled.
export const foundLogs = z.compile(z.array(foundLog));

export const transaction = z.compile(
  z.object({
    hash: bytes,
    from: bytes,
    to: bytes.nullish(),
    nonce: optional,
    gas: optional,
    gasPrice: optional,
    maxFeePerGas: optional,
    maxPriorityFeePerGas: optional,
  }),
);

export const receipt = z.compile(
  z.object({
    transactionHash: bytes,
    transactionIndex: count,
    blockHash: bytes,
    gasUsed: optional,
    cumulativeGasUsed: optional,
    effectiveGasPrice: optional,
    logs: z.array(z.object({ address: bytes, topics: z.array(bytes), data: bytes, logIndex: count })),
  }),
);
export type Receipt = z.infer<typeof receipt>;

/** One result of a batch. Null means that the node does not have what another answer spoke of. */
export function take<Value>(schema: z.ZodType<Value>, result: unknown, what: string): Value {
  if (result instanceof RpcRefusal) throw result;
  if (result === null || result === undefined) throw new Inconsistent(`the node lacks a ${what} that it should have`);
  const parsed = schema.safeParse(result);
  if (!parsed.success) throw new Inconsistent(`the node gave a malformed ${what}`);
  return parsed.data;
}

/** With `full`, whole transactions instead of their hashes. */
export const blockCall = (number: number, full = false) => ({
  method: 'eth_getBlockByNumber',
  params: [toQuantity(number), full],
});

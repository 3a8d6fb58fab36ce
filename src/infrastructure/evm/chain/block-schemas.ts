import { z } from 'zod';
import { Inconsistent } from '../../../application/chain/block-source.js';
import type { Header } from '../../../domain/chain/blocks.js';
import { RpcRefusal } from '../rpc-error.js';
import { bytes, count, log, quantity, toQuantity } from '../rpc-schemas.js';

const optional = quantity.nullish().transform((value) => value ?? null);

export const block = z
  .object({
    number: count,
    hash: bytes,
    parentHash: bytes,
    timestamp: count,
    logsBloom: bytes.nullish(),
    // A block's transactions are not validated with the block, because few of them are wanted.
    transactions: z.custom<unknown[]>(Array.isArray),
  })
  .transform(({ number, hash, parentHash, timestamp, logsBloom, transactions }) => {
    const bloom = logsBloom ?? '0x';
    const header: Header = { number, hash, parentHash, time: timestamp, bloom, transactionCount: transactions.length };
    return { header, transactions };
  });

const foundLog = log.extend({
  blockNumber: count,
  blockHash: bytes,
  transactionHash: bytes,
  removed: z.boolean().nullish(),
});
export type FoundLog = z.infer<typeof foundLog>;

// These schemas run for every log and transaction, so they are compiled.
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
    logs: z.array(log.extend({ logIndex: count })),
  }),
);
export type Receipt = z.infer<typeof receipt>;

/** Validates one result of a batch. Null means that the node lacks a block or receipt that another answer named. */
export function take<Value>(schema: z.ZodType<Value>, result: unknown, what: string): Value {
  if (result instanceof RpcRefusal) throw result;
  if (result === null || result === undefined) throw new Inconsistent(`the node lacks a ${what} that it should have`);
  const parsed = schema.safeParse(result);
  if (!parsed.success) throw new Inconsistent(`the node gave a malformed ${what}`);
  return parsed.data;
}

/** Makes the call for a block. With `full`, the answer has whole transactions instead of their hashes. */
export const blockCall = (number: number, full = false) => ({
  method: 'eth_getBlockByNumber',
  params: [toQuantity(number), full],
});

export const receiptCall = (txHash: unknown) => ({ method: 'eth_getTransactionReceipt', params: [txHash] });

import { z } from 'zod';
import { isHex, toHex } from '../../domain/hex.js';

const digits = z.string().regex(/^0x[0-9a-f]+$/i);

export const quantity = digits.transform(BigInt);
export const count = digits.transform(Number).pipe(z.int());
export const bytes = z.string().refine(isHex).transform(toHex);

export const toQuantity = (value: number | bigint): string => `0x${value.toString(16)}`;

export const blockHeader = z.object({
  number: count,
  hash: bytes,
  parentHash: bytes,
  gasLimit: quantity,
  baseFeePerGas: quantity.nullish(),
});

export const blockWithTransactions = z.object({
  hash: bytes,
  // A rollup's deposit transactions may have no nonce, and the nonce of an account not ours may be of any size.
  transactions: z.array(z.object({ hash: bytes, from: bytes, nonce: digits.transform(Number).nullish() })),
});

export const log = z.object({ address: bytes, topics: z.array(bytes), data: bytes });

export const receipt = z.object({
  transactionHash: bytes,
  blockNumber: count,
  blockHash: bytes,
  status: count,
  gasUsed: quantity,
  effectiveGasPrice: quantity.nullish(),
  l1Fee: quantity.nullish(),
  operatorFeeScalar: quantity.nullish(),
  operatorFeeConstant: quantity.nullish(),
  daFootprintGasScalar: z.unknown().optional(),
  logs: z.array(log),
});

export const feeHistory = z.object({
  oldestBlock: count.optional().catch(undefined),
  gasUsedRatio: z.array(z.number()).optional().catch(undefined),
  baseFeePerGas: z.array(quantity),
  reward: z.array(z.array(quantity)).nullish(),
});

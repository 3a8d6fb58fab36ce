import { z } from 'zod';
import { depositNonce } from '../../../domain/cctp/last-mile.js';
import { type Transfer, viewOf } from '../../../domain/cctp/transfer.js';
import { type Address, addressToWord, eventTopic, type Hex } from '../../../domain/hex.js';
import type { Log } from '../../../domain/sending/intent.js';
import type { RpcPool } from '../rpc-pool.js';
import { bytes, count, log } from '../rpc-schemas.js';
import type { EvmRouter } from './evm-router.js';
import { routerEvents } from './router-abi.js';

const DEPOSITED_TOPIC = eventTopic('DepositedToRemote(address,uint256,address,bytes32,uint32,bytes32,uint256,bytes)');

const receiptLogs = z.object({ transactionHash: bytes, logs: z.array(log.extend({ logIndex: count })) }).nullable();

/**
 * Gives the index in its block of the deposit that a router made for a transfer. A deposit names no CCTP nonce, so
 * position decides, as it does for outcomes: it belongs to the latest nonce that has no outcome yet.
 */
export function depositIndexIn(
  logs: (Log & { logIndex: number })[],
  { contract: router, nonce }: Pick<Transfer, 'contract' | 'nonce'>,
  { transmitter, xReserve }: { transmitter: Address; xReserve: Address | null },
): number | null {
  const awaitingOutcome: Hex[] = [];
  for (const found of logs) {
    const { address, topics, logIndex } = found;
    const isDeposit =
      address === (xReserve ?? address) && topics[0] === DEPOSITED_TOPIC && topics[2] === addressToWord(router);
    if (isDeposit && awaitingOutcome.at(-1) === nonce) return logIndex;
    const [event] = routerEvents([found], router, transmitter);
    if (event?.kind === 'outcome') awaitingOutcome.pop();
    else if (event) awaitingOutcome.push(event.nonce);
  }
  return null;
}

/** Reads a final forward's receipt, and gives the nonce of its deposit. `domain` is that of the router's chain. */
export async function readDepositNonce(
  rpc: RpcPool,
  router: EvmRouter,
  domain: number,
  transfer: Transfer,
): Promise<Hex | null> {
  const { ethTxHash } = viewOf(transfer);
  if (!ethTxHash) return null;
  const [{ xReserve }, receipt] = await Promise.all([
    router.facts(),
    rpc.call('eth_getTransactionReceipt', [ethTxHash], receiptLogs),
  ]);
  if (receipt?.transactionHash !== ethTxHash) return null;
  const index = depositIndexIn(receipt.logs, transfer, { transmitter: router.transmitter, xReserve });
  return index === null ? null : depositNonce(domain, ethTxHash, index);
}

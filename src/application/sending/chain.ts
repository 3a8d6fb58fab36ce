import type { Address, Hex } from '../../domain/hex.js';
import type { Market } from '../../domain/sending/fees.js';
import type { Call, Log } from '../../domain/sending/intent.js';
import type { Account } from '../../domain/sending/plan-wallet.js';
import type { SendAnswer } from '../../domain/sending/send-result.js';
import type { Attempt, Inclusion, Receipt } from '../../domain/sending/slot.js';
import { ahead } from '../runtime.js';

export interface Head {
  number: number;
  hash: Hex;
  gasLimit: bigint;
}

export type Estimate = { ok: true; gas: bigint } | { ok: false; revertData: Hex | null };

type Execution = { ok: true; value: Hex } | { ok: false; revertData: Hex | null };

export type Rehearsal = { ok: true; gasUsed: bigint; logs: Log[] } | { ok: false; revertData: Hex | null };

export interface MinedTransaction extends Omit<Receipt, 'revertData'> {
  inclusion: Inclusion;
  /** The part of `cost` that a rollup charged beside gas. */
  rollupFee: bigint;
}

/** One EVM chain. Every method but `broadcast` throws Unavailable when it gets no usable answer. */
export interface Chain {
  readonly chainId: number;
  /** Whether calls go to private endpoints, which leave out a call that would revert instead of mining it. */
  readonly sendsPrivately: boolean;
  head(): Promise<Head>;
  /** Gives the number of the highest final block, or null if there is none yet. */
  finalNumber(headNumber: number): Promise<number | null>;
  /**
   * Gives a block's hash as of the last `head()`, or of now if `fresh`, and null if the node lacks the block. Where
   * finality is a depth, a fresh read stays on the branch of the `head` from which that depth was counted.
   */
  blockHash(number: number, options?: { fresh: boolean; head?: Head }): Promise<Hex | null>;
  market(): Promise<Market>;
  account(address: Address): Promise<Account>;
  /** Reads the transaction count at a block, if possible from another endpoint than `account` asks. */
  recount(address: Address, blockNumber: number): Promise<number>;
  /** Gives the first nonce that neither the chain nor the node's pool holds. */
  pendingNonce(address: Address): Promise<number>;
  /** Asks `eth_estimateGas`, which shows whether a call reverts and the gas that it needs, but no logs. */
  estimate(from: Address, call: Call): Promise<Estimate>;
  /** Runs a call through `eth_simulateV1`, which shows its logs. It gives null if the node lacks that method. */
  rehearse(from: Address, call: Call, gasLimit: bigint): Promise<Rehearsal | null>;
  /** Runs a call through `eth_call`, which shows what it returns. */
  call(from: Address, call: Call, gasLimit: bigint): Promise<Execution>;
  /** Gives the wei to set aside for what a rollup charges beside gas. */
  rollupFee(call: Call, gasLimit: bigint): Promise<bigint>;
  /** Runs a mined call again at its block for its revert data, which receipts lack. It gives null if none shows. */
  revertDataAt(blockNumber: number, from: Address, call: Call, gasLimit: bigint): Promise<Hex | null>;
  receipt(txHash: Hex): Promise<MinedTransaction | null>;
  /** Reads the receipts of those of these transactions that one block holds, in one call. It may miss any of them. */
  receiptsIn(blockNumber: number, txHashes: Hex[]): Promise<MinedTransaction[]>;
  /** Searches the blocks themselves for what used a nonce, and gives null if that cannot be shown yet. */
  findNonceUse(address: Address, nonce: number, headNumber: number): Promise<Inclusion | null>;
  /** Says whether any endpoint has the transaction, pooled or mined. */
  holds(txHash: Hex): Promise<boolean>;
  broadcast(raw: Hex, kind: Attempt['kind']): Promise<SendAnswer>;
}

/** From this many transactions on, their block's receipts are read in one call. */
const MANY_RECEIPTS = 4;

/** A snapshot caches what the node says while one block is its head, so each fact is read once, however often the sender is woken. */
export class ChainSnapshot {
  private receiptsAhead: Promise<(MinedTransaction | null)[]> = Promise.resolve([]);

  constructor(
    private readonly chain: Chain,
    readonly head: Head,
    readonly takenAt: number,
    private marketRead?: Promise<Market>,
    private readonly accountReads = new Map<Address, Promise<Account>>(),
  ) {}

  /** Reads the head, the price of gas and these accounts all at once, which takes one round trip and not two. */
  static async take(chain: Chain, takenAt: number, wallets: Address[]): Promise<ChainSnapshot> {
    const [head, market] = [chain.head(), ahead(chain.market())];
    const accounts = new Map(wallets.map((address) => [address, ahead(chain.account(address))]));
    return new ChainSnapshot(chain, await head, takenAt, market, accounts);
  }

  /** Asks for receipts that the head is likely to hold, before the wallets' counts have shown that it does. */
  readReceiptsAhead(txHashes: Hex[]): void {
    const { chain, head } = this;
    const reads =
      txHashes.length >= MANY_RECEIPTS
        ? [chain.receiptsIn(head.number, txHashes)]
        : txHashes.map((hash) => chain.receipt(hash));
    // A receipt that this misses is asked for by itself, so a failure here costs only time.
    this.receiptsAhead = Promise.allSettled(reads).then((all) =>
      all.flatMap((read) => (read.status === 'fulfilled' ? read.value : [])),
    );
  }

  async receipt(txHash: Hex): Promise<MinedTransaction | null> {
    const read = await this.receiptsAhead;
    // It is used once, because a receipt that turns out to be from a lost fork must be asked for anew.
    const index = read.findIndex((mined) => mined?.inclusion.txHash === txHash);
    return (index === -1 ? null : read.splice(index, 1)[0]) ?? this.chain.receipt(txHash);
  }

  market(): Promise<Market> {
    return (this.marketRead ??= this.chain.market());
  }

  account(address: Address): Promise<Account> {
    const read = this.accountReads.get(address) ?? this.chain.account(address);
    this.accountReads.set(address, read);
    return read;
  }

  /** Drops a wallet's cached account, so that the next pass reads it from the node again. */
  forget(address: Address): void {
    this.accountReads.delete(address);
  }
}

/**
 * Gives the chain's hash at a block's height. A cached hash may have come from a node on a lost fork,
 * so it is believed only when it agrees: otherwise it would disown a good block for as long as it is kept.
 */
export async function canonicalHashAt(chain: Chain, block: { number: number; hash: Hex }): Promise<Hex | null> {
  const remembered = await chain.blockHash(block.number);
  return remembered === null || remembered === block.hash ? remembered : chain.blockHash(block.number, { fresh: true });
}

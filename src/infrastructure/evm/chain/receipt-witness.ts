import { z } from 'zod';
import { Inconsistent, Pruned } from '../../../application/chain/block-source.js';
import { numbersIn, type Range } from '../../../domain/chain/coverage.js';
import { systemClock } from '../../system-clock.js';
import { type RpcCall, RpcRefusal } from '../rpc-error.js';
import type { RpcNode } from '../rpc-pool.js';
import { toQuantity } from '../rpc-schemas.js';
import { block, blockCall, receiptCall, take } from './block-schemas.js';
import { askBlockReceipts } from './read-transactions.js';

/** A node prunes as the chain grows, so the proof that it has old receipts is repeated after this long. */
const TRUSTED_MS = 30_000;
const FIRST_BLOCKS: Range = { from: 1, to: 64 };
const MAX_HEADERS_AT_ONCE = 256;

interface Witness {
  number: number;
  txHash: unknown;
}

/** A companion is a call to put in the same request as each query for logs, with the check of its answer. */
export type Companion = { call: RpcCall; check(answer: unknown): void };

const someReceipts = z.array(z.object({ logs: z.array(z.unknown()) })).min(1);

/**
 * Proves that one node still has the logs of a range. A node that has pruned them answers `[]` with no error, and keeps
 * its headers. It prunes the oldest first, so one block's receipts vouch for all later blocks. That witness is among
 * the chain's first blocks if the node has them, and otherwise is the range's first block with a transaction.
 */
export class ReceiptWitness {
  private held = { from: Infinity, until: 0 };
  /** This field holds the latest transaction whose receipt the node gave by hash, proving its block unpruned. */
  private indexed: Witness | null = null;
  private early: { witness: Witness | null; askAgainAt: number } | null = null;

  constructor(private readonly node: RpcNode) {}

  /** Throws Pruned if the node cannot show that it still has the range's receipts. */
  async prove(range: Range): Promise<void> {
    if (this.vouchesFor(range)) return;
    await this.tryFirstBlocks();
    if (this.vouchesFor(range)) return;
    const witness = await this.firstWithTransactions(range);
    if (witness && !(await this.hasReceipts(witness))) throw new Pruned(witness.number);
    if (witness) this.note(range.from);
  }

  /**
   * One URL may lead to an archive node and a pruned one in turn. So each request for logs also asks for an old
   * receipt, which shows that the node that answered has not pruned the range.
   */
  get companion(): Companion | undefined {
    const witness = this.indexed;
    if (!witness) return undefined;
    return {
      call: receiptCall(witness.txHash),
      check: (answer) => {
        if (someReceipts.safeParse([answer]).success) return;
        this.held = { from: Infinity, until: 0 };
        throw new Inconsistent(`the node had the receipts of block ${witness.number}, and now lacks them`);
      },
    };
  }

  private vouchesFor({ from }: Range): boolean {
    return from >= this.held.from && systemClock.now() < this.held.until;
  }

  private note(from: number): void {
    this.held = { from, until: systemClock.now() + TRUSTED_MS };
  }

  private async tryFirstBlocks(): Promise<void> {
    const witness = this.early ? this.early.witness : await this.firstWithTransactions(FIRST_BLOCKS).catch(() => null);
    if (systemClock.now() < (this.early?.askAgainAt ?? 0)) return;
    const isHeld = witness !== null && (await this.hasReceipts(witness));
    this.early = { witness, askAgainAt: isHeld ? 0 : systemClock.now() + TRUSTED_MS };
    if (isHeld) this.note(0);
  }

  /** Finds a range's first block with a transaction. Earlier blocks have no logs, so pruning cannot hide any. */
  private async firstWithTransactions(range: Range): Promise<Witness | null> {
    // The genesis block of some rollups lists transactions that have no receipts.
    let from = Math.max(range.from, 1);
    for (let width = 1; from <= range.to; width = Math.min(4 * width, MAX_HEADERS_AT_ONCE)) {
      const to = Math.min(range.to, from + width - 1);
      for (const answer of await this.node.batch(numbersIn({ from, to }).map((number) => blockCall(number)))) {
        const { header, transactions } = take(block, answer, 'block');
        if (transactions.length > 0) return { number: header.number, txHash: transactions[0] };
      }
      from = to + 1;
    }
    return null;
  }

  /** Nodes forget old transactions by hash long before they prune receipts, so the block is asked for as well. */
  private async hasReceipts({ number, txHash }: Witness): Promise<boolean> {
    const [byHash] = await this.node.batch([receiptCall(txHash)]);
    const isIndexed = someReceipts.safeParse([byHash]).success;
    const isHeld = isIndexed || someReceipts.safeParse(await askBlockReceipts(this.node, toQuantity(number))).success;
    if (isHeld) this.indexed = isIndexed ? { number, txHash } : null;
    // An error that does not mention pruning or missing data says nothing about which receipts the node has.
    else if (byHash instanceof RpcRefusal && !/prun|histor|not found|unavailable/i.test(byHash.words)) throw byHash;
    return isHeld;
  }
}

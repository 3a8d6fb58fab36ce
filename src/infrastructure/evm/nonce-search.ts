import type { Address } from '../../domain/hex.js';
import type { Inclusion } from '../../domain/sending/slot.js';
import { unlessRefused } from './rpc-error.js';
import type { RpcPool } from './rpc-pool.js';
import { blockWithTransactions, count, toQuantity } from './rpc-schemas.js';

const SCANNED_PER_CALL = 32;

/** Finds the block that used a nonce, with no help from receipts or a transaction index. */
export class NonceSearch {
  /** For each wallet and nonce, this holds the block at which to resume a scan through blocks whose state is pruned. */
  private readonly cursors = new Map<string, number>();

  constructor(private readonly rpc: RpcPool) {}

  async find(address: Address, nonce: number, headNumber: number): Promise<Inclusion | null> {
    const isUsedAt = async (block: number): Promise<boolean | null> => {
      const sent = await unlessRefused(this.rpc.call('eth_getTransactionCount', [address, toQuantity(block)], count));
      return sent === null ? null : sent > nonce;
    };
    if (!(await isUsedAt(headNumber))) return null;

    // The search steps back from the head in doubling steps and then bisects, as the block is nearly always recent.
    let used = headNumber;
    let before = -1;
    for (let step = 1; used - before > 1; step *= 2) {
      const block = before >= 0 ? Math.floor((used + before) / 2) : Math.max(0, used - step);
      if (await isUsedAt(block)) used = block;
      else before = block;
    }

    // No account has sent anything before the first block, so a node that says so is giving wrong counts.
    if (used === 0) return null;

    const found = await this.inBlock(address, nonce, used);
    if (!found || found.txHash) return found;
    // No transaction used the nonce, so an EIP-7702 authorization did, if the counts around the block are real.
    const earlier = await isUsedAt(used - 1);
    if (earlier === null) return this.scan(address, nonce, used - 1);
    const unchanged =
      (await isUsedAt(used)) && (await this.inBlock(address, nonce, used))?.blockHash === found.blockHash;
    return !earlier && unchanged ? found : null;
  }

  private async scan(address: Address, nonce: number, from: number): Promise<Inclusion | null> {
    const key = `${address}:${nonce}`;
    const start = this.cursors.get(key) ?? from;
    for (let block = start; block > start - SCANNED_PER_CALL; block--) {
      const found = block < 0 ? null : await this.inBlock(address, nonce, block);
      if (!found || found.txHash) {
        this.cursors.delete(key);
        return found;
      }
    }
    this.cursors.set(key, start - SCANNED_PER_CALL);
    return null;
  }

  private async inBlock(address: Address, nonce: number, blockNumber: number): Promise<Inclusion | null> {
    const params = [toQuantity(blockNumber), true];
    const block = await this.rpc.call('eth_getBlockByNumber', params, blockWithTransactions.nullable());
    const user = block?.transactions.find((transaction) => transaction.from === address && transaction.nonce === nonce);
    return block && { txHash: user?.hash ?? null, blockNumber, blockHash: block.hash };
  }
}

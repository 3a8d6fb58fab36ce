import { z } from 'zod';
import { Unavailable } from '../../../application/errors.js';
import type { Classification } from '../../../domain/cctp/outcomes.js';
import type { SearchResult } from '../../../domain/cctp/settling.js';
import { type Transfer, viewOf } from '../../../domain/cctp/transfer.js';
import type { Address, Hex } from '../../../domain/hex.js';
import type { Log } from '../../../domain/sending/intent.js';
import type { EvmChain } from '../evm-chain.js';
import { LearnedLimit } from '../learned-limit.js';
import { isThrottled, isUnsupported, RpcRefusal, unlessRefused } from '../rpc-error.js';
import type { RpcPool } from '../rpc-pool.js';
import { bytes, count, toQuantity } from '../rpc-schemas.js';

const RECENT_BLOCKS = 128;
/** A node that allows only narrow block ranges gets fewer queries, since many of them would still cover little. */
const MAX_WINDOWS = { wide: 32, narrow: 16 };
const STEP_GROWTH = 16;

const foundLog = z.object({
  address: bytes,
  topics: z.array(bytes),
  blockNumber: count,
  transactionHash: bytes,
  removed: z.boolean().nullish(),
});
const foundLogs = z.array(foundLog);

/** A topic that is null matches anything. */
interface SettlementFilter {
  address: Address;
  topics: (Hex | null)[];
}

/** Describes a transfer that is known to be settled, with the calls that help to find the settling transaction. */
interface Quarry<Proof> {
  /** A transaction that settles the transfer has a log that matches one of these. */
  filters: SettlementFilter[];
  /** Says whether the transfer was settled at a block, or null if the node has no state for it. */
  isSettledAt(block: number): Promise<boolean | null>;
  /** Reads a transaction's receipt, and gives null if it did not settle the transfer. */
  prove(txHash: Hex): Promise<Proof | null>;
}

interface Finding<Proof> {
  proof: Proof | null;
  /** The transfer is known to have been settled at or before this block. */
  settledBy: number;
  /** This flag is set if the search tried as many block ranges as it may, so a repeat would find nothing either. */
  exhausted: boolean;
}

/**
 * Finds the transaction that settled a nonce, in a bounded number of calls:
 *
 * 1. It looks in the logs of the newest blocks, in case another relayer has only just settled the nonce.
 * 2. It bisects for the block in which the contract's replay guard was set, as far back as the node has the state.
 * 3. It searches the logs from that block back, in windows that grow to what the provider takes.
 */
export class SettlementFinder {
  private readonly width = new LearnedLimit(Infinity);

  constructor(private readonly rpc: RpcPool) {}

  async find<Proof>(quarry: Quarry<Proof>, settledBy: number): Promise<Finding<Proof>> {
    try {
      const recent = await this.lookIn(quarry, settledBy, RECENT_BLOCKS);
      if (recent?.proof) return { proof: recent.proof, settledBy, exhausted: false };
      const { block, isFirst } = await earliestSettled(quarry, settledBy);
      settledBy = block;

      let [to, width] = [block, isFirst ? 1 : RECENT_BLOCKS];
      for (let windows = 0; to >= 0; windows++) {
        const isNarrow = this.width.value < RECENT_BLOCKS;
        if (windows >= MAX_WINDOWS[isNarrow ? 'narrow' : 'wide'])
          return { proof: null, settledBy, exhausted: !isFirst };
        const looked = await this.lookIn(quarry, to, width);
        if (looked?.proof) return { proof: looked.proof, settledBy, exhausted: false };
        if (looked) [to, width] = [looked.from - 1, 4 * width];
        // The settling block is known and the node lacks its logs, so searching earlier blocks would waste calls.
        if (isFirst && windows >= 2) break;
      }
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
    }
    return { proof: null, settledBy, exhausted: false };
  }

  /** Searches one block range for the settlement. It gives null if the provider refuses the range as too wide. */
  private async lookIn<Proof>(quarry: Quarry<Proof>, to: number, wanted: number) {
    const from = Math.max(0, to - Math.min(wanted, this.width.value) + 1);
    const width = to - from + 1;
    for (const filter of quarry.filters) {
      const query = { ...filter, fromBlock: toQuantity(from), toBlock: toQuantity(to) };
      const logs = await this.rpc.call('eth_getLogs', [query], foundLogs).catch((error: unknown) => {
        // A timeout on a wide block range counts as a refusal. A narrow range is not retried, as it would hang again.
        const isTooWide =
          error instanceof RpcRefusal
            ? width > 1 && !isUnsupported(error.body)
            : width > RECENT_BLOCKS && !isThrottled(error);
        if (!isTooWide) throw error;
        return null;
      });
      if (!logs) {
        this.width.refused(width);
        return undefined;
      }
      this.width.taken(width);
      for (const log of logs) {
        // Some nodes filter by the first topic only, so each log is checked against all that was asked.
        const matches =
          log.address === filter.address &&
          filter.topics.every((topic, at) => topic === null || log.topics[at] === topic);
        const isInRange = log.blockNumber >= from && log.blockNumber <= to && !log.removed;
        const proof = matches && isInRange ? await quarry.prove(log.transactionHash) : null;
        if (proof) return { proof, from };
      }
    }
    return { proof: null, from };
  }
}

/** Finds the earliest block that shows the transfer settled. `isFirst` means its parent was seen unsettled. */
async function earliestSettled(quarry: Quarry<unknown>, block: number): Promise<{ block: number; isFirst: boolean }> {
  let below = { block: -1, isUnsettled: false };
  for (let step = 1; block - below.block > 1; step *= STEP_GROWTH) {
    const asked = Math.max(block - step, Math.floor((block + below.block) / 2));
    const isSettled = await quarry.isSettledAt(asked);
    if (isSettled) block = asked;
    else below = { block: asked, isUnsettled: isSettled === false };
  }
  return { block, isFirst: below.isUnsettled };
}

/** What a search must know of the contract that settles a transfer. */
export interface Settler {
  filters: SettlementFilter[];
  isSettled(rpc: RpcPool, block: number): Promise<boolean>;
  /** Says what a transaction's logs prove of the transfer, or gives null if they prove no settlement. */
  read(logs: Log[]): Classification | null;
}

/** Says whether and where a transfer is settled. It starts from what an earlier search found, and checks that again. */
export class SettlementSearch {
  private readonly finder: SettlementFinder;

  /** The clients should have a low priority, so that a search never stands in front of a relay. */
  constructor(
    private readonly rpc: RpcPool,
    private readonly chain: EvmChain,
  ) {
    this.finder = new SettlementFinder(rpc);
  }

  async run(transfer: Transfer, settler: Settler, maySearch: boolean): Promise<SearchResult> {
    const { rpc, chain } = this;
    const headNumber = await rpc.call('eth_blockNumber', [], count);
    // The final block is read before the settlement, so that a settlement at or below it can no longer change.
    const finalNumber = (await chain.finalNumber(headNumber)) ?? -1;
    if (!(await settler.isSettled(rpc, headNumber))) return { headNumber, settlement: null, search: 'none' };

    const { ethTxHash, ethBlockNumber } = viewOf(transfer);
    const isSettledAt = (block: number) => unlessRefused(settler.isSettled(rpc, block));
    const prove = (txHash: Hex) => this.proofIn(txHash, settler);
    let proof = ethTxHash ? await prove(ethTxHash) : null;
    let blockNumber = headNumber;
    let search: SearchResult['search'] = 'none';
    if (!proof && ethBlockNumber && ethBlockNumber < headNumber) {
      // A new receipt may be missing because the node lags. One that is missing from a final block was probably reorged.
      const isReceiptLost = ethTxHash !== null && ethBlockNumber <= finalNumber;
      if ((await isSettledAt(ethBlockNumber)) ?? !isReceiptLost) blockNumber = ethBlockNumber;
    }
    if (!proof && maySearch) {
      const result = await this.finder.find({ filters: settler.filters, isSettledAt, prove }, blockNumber);
      [proof, blockNumber, search] = [result.proof, result.settledBy, result.exhausted ? 'exhausted' : 'made'];
    }
    if (proof) return { headNumber, search, settlement: { ...proof, final: proof.blockNumber <= finalNumber } };
    // A pruned node has no state at the final block, but the block in which the transfer was seen settled will do.
    const final = finalNumber >= 0 && ((await isSettledAt(finalNumber)) ?? blockNumber <= finalNumber);
    const unknown = { outcome: null, recovered: false, received: null, txHash: null };
    return { headNumber, search, settlement: { ...unknown, blockNumber, final } };
  }

  /** A log alone proves no settlement. The proof is a receipt that names the nonce, from a block that still stands. */
  private async proofIn(txHash: Hex, settler: Settler) {
    const mined = await this.chain.receipt(txHash);
    const classification = mined?.success && settler.read(mined.logs);
    if (!classification) return null;
    const { blockNumber, blockHash } = mined.inclusion;
    return (await this.chain.readHash(blockNumber)) === blockHash ? { ...classification, txHash, blockNumber } : null;
  }
}

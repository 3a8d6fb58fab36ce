import { Unavailable } from '../../../src/application/errors.js';
import { classifySendError } from '../../../src/domain/sending/send-result.js';
import { CanonicalHashes } from '../../../src/infrastructure/evm/block-hashes.js';
import { GasMarket } from '../../../src/infrastructure/evm/gas-prices.js';
import { CHAIN_ID } from '../settings.js';
import { blockAt, findUse, inclusionOf } from './blocks.js';
import { estimateOf, execute, logsOf, ODD_WORDS, REVERT_DATA } from './contract.js';
import { feeRpc } from './fee-rpc.js';

const ACCEPTED = { result: 'accepted', words: null };
const NO_ANSWER = { result: 'unknown', words: null };
const refusedWith = (words) => ({ result: classifySendError(words), words });

/** The Chain port for one process, through a node that may lag, fail or mislead. */
export function modelNode(world) {
  const { chain, faults, settings } = world;
  // The adapter's own cache, because what it remembers can outlive a fault.
  const hashes = new CanonicalHashes(async (number) => blockAt(view(), number)?.hash ?? null);
  const gasMarket = new GasMarket(feeRpc(world, view));
  /** Each wallet's last send, if that was refused in odd words. */
  const oddlyRefused = new Map();

  function view() {
    if (faults.strikes('node outage') || faults.strikes('failed read')) throw new Unavailable('no answer');
    const stale = faults.lagging;
    if (!stale || stale === chain.tip) return chain.tip;
    // A node may stay behind for long, but it leaves a lost fork before the winner is final.
    const settled = blockAt(stale, Math.min(stale.number, chain.finalNumber));
    return (!settled || chain.isFinal(settled)) && faults.strikes('lagging node') ? stale : chain.tip;
  }

  function take(tx) {
    const afterOddRefusal = oddlyRefused.get(tx.from);
    oddlyRefused.delete(tx.from);
    if (faults.strikes('node outage') || faults.strikes('lost request')) return NO_ANSWER;
    if (faults.strikes('throttled send')) return refusedWith('over rate limit');
    if (faults.strikes('odd refusals')) {
      world.refused.add(tx);
      oddlyRefused.set(tx.from, tx);
      return refusedWith(ODD_WORDS);
    }
    // A spell that ends between a call and its no-op looks, to any sender, like a fault in the call.
    if (!tx.key && afterOddRefusal?.nonce === tx.nonce) world.framed.add(afterOddRefusal.key);
    // Whatever it answers from here on, it may have passed the bytes on.
    world.published.add(tx);
    if (faults.strikes('full pool')) return refusedWith('txpool is full');
    if (faults.strikes('swallowed send')) return ACCEPTED;
    const refusal = chain.offer(tx);
    if (tx.refusal) world.refused.add(tx);
    if (faults.strikes('lost reply')) return NO_ANSWER;
    return refusal ? refusedWith(refusal) : ACCEPTED;
  }

  function receiptOf(hash) {
    const standing = findUse(view(), (tx) => tx.hash === hash);
    const orphaned = standing ? null : chain.receipts.get(hash);
    const use = orphaned && faults.strikes('orphaned receipt') ? orphaned : standing;
    if (!use || faults.strikes('hidden receipt')) return null;
    return {
      inclusion: inclusionOf(use),
      success: use.success,
      cost: use.cost,
      rollupFee: use.tx.l1Fee,
      logs: logsOf(use),
    };
  }

  return {
    chainId: CHAIN_ID,
    sendsPrivately: settings.sendsPrivately,

    async head() {
      const { number, hash, parent } = view();
      hashes.follow({ number, hash, parentHash: parent?.hash });
      return { number, hash, gasLimit: 30_000_000n };
    },

    async finalNumber() {
      const { finalNumber } = view();
      return finalNumber < 0 ? null : finalNumber;
    },

    async blockHash(number, options) {
      return options?.fresh ? (blockAt(view(), number)?.hash ?? null) : hashes.at(number);
    },

    market: async () => gasMarket.read({ baseFee: settings.legacy ? null : view().prices.baseFee, gasLimit: 0n }),

    async account(address) {
      const account = view().accounts.get(address);
      return { ...account, nonce: faults.miscount(account.nonce) };
    },

    async recount(address, blockNumber) {
      const block = blockAt(view(), blockNumber);
      if (!block) throw new Unavailable('header not found');
      return faults.miscount(block.accounts.get(address).nonce);
    },

    async pendingNonce(address) {
      let { nonce } = view().accounts.get(address);
      while (chain.pool.at(address, nonce)) nonce++;
      return faults.miscount(nonce);
    },

    async estimate(_from, call) {
      view();
      if (faults.strikes('throttled estimate')) throw new Unavailable('over rate limit');
      return estimateOf(call, chain.turned);
    },

    rehearse: async (_from, call, gasLimit) => view() && execute({ ...call, gasLimit }, chain.turned),

    rollupFee: async () => view() && (settings.l1Fee * 5n) / 4n,

    revertDataAt: async () => view() && REVERT_DATA,

    receipt: async (hash) => receiptOf(hash),

    receiptsIn: async (number, hashes) =>
      hashes.map(receiptOf).filter((mined) => mined?.inclusion.blockNumber === number),

    async findNonceUse(address, nonce, headNumber) {
      const use = findUse(blockAt(view(), headNumber), (tx) => tx.from === address && tx.nonce === nonce);
      return use && !faults.strikes('pruned state') ? inclusionOf(use) : null;
    },

    holds: async (hash) =>
      chain.pool.all().some((tx) => tx.hash === hash) || findUse(chain.tip, (tx) => tx.hash === hash) !== null,

    broadcast: async (raw) => take(world.signed.get(raw)),
  };
}

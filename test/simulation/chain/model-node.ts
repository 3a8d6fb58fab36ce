import { Unavailable } from '../../../src/application/errors.js';
import { classifySendError } from '../../../src/domain/sending/send-result.js';
import { CanonicalHashes } from '../../../src/infrastructure/evm/canonical-hashes.js';
import { CHAIN_ID } from '../settings.js';
import { blockAt, findUse, inclusionOf } from './blocks.js';
import { estimateOf, logsOf, REVERT_DATA } from './contract.js';

/** The Chain port for one process, through a node that may lag, fail or mislead. */
export function modelNode(world) {
  const { chain, faults, settings } = world;
  // The adapter's own cache, because what it remembers can outlive a fault.
  const hashes = new CanonicalHashes(async (number) => blockAt(view(), number)?.hash ?? null);

  function view() {
    if (faults.strikes('node outage') || faults.strikes('failed read')) throw new Unavailable('no answer');
    const stale = faults.lagging;
    if (!stale || stale === chain.tip) return chain.tip;
    // A node may stay behind for long, but it leaves a lost fork before the winner is final.
    const settled = blockAt(stale, Math.min(stale.number, chain.finalNumber));
    return (!settled || chain.isFinal(settled)) && faults.strikes('lagging node') ? stale : chain.tip;
  }

  function take(tx) {
    if (faults.strikes('node outage') || faults.strikes('lost request')) return 'unknown';
    if (faults.strikes('throttled send')) return classifySendError('over rate limit');
    // Whatever it answers from here on, it may have passed the bytes on.
    world.published.add(tx);
    if (faults.strikes('full pool')) return classifySendError('txpool is full');
    if (faults.strikes('swallowed send')) return 'accepted';
    const refusal = chain.offer(tx);
    if (faults.strikes('lost reply')) return 'unknown';
    return refusal ? classifySendError(refusal) : 'accepted';
  }

  return {
    chainId: CHAIN_ID,

    async head() {
      const { number, hash, parent } = view();
      await hashes.follow({ number, hash, parentHash: parent?.hash });
      return { number, hash, gasLimit: 30_000_000n };
    },

    async finalNumber() {
      const { finalNumber } = view();
      return finalNumber < 0 ? null : finalNumber;
    },

    async blockHash(number, options) {
      return options?.fresh ? (blockAt(view(), number)?.hash ?? null) : hashes.at(number);
    },

    async market() {
      const { baseFee, tip } = view().prices;
      return settings.legacy ? { baseFee: null, tip: baseFee + tip } : { baseFee, tip };
    },

    account: async (address) => view().accounts.get(address),

    async pendingNonce(address) {
      let { nonce } = view().accounts.get(address);
      while (chain.pool.at(address, nonce)) nonce++;
      return nonce;
    },

    async estimate(_from, call) {
      view();
      if (faults.strikes('throttled estimate')) throw new Unavailable('over rate limit');
      return estimateOf(call.data);
    },

    revertDataAt: async () => view() && REVERT_DATA,

    async receipt(hash) {
      const standing = findUse(view(), (tx) => tx.hash === hash);
      const orphaned = standing ? null : chain.receipts.get(hash);
      const use = orphaned && faults.strikes('orphaned receipt') ? orphaned : standing;
      if (!use || faults.strikes('hidden receipt')) return null;
      return { inclusion: inclusionOf(use), success: use.success, cost: use.cost, logs: logsOf(use) };
    },

    async findNonceUse(address, nonce, headNumber) {
      const use = findUse(blockAt(view(), headNumber), (tx) => tx.from === address && tx.nonce === nonce);
      return use && !faults.strikes('pruned state') ? inclusionOf(use) : null;
    },

    broadcast: async (raw) => take(world.signed.get(raw)),
  };
}

import { BLOCK_MS, FEE_CAP, FULL_BALANCE, WILD_COUNT, WILD_TIP } from './settings.js';

/** Faults of a single call, and how likely each is. */
const MISHAPS = {
  crash: 0.004,
  freeze: 0.004,
  'database error': 0.005,
  'failed read': 0.01,
  'lost request': 0.15,
  'lost reply': 0.2,
  'swallowed send': 0.1,
  'throttled send': 0.05,
  'full pool': 0.1,
  'orphaned receipt': 0.7,
  'pruned state': 0.5,
  'lane rollback': 0.2,
  'stray count': 0.03,
};

/** Faults that last a while: the share of calls that they hit meanwhile, and for how many blocks at most. */
const SPELLS = {
  'node outage': { shares: [1], blocks: 3 },
  'signer outage': { shares: [1, 0.5], blocks: 4 },
  'throttled estimate': { shares: [1, 0.5], blocks: 4 },
  'hidden receipt': { shares: [1], blocks: 10 },
  'lagging node': { shares: [1, 0.5], blocks: 10 },
  'stalled chain': { shares: [1], blocks: 4 },
  // The longest of these outlast the sender's doubt, so the count is believed.
  'wrong count': { shares: [1, 1, 0.5], blocks: 10 },
  'odd refusals': { shares: [1], blocks: 10 },
  'wild advice': { shares: [1, 0.5], blocks: 6 },
};

/** The ways in which a transaction count can be wrong, given the wallet's depth. */
const MISCOUNTS = [
  () => WILD_COUNT,
  () => WILD_COUNT,
  (count) => count + 1,
  (count, depth) => count + depth,
  (count, depth) => count + depth + 1,
  (count) => count + 500,
  (count) => count - 2,
  () => 0,
];

/** Things that happen to the chain. Each returns whether it had any effect. */
const EVENTS = {
  drop({ chain, random }) {
    const share = random.pick([0.4, 1]);
    return chain.pool.drop(() => random.chance(share)) > 0;
  },

  reorg({ chain, random, faults, mine, note }) {
    const { tip } = chain;
    const orphans = chain.rewind(random.between(1, 4));
    const depth = tip.number - chain.tip.number;
    for (const tx of orphans) if (tx.hash && random.chance(0.5)) chain.offer(tx);
    if (random.chance(0.3)) {
      note('foreign use');
      EVENTS['foreign use']({ chain, random });
    }
    // The new chain may be shorter, as long, or longer; and some node may not have heard of it.
    for (let left = random.between(depth - 1, depth + 1); left > 0; left--) mine();
    if (random.chance(0.4)) faults.lag(tip);
    return orphans.length > 0;
  },

  'fee spike'({ chain, random }) {
    const baseFee = BigInt(random.pick([40, 100, 250, 480, 900, 1500]));
    chain.prices = { baseFee, tip: BigInt(random.pick([10, 10, 30, 80])) };
    if (random.chance(0.5)) chain.pool.drop((tx) => tx.maxFeePerGas < baseFee);
    return baseFee > FEE_CAP;
  },

  'foreign use'({ chain, random }) {
    const from = random.pick(chain.settings.wallets);
    const fee = random.pick([300n, 5000n]);
    const tx = { from, nonce: chain.account(from).nonce, maxFeePerGas: fee, maxPriorityFeePerGas: fee, foreign: true };
    const hash = `0xf${random.between(0, 1e9)}`;
    const route = random.pick(['pool', 'builder', 'authorization']);
    if (route === 'pool')
      return !chain.offer({ ...tx, hash, gasLimit: 21_000n, nonce: tx.nonce + random.between(0, 1) });
    // An EIP-7702 authorization uses a nonce with no transaction of the account's own.
    return chain.privately.push(
      route === 'builder' ? { ...tx, hash, gasLimit: 21_000n } : { ...tx, hash: null, gasLimit: 0n },
    );
  },

  /** Bytes that were replaced, dropped or refused reach a builder after all. */
  'old attempt'({ chain, random, published }) {
    const lost = [...published].filter(
      (tx) => tx.nonce >= chain.account(tx.from).nonce && chain.pool.at(tx.from, tx.nonce) !== tx,
    );
    chain.privately.push(...lost.filter(() => random.chance(0.7)));
    if (random.chance(0.5)) chain.prices = { baseFee: 40n, tip: 10n };
    return lost.length > 0;
  },

  /** Strangers who tip wildly in most blocks are the market, so this one comes at most once in a fee history. */
  'wild tip'({ chain }) {
    for (let block = chain.tip; block && block.number > chain.tip.number - 9; block = block.parent) {
      if (block.strangersTip) return false;
    }
    return (chain.strangersTip = WILD_TIP);
  },

  pause({ faults, random, scheduler }) {
    if (faults.pausedAt !== null || random.chance(0.6)) return false;
    faults.pausedAt = scheduler.now;
    scheduler.after(random.between(1, 4 * BLOCK_MS), () => (faults.pausedAt = null));
    return true;
  },

  'empty wallet'({ chain, random }) {
    const balance = random.pick([0n, 30_000_000n, 80_000_000n, FULL_BALANCE]);
    chain.transfers.set(random.pick(chain.settings.wallets), balance);
    return balance === 0n;
  },
};

export const FAULTS = [MISHAPS, SPELLS, EVENTS].flatMap(Object.keys);

/** Each run has only some kinds of fault: with all at once, little would get far enough to go wrong. */
export function startFaults(world) {
  const { chain, random, scheduler, note } = world;
  const share = random.pick([0.3, 0.6, 0.9]);
  const some = (kinds) => Object.keys(kinds).filter(() => random.chance(share));
  const odds = new Map(some(MISHAPS).map((kind) => [kind, MISHAPS[kind]]));
  let spellsMiscount;
  const faults = {
    over: false,
    /** The last block that a lagging node has seen. */
    lagging: null,
    /** When an operator paused sending. */
    pausedAt: null,

    strikes(kind) {
      const chance = odds.get(kind);
      if (!chance || !random.chance(chance)) return false;
      note(kind);
      return true;
    },

    /** The count that a node gives in place of the true one. */
    miscount(count) {
      const wrong = faults.strikes('wrong count')
        ? spellsMiscount
        : faults.strikes('stray count') && random.pick(MISCOUNTS);
      return wrong ? wrong(count, chain.settings.policy.maxInFlight) : count;
    },

    lag(block) {
      faults.lagging = block;
      cast('lagging node');
    },

    stop() {
      faults.over = true;
      odds.clear();
      // Dearer than at the start, so that some transactions get in only by a bump.
      chain.prices = { baseFee: 300n, tip: 10n };
      chain.pool.drop((tx) => tx.foreign);
      for (const address of chain.settings.wallets) chain.transfers.set(address, FULL_BALANCE);
    },
  };

  function cast(kind) {
    const { shares, blocks } = SPELLS[kind];
    if (kind === 'wrong count') spellsMiscount = random.pick(MISCOUNTS);
    odds.set(kind, random.pick(shares));
    scheduler.after(random.between(1, blocks * BLOCK_MS), () => odds.delete(kind));
  }

  const sometimes = (meanMs, run) =>
    scheduler.every(
      () => (faults.over ? Infinity : random.between(1, 2 * meanMs)),
      () => faults.over || run(),
    );

  for (const kind of some(EVENTS)) sometimes(3 * BLOCK_MS, () => EVENTS[kind](world) && note(kind));
  for (const kind of some(SPELLS)) {
    sometimes(10 * BLOCK_MS, () => (kind === 'lagging node' ? faults.lag(chain.tip) : cast(kind)));
  }
  return faults;
}

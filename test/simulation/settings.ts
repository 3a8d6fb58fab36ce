export const CHAIN_ID = 1;
export const BLOCK_MS = 2000;
export const STORM_MS = 40_000;
/** How long the sender has to finish once the faults stop. */
export const CALM_MS = 240_000;
export const FEE_CAP = 1000n;
/** What some private endpoints answer for any account's transaction count. */
export const WILD_COUNT = 1_000_000_001;
export const WILD_TIP = 150_000n;
export const FULL_BALANCE = 10n ** 12n;

/** One run's world. Runs differ in shape as well as in luck. */
export function drawSettings(random) {
  const wallets = ['0xa1', '0xa2', '0xa3'].slice(0, random.pick([1, 1, 2, 3]));
  return {
    replicas: random.between(1, 3),
    intents: random.between(4, 14),
    pools: wallets.length === 3 ? { relay: wallets.slice(0, 2), claim: wallets.slice(2) } : { relay: wallets },
    wallets,
    delegated: random.chance(0.1) ? wallets[0] : null,
    legacy: random.chance(0.15),
    /** On a quiet chain, blocks hold no tips but ours. */
    quiet: random.chance(0.5),
    // This is about as much as a call's gas, so some balances cover the one and not both.
    l1Fee: random.pick([0n, 0n, 15_000_000n]),
    sendsPrivately: random.chance(0.2),
    startsWithWildSlot: random.chance(0.1),
    finalityDepth: random.between(2, 5),
    blockCapacity: random.pick([2, 100, 100]),
    policy: {
      intervalMs: 1200,
      maxInFlight: random.pick([1, 3, 16]),
      confirmations: random.pick([1, 1, 3]),
      bumpAfterMs: random.pick([1500, 5000]),
      rebroadcastAfterMs: 3000,
      maxFeePerGas: FEE_CAP,
      maxTransactionGas: 1_000_000n,
    },
  };
}

import { Interface } from 'ethers';
import type { GasReader } from '../../../application/cctp/gas-prices.js';
import { max } from '../../../domain/bigint.js';
import { type Address, joined, keccak, uint, wordAt, wordCount } from '../../../domain/hex.js';
import { priceIn } from '../../../domain/sending/fees.js';
import { systemClock } from '../../system-clock.js';
import { ethCall, readWord } from '../contracts.js';
import type { EvmChain } from '../evm-chain.js';
import type { RpcPool } from '../rpc-pool.js';
import type { EvmRouter } from './evm-router.js';

const FEED_ABI = new Interface([
  'function decimals() view returns (uint8)',
  'function latestRoundData() view returns (uint80)',
]);
const [ANSWER, UPDATED_AT] = [1, 3];
/** A feed has 8 or 18 decimals. Far more would make any answer a price of nothing. */
const MAX_DECIMALS = 36n;
/** A feed may be a little ahead of our clock. An answer from further on would never go stale. */
const CLOCK_SKEW_MS = 86_400_000;
/** A relay's calldata is about this long, and does not compress, which is what a rollup's fee depends on. */
const TYPICAL_DATA = joined(...Array.from({ length: 28 }, (_, word) => keccak(uint(word))));

/** Reads what a relay through one router costs, and a Chainlink feed's price for the chain's gas token. */
export function evmGasReader(rpc: RpcPool, chain: EvmChain, router: EvmRouter, feed: Address): GasReader {
  return {
    async tokenPrice() {
      const [round, decimals] = await Promise.all([
        ethCall(rpc, { to: feed, data: FEED_ABI.encodeFunctionData('latestRoundData') }),
        readWord(rpc, { address: feed, abi: FEED_ABI }, 'decimals'),
      ]);
      if (!round.ok || wordCount(round.value) < 5 || decimals === null || BigInt(decimals) > MAX_DECIMALS) return null;
      const answer = BigInt.asIntN(256, BigInt(wordAt(round.value, ANSWER)));
      const updatedAt = Number(wordAt(round.value, UPDATED_AT)) * 1000;
      const isPrice = answer > 0n && updatedAt > 0 && updatedAt < systemClock.now() + CLOCK_SKEW_MS;
      return isPrice ? { answer, decimals: Number(decimals), updatedAt } : null;
    },

    gasPrice: async () => priceIn(await chain.market()),

    async measure(call) {
      // An estimate can starve a deposit's hook, and a rehearsal leaves out the gas that Arbitrum takes for its parent.
      const simulation = await router.simulate(call);
      if (!simulation.ok) return null;
      const rehearsal = await router.rehearse(call);
      const gas = max(simulation.gas, rehearsal?.ok ? rehearsal.gasUsed : 0n);
      return { gas, rollupFee: await chain.rollupFee(call, gas) };
    },

    typicalRollupFee: (gas) => chain.rollupFee({ to: feed, data: TYPICAL_DATA, accessList: [] }, gas),
  };
}

import { Transaction } from 'ethers';
import type { z } from 'zod';
import { TtlCache } from '../../application/ttl-cache.js';
import { max, min, sum } from '../../domain/bigint.js';
import { type Address, type Hex, toHex } from '../../domain/hex.js';
import { goingTip, type Market, medianTip } from '../../domain/sending/fees.js';
import type { Call } from '../../domain/sending/intent.js';
import { systemClock } from '../system-clock.js';
import { codeAt, loadAbi, readWord } from './contracts.js';
import { unlessRefused } from './rpc-error.js';
import type { RpcPool } from './rpc-pool.js';
import { feeHistory, quantity, type receipt, toQuantity } from './rpc-schemas.js';

/** The fee history covers this many blocks, the number from which geth works out the tip that it advises. */
const FEE_HISTORY_BLOCKS = 20;
const MEDIAN_BLOCKS = 5;
/** Nodes advise a tip of one gwei when they have no recent transactions to go by. */
const QUIET_TIP = 1_000_000_000n;

export interface HeadPrices {
  /** The base fee is null on a chain that has none. */
  baseFee: bigint | null;
  gasLimit: bigint;
}

/**
 * Reads the price of gas so that it is not set by one answer, one outlying transaction, or our own fee bumps.
 *
 * - The node's advised tip is one opinion, and the tips that others paid lately are a second. The lower counts.
 * - Nodes base their advice on recent transactions. If there are too few for a second opinion, advice that may only
 *   repeat their tips does not raise ours.
 * - Where there is only one opinion and it has more than doubled, the gas price is asked for as another.
 */
export class GasMarket {
  private trustedTip = 0n;
  /** This map holds the gas that each of our transactions used, by block number and transaction hash. */
  private readonly ourGas = new Map<number, Map<Hex, bigint>>();

  constructor(private readonly rpc: RpcPool) {}

  noteOurs(blockNumber: number, txHash: Hex, gasUsed: bigint): void {
    this.ourGas.set(blockNumber, (this.ourGas.get(blockNumber) ?? new Map<Hex, bigint>()).set(txHash, gasUsed));
    for (const old of this.ourGas.keys()) if (old < blockNumber - FEE_HISTORY_BLOCKS) this.ourGas.delete(old);
  }

  /** `known` suggests whether the chain has a base fee. A newer head, which is being read meanwhile, has the last word. */
  async read(known: HeadPrices, newer?: Promise<HeadPrices>): Promise<Market> {
    if (known.baseFee === null) {
      const [price, head = known] = await Promise.all([this.gasPrice(), newer]);
      return head.baseFee === null ? { baseFee: null, tip: await this.corroborated([price], 0n) } : this.read(head);
    }

    const params = [toQuantity(FEE_HISTORY_BLOCKS), 'latest', [50]];
    const [history, advice, head = known] = await Promise.all([
      unlessRefused(this.rpc.call('eth_feeHistory', params, feeHistory)),
      unlessRefused(this.rpc.call('eth_maxPriorityFeePerGas', [], quantity)),
      newer,
    ]);
    const { baseFee: headBaseFee, gasLimit: blockGasLimit } = head;
    if (headBaseFee === null) return this.read(head);
    const baseFee = history?.baseFeePerGas.at(-1) ?? headBaseFee;
    // Some nodes build their gas price on the head's base fee, and others on the next block's.
    const lowerBaseFee = min(baseFee, headBaseFee);
    const advised = advice ?? max(0n, (await this.gasPrice()) - lowerBaseFee);

    const tips = history?.reward?.flat() ?? [];
    const median = medianTip(
      tips.filter((_, at) => {
        if (at < tips.length - MEDIAN_BLOCKS) return false;
        const ours = sum([...(this.ourGas.get((history?.oldestBlock ?? NaN) + at)?.values() ?? [])]);
        // A block is skipped if we used half of its gas, because its tip, the median by gas, is then our own.
        return ours === 0n || 2 * Number(ours) < (history?.gasUsedRatio?.[at] ?? 0) * Number(blockGasLimit);
      }),
    );
    const mayEcho = median === null && tips.some((tip) => tip >= advised);
    const opinion = mayEcho ? min(advised, max(this.trustedTip, QUIET_TIP)) : advised;
    return { baseFee, tip: await this.corroborated([median, opinion], lowerBaseFee) };
  }

  private async corroborated(opinions: (bigint | null)[], baseFee: bigint): Promise<bigint> {
    const going = goingTip(opinions);
    if (going.opinions > 1) return (this.trustedTip = going.tip);
    if (going.tip <= 2n * this.trustedTip) {
      // Only a tip with a second opinion raises the trusted tip, or wrong answers could double it again and again.
      this.trustedTip = min(this.trustedTip, going.tip);
      return going.tip;
    }
    const price = await unlessRefused(this.gasPrice(1));
    // The tip is capped at the gas price less the base fee, or at the whole gas price if that leaves nothing.
    const ceiling = price !== null && price > baseFee ? price - baseFee : price;
    return (this.trustedTip = goingTip([going.tip, ceiling]).tip);
  }

  private gasPrice(skip = 0): Promise<bigint> {
    return this.rpc.call('eth_gasPrice', [], quantity, skip);
  }
}

const GAS_PRICE_ORACLE = {
  address: '0x420000000000000000000000000000000000000f' as Address,
  abi: loadAbi('GasPriceOracle'),
};

const CODE_TRUSTED_MS = 60_000;
const OPERATOR_FEE_TRUSTED_MS = 5000;
/** Calls of about the same size share one reading of the operator fee. */
const GAS_STEP = 10_000n;
/** The L1 fee follows Ethereum's prices, which move while a transaction waits. */
const MARGIN_PERCENT = 25n;
/** The L1 fee is estimated before the nonce and fees are known, so placeholders of the same size are used. */
const PLACEHOLDERS = { nonce: 0xabcdef, maxFeePerGas: 0x123456789an, maxPriorityFeePerGas: 0xfedcba98n };

/** Estimates the L1 fee and the operator fee that an OP Stack chain charges beside gas. Elsewhere both are zero. */
export class RollupFees {
  private readonly hasOracle: TtlCache<null, boolean>;
  private readonly operatorFees: TtlCache<bigint, bigint>;

  constructor(private readonly rpc: RpcPool) {
    const options = { keepsFailures: false };
    const hasCode = async () => (await codeAt(rpc, GAS_PRICE_ORACLE.address)) !== '0x';
    this.hasOracle = new TtlCache(systemClock, CODE_TRUSTED_MS, hasCode, options);
    const operatorFee = (gas: bigint) => askOracle(rpc, 'getOperatorFee', gas);
    this.operatorFees = new TtlCache(systemClock, OPERATOR_FEE_TRUSTED_MS, operatorFee, options);
  }

  async reserveFor({ to, data, accessList }: Call, gasLimit: bigint): Promise<bigint> {
    if (!(await this.hasOracle.get(null))) return 0n;
    const { chainId } = this.rpc;
    const unsigned = Transaction.from({ type: 2, chainId, to, data, accessList, gasLimit, ...PLACEHOLDERS });
    const [l1Fee, operatorFee] = await Promise.all([
      askOracle(this.rpc, 'getL1Fee', toHex(unsigned.unsignedSerialized)),
      this.operatorFees.get(((gasLimit + GAS_STEP - 1n) / GAS_STEP) * GAS_STEP),
    ]);
    return (l1Fee * (100n + MARGIN_PERCENT)) / 100n + operatorFee;
  }
}

/** Asks the gas price oracle for a fee. A missing oracle or getter gives zero, as the chain has no such fee. */
export async function askOracle(rpc: RpcPool, getter: 'getL1Fee' | 'getOperatorFee', argument: Hex | bigint) {
  return BigInt((await readWord(rpc, GAS_PRICE_ORACLE, getter, [argument])) ?? 0);
}

/** Sums a receipt's L1 fee and operator fee. The latter comes from a formula that the Jovian upgrade changed. */
export function rollupFeePaid(mined: z.infer<typeof receipt>): bigint {
  const scaled = mined.gasUsed * (mined.operatorFeeScalar ?? 0n);
  const isJovian = mined.daFootprintGasScalar !== undefined && mined.daFootprintGasScalar !== null;
  return (mined.l1Fee ?? 0n) + (isJovian ? scaled * 100n : scaled / 1_000_000n) + (mined.operatorFeeConstant ?? 0n);
}

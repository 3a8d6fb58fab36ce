import { z } from 'zod';
import { Unavailable } from '../../../application/errors.js';
import type { ChainMoment, InteropChain, TankSimulation } from '../../../application/interop/interop-chain.js';
import type { Chain } from '../../../application/sending/chain.js';
import { joined, uint, wordAt, wordCount, wordsAt } from '../../../domain/abi-words.js';
import { max } from '../../../domain/bigint.js';
import { keccak, toHex, ZERO_ADDRESS, type Address, type Hex } from '../../../domain/hex.js';
import type { Place } from '../../../domain/interop/events.js';
import type { InteropMessage, Provider } from '../../../domain/interop/message.js';
import { accessListFor, MESSENGER, type Identifier } from '../../../domain/interop/protocol.js';
import type { Call } from '../../../domain/sending/intent.js';
import { ethCall } from '../contract-reader.js';
import type { RpcPool } from '../rpc-pool.js';
import { count, quantity } from '../rpc-schemas.js';
import { DRIPPIE_ABI, FEE_ORACLE_ABI, GAS_TANK_ABI, MESSENGER_ABI } from './interop-abi.js';

const FEE_ORACLE: Address = '0x420000000000000000000000000000000000000f';
/** As long as a claim's calldata, and harder to compress. */
const LIKE_A_CLAIM = joined(...Array.from({ length: 16 }, (_, word) => keccak(uint(word))));

const head = z.object({ number: count, timestamp: count, baseFeePerGas: quantity.nullish() });

const identifierOf = (origin: Address, { blockNumber, logIndex, time, chainId }: Place): Identifier => ({
  origin,
  blockNumber,
  logIndex,
  timestamp: time,
  chainId,
});

export class EvmInteropChain implements InteropChain {
  readonly chainId: number;
  readonly gasTank: Address | null;
  readonly drippie: Address | null;
  /** Where calls go. Only code that has checked for the contract makes one. */
  private readonly tank: Address;

  constructor(
    private readonly rpc: RpcPool,
    private readonly chain: Pick<Chain, 'estimate'>,
    { gasTank, drippie }: { gasTank?: Address; drippie?: Address },
    /** Simulations come from here. */
    private readonly caller: Address,
  ) {
    this.chainId = rpc.chainId;
    this.gasTank = gasTank ?? null;
    this.drippie = drippie ?? null;
    this.tank = gasTank ?? ZERO_ADDRESS;
  }

  async moment(): Promise<ChainMoment> {
    const { number, timestamp, baseFeePerGas } = await this.rpc.call('eth_getBlockByNumber', ['latest', false], head);
    return { blockNumber: number, time: timestamp, baseFee: baseFeePerGas ?? 0n };
  }

  async isExecuted(messageHash: Hex): Promise<boolean> {
    return (await this.read(MESSENGER, MESSENGER_ABI.encodeFunctionData('successfulMessages', [messageHash]))) !== 0n;
  }

  relayCall({ emission, payload }: Pick<InteropMessage, 'emission' | 'payload'>, payer: Provider | null): Call {
    const id = identifierOf(MESSENGER, emission);
    const data = payer
      ? GAS_TANK_ABI.encodeFunctionData('relayMessage', [id, payload, payer.provider, payer.chainId])
      : MESSENGER_ABI.encodeFunctionData('relayMessage', [id, payload]);
    return { to: payer ? this.tank : MESSENGER, data: toHex(data), accessList: accessListFor(id, payload) };
  }

  async simulateTankRelay(call: Call, { baseFee }: ChainMoment): Promise<TankSimulation> {
    const estimate = await this.chain.estimate(this.caller, call);
    if (!estimate.ok) return estimate;
    const [result, l1Fee] = await Promise.all([
      ethCall(this.rpc, { from: this.caller, ...call }),
      this.l1Fee(call.data),
    ]);
    if (!result.ok) return result;
    const nested = wordsAt(result.value, 1);
    if (!nested) throw new Unavailable(`There is no gas tank at ${this.tank} on chain ${this.chainId}`);
    // A node runs a call at a base fee of zero, so the tank's own figure is only a floor.
    const relayCost = max(BigInt(wordAt(result.value, 0)), estimate.gas * baseFee + l1Fee);
    return { ok: true, gas: estimate.gas, quote: { relayCost, nestedMessages: nested.length } };
  }

  async account(provider: Address, at: ChainMoment) {
    const [claimL1Fee, balance, pendingWithdrawal] = await Promise.all([
      this.l1Fee(LIKE_A_CLAIM),
      this.read(this.tank, GAS_TANK_ABI.encodeFunctionData('balanceOf', [provider]), at),
      this.read(this.tank, GAS_TANK_ABI.encodeFunctionData('withdrawals', [provider]), at, 1),
    ]);
    return { ...at, chainId: this.chainId, provider, claimL1Fee, balance, pendingWithdrawal };
  }

  async isAuthorized(provider: Address, messageHash: Hex, at: ChainMoment): Promise<boolean> {
    return (
      (await this.read(
        this.tank,
        GAS_TANK_ABI.encodeFunctionData('authorizedMessages', [provider, messageHash]),
        at,
      )) !== 0n
    );
  }

  claimCall({ place, payload }: { place: Place; payload: Hex }): Call {
    const id = identifierOf(this.tank, place);
    return {
      to: this.tank,
      data: toHex(GAS_TANK_ABI.encodeFunctionData('claim', [id, payload])),
      accessList: accessListFor(id, payload),
    };
  }

  /** Drippie says no by reverting. */
  async isDripDue(name: string): Promise<boolean> {
    const result = await ethCall(this.rpc, {
      to: this.drippie ?? ZERO_ADDRESS,
      data: DRIPPIE_ABI.encodeFunctionData('executable', [name]),
    });
    return result.ok && wordCount(result.value) === 1;
  }

  dripCall(name: string): Call {
    return {
      to: this.drippie ?? ZERO_ADDRESS,
      data: toHex(DRIPPIE_ABI.encodeFunctionData('drip', [name])),
      accessList: [],
    };
  }

  drippieBalance(): Promise<bigint> {
    return this.rpc.call('eth_getBalance', [this.drippie, 'latest'], quantity);
  }

  /** Zero on a chain with no oracle. */
  private async l1Fee(data: Hex): Promise<bigint> {
    const fee = await ethCall(this.rpc, {
      to: FEE_ORACLE,
      data: FEE_ORACLE_ABI.encodeFunctionData('getL1Fee', [data]),
    });
    return fee.ok && wordCount(fee.value) === 1 ? BigInt(fee.value) : 0n;
  }

  /** A missing contract is an outage: taken for a zero, it would pass for an answer. */
  private async read(to: Address, data: string, at?: ChainMoment, word = 0): Promise<bigint> {
    const result = await ethCall(this.rpc, { to, data }, at?.blockNumber);
    if (!result.ok || wordCount(result.value) <= word)
      throw new Unavailable(`The contract at ${to} on chain ${this.chainId} does not answer`);
    return BigInt(wordAt(result.value, word));
  }
}

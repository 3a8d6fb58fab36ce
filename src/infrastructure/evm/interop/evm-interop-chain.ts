import type { Interface } from 'ethers';
import { z } from 'zod';
import { Unavailable } from '../../../application/errors.js';
import type { InteropChain, LatestBlock, TankSimulation } from '../../../application/interop/ports.js';
import type { Chain } from '../../../application/sending/chain.js';
import { max } from '../../../domain/bigint.js';
import {
  type Address,
  addressToWord,
  byteLength,
  bytesAt,
  type Hex,
  joined,
  keccak,
  readUint,
  slice,
  toHex,
  uint,
  wordAt,
  wordCount,
  wordsAt,
  ZERO_ADDRESS,
} from '../../../domain/hex.js';
import type { Place } from '../../../domain/interop/events.js';
import type { GasProvider, InteropMessage } from '../../../domain/interop/message.js';
import { accessListFor, type Identifier, MESSENGER } from '../../../domain/interop/protocol.js';
import type { Call } from '../../../domain/sending/intent.js';
import { printable } from '../../../domain/text.js';
import { ethCall, loadAbi, revertReason } from '../contracts.js';
import { askOracle } from '../gas-prices.js';
import type { RpcPool } from '../rpc-pool.js';
import { count, quantity } from '../rpc-schemas.js';

const MESSENGER_ABI = loadAbi('L2ToL2CrossDomainMessenger');
const GAS_TANK_ABI = loadAbi('GasTank');
export const DRIPPIE_ABI = loadAbi('Drippie');

const PANIC = '0x4e487b71';

/** Gives a revert's error name or text. A target's revert passes through the messenger, so the name may be imitated. */
export function explainRevert(data: Hex | null): string {
  if (data && byteLength(data) === 36 && slice(data, 0, 4) === PANIC) return `Panic(${readUint(data, 4)})`;
  const known = data && byteLength(data) === 4 ? (MESSENGER_ABI.getError(data) ?? GAS_TANK_ABI.getError(data)) : null;
  return known?.name ?? revertReason(data) ?? 'reverted with no reason';
}

/** This sample gives an upper bound on a claim's L1 fee: it is as long as real calldata, and harder to compress. */
const SAMPLE_CLAIM_DATA = joined(...Array.from({ length: 16 }, (_, word) => keccak(uint(word))));

const head = z.object({ number: count, timestamp: count, baseFeePerGas: quantity.nullish() });

function identifierOf(origin: Address, { blockNumber, logIndex, time, chainId }: Place): Identifier {
  return { origin, blockNumber, logIndex, timestamp: time, chainId };
}

function selectorOf(abi: Interface, name: string): Hex {
  const fragment = abi.getFunction(name);
  if (!fragment) throw new Error(`The ABI has no function ${name}`);
  return toHex(fragment.selector);
}

// The calls that every message needs are encoded by hand, because ethers took a tenth of the CPU time under load.
const RELAY = selectorOf(MESSENGER_ABI, 'relayMessage');
const IS_EXECUTED = selectorOf(MESSENGER_ABI, 'successfulMessages');
const TANK_RELAY = selectorOf(GAS_TANK_ABI, 'relayMessage');
const IS_AUTHORIZED = selectorOf(GAS_TANK_ABI, 'authorizedMessages');
const CLAIM = selectorOf(GAS_TANK_ABI, 'claim');

/** Encodes a call that takes a log's identifier, its payload, and then any further words. */
function callWithLog(selector: Hex, id: Identifier, payload: Hex, ...words: Hex[]): Hex {
  const place = [id.blockNumber, id.logIndex, id.timestamp, id.chainId].map((field) => uint(field));
  const identifier = [addressToWord(id.origin), ...place];
  const payloadOffset = uint((identifier.length + 1 + words.length) * 32);
  const size = byteLength(payload);
  return joined(
    selector,
    ...identifier,
    payloadOffset,
    ...words,
    uint(size),
    payload,
    uint(0, (32 - (size % 32)) % 32),
  );
}

export class EvmInteropChain implements InteropChain {
  readonly chainId: number;
  readonly gasTank: Address | null;
  readonly drippie: Address | null;
  /** Calls to the gas tank go to this address. It is zero if there is no tank, so callers check `gasTank` first. */
  private readonly tank: Address;

  constructor(
    private readonly rpc: RpcPool,
    private readonly chain: Pick<Chain, 'estimate'>,
    { gasTank, drippie }: { gasTank?: Address; drippie?: Address },
    /** Relays are simulated as if they were sent from this address. */
    private readonly caller: Address,
  ) {
    this.chainId = rpc.chainId;
    this.gasTank = gasTank ?? null;
    this.drippie = drippie ?? null;
    this.tank = gasTank ?? ZERO_ADDRESS;
  }

  async latestBlock(): Promise<LatestBlock> {
    const { number, timestamp, baseFeePerGas } = await this.rpc.call('eth_getBlockByNumber', ['latest', false], head);
    return { blockNumber: number, time: timestamp, baseFee: baseFeePerGas ?? 0n };
  }

  async isExecuted(messageHash: Hex): Promise<boolean> {
    return (await this.read(MESSENGER, joined(IS_EXECUTED, messageHash))) !== 0n;
  }

  async messengerVersion(): Promise<string | null> {
    const result = await ethCall(this.rpc, { to: MESSENGER, data: MESSENGER_ABI.encodeFunctionData('version') });
    const text = result.ok ? bytesAt(result.value, 0) : null;
    return text && printable(Buffer.from(text.slice(2), 'hex').toString());
  }

  relayCall({ emission, payload }: Pick<InteropMessage, 'emission' | 'payload'>, payer: GasProvider | null): Call {
    const id = identifierOf(MESSENGER, emission);
    const data = payer
      ? callWithLog(TANK_RELAY, id, payload, addressToWord(payer.provider), uint(payer.chainId))
      : callWithLog(RELAY, id, payload);
    return { to: payer ? this.tank : MESSENGER, data, accessList: accessListFor(id, payload) };
  }

  async simulateTankRelay(call: Call, { baseFee }: LatestBlock): Promise<TankSimulation> {
    const estimate = await this.chain.estimate(this.caller, call);
    if (!estimate.ok) return estimate;
    const [result, l1Fee] = await Promise.all([
      ethCall(this.rpc, { from: this.caller, ...call }),
      askOracle(this.rpc, 'getL1Fee', call.data),
    ]);
    if (!result.ok) return result;
    const nested = wordsAt(result.value, 1);
    if (!nested) throw new Unavailable(`There is no gas tank at ${this.tank} on chain ${this.chainId}`);
    // A node simulates at a base fee of zero, so the relay cost that the gas tank reports is only a lower bound.
    const relayCost = max(BigInt(wordAt(result.value, 0)), estimate.gas * baseFee + l1Fee);
    return { ok: true, gas: estimate.gas, quote: { relayCost, nestedMessages: nested.length } };
  }

  async account(provider: Address, at: LatestBlock) {
    const [claimL1Fee, balance, pendingWithdrawal] = await Promise.all([
      askOracle(this.rpc, 'getL1Fee', SAMPLE_CLAIM_DATA),
      this.read(this.tank, GAS_TANK_ABI.encodeFunctionData('balanceOf', [provider]), at),
      this.read(this.tank, GAS_TANK_ABI.encodeFunctionData('withdrawals', [provider]), at, 1),
    ]);
    return { ...at, chainId: this.chainId, provider, claimL1Fee, balance, pendingWithdrawal };
  }

  async isAuthorized(provider: Address, messageHash: Hex, at: LatestBlock): Promise<boolean> {
    const data = joined(IS_AUTHORIZED, addressToWord(provider), messageHash);
    return (await this.read(this.tank, data, at)) !== 0n;
  }

  claimCall({ place, payload }: { place: Place; payload: Hex }): Call {
    const id = identifierOf(this.tank, place);
    const data = callWithLog(CLAIM, id, payload);
    return { to: this.tank, data, accessList: accessListFor(id, payload) };
  }

  /** Drippie's `executable` reverts, instead of returning false, when a drip is not due. */
  async isDripDue(name: string): Promise<boolean> {
    const data = DRIPPIE_ABI.encodeFunctionData('executable', [name]);
    const result = await ethCall(this.rpc, { to: this.drippie ?? ZERO_ADDRESS, data });
    return result.ok && wordCount(result.value) === 1;
  }

  dripCall(name: string): Call {
    const data = toHex(DRIPPIE_ABI.encodeFunctionData('drip', [name]));
    return { to: this.drippie ?? ZERO_ADDRESS, data, accessList: [] };
  }

  drippieBalance(): Promise<bigint> {
    return this.rpc.call('eth_getBalance', [this.drippie, 'latest'], quantity);
  }

  /** Reads one word from a contract. A missing contract counts as an outage, because zero would pass for an answer. */
  private async read(to: Address, data: string, at?: LatestBlock, word = 0): Promise<bigint> {
    const result = await ethCall(this.rpc, { to, data }, at?.blockNumber);
    if (!result.ok || wordCount(result.value) <= word)
      throw new Unavailable(`The contract at ${to} on chain ${this.chainId} does not answer`);
    return BigInt(wordAt(result.value, word));
  }
}

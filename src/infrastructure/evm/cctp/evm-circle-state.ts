import { setTimeout as sleep } from 'node:timers/promises';
import type { Interface } from 'ethers';
import type { CircleState } from '../../../application/cctp/receiver.js';
import type { FallbackCause } from '../../../domain/cctp/outcomes.js';
import { type Address, addressToWord, type Hex, wordToAddress, ZERO_ADDRESS } from '../../../domain/hex.js';
import { loadAbi, readWord } from '../contracts.js';
import type { RpcPool } from '../rpc-pool.js';
import { type LinkedContracts, XRESERVE_ABI } from './router-abi.js';
import { TRANSMITTER_ABI } from './transmitter.js';
const GATEWAY_ABI = loadAbi('GatewayWallet');
const MESSENGER_ABI = loadAbi('TokenMessengerV2');
const MINTER_ABI = loadAbi('TokenMinterV2');
const USDC_ABI = loadAbi('FiatToken');

/** A quote waits only this long for the source chain's node, because it can be made without that answer. */
const SOURCE_PATIENCE_MS = 2000;

/** Holds a chain's endpoints and the address of Circle's TokenMessenger on that chain. */
export interface CctpChain {
  rpc: RpcPool;
  tokenMessenger: Address;
}

/** Makes readers for one contract's getters. A reader gives null if the contract or the getter is missing. */
function gettersOf(rpc: RpcPool, address: Address | null, abi: Interface) {
  const word = async (getter: string, ...args: unknown[]) => address && readWord(rpc, { address, abi }, getter, args);
  const number = async (getter: string, ...args: unknown[]) => {
    const value = await word(getter, ...args);
    return value && BigInt(value);
  };
  return {
    number,
    isSet: async (getter: string, ...args: unknown[]) => Boolean(await number(getter, ...args)),
    isZero: async (getter: string, ...args: unknown[]) => (await number(getter, ...args)) === 0n,
    async address(getter: string, ...args: unknown[]) {
      const value = await word(getter, ...args);
      return value && wordToAddress(value);
    },
  };
}

const minterOf = ({ rpc, tokenMessenger }: CctpChain) =>
  gettersOf(rpc, tokenMessenger, MESSENGER_ABI).address('localMinter');

export class EvmCircleState implements CircleState {
  constructor(
    private readonly destination: CctpChain & { transmitter: Address; domain: number },
    /** A router names its own contracts. Any other route has the chain's, and no xReserve. */
    private readonly linked: () => Promise<LinkedContracts>,
    /** This map holds, by CCTP domain, the source chains that we have endpoints for. */
    private readonly sources = new Map<number, CctpChain>(),
  ) {}

  async depositObstacle(remoteDomain: number): Promise<FallbackCause | null> {
    const { xReserve, usdc } = await this.linked();
    const reserve = await this.xReserve();
    const { rpc } = this.destination;
    const gateway = reserve.address('gatewayWallet').then((address) => gettersOf(rpc, address, GATEWAY_ABI));
    const checks: [FallbackCause, Promise<boolean> | null][] = [
      ['unregistered', reserve.isZero('isRemoteDomainRegistered', remoteDomain)],
      ['no_token', usdc && reserve.isZero('getRemoteToken', remoteDomain, usdc)],
      ['paused', reserve.isSet('paused')],
      ['domain_paused', reserve.isSet('domainDepositsPaused', remoteDomain)],
      ['gateway_paused', gateway.then((getters) => getters.isSet('paused'))],
      ['denylisted', gateway.then((getters) => getters.isSet('isDenylisted', xReserve))],
    ];
    const holds = await Promise.all(checks.map(async ([, check]) => check));
    return checks.find((_, index) => holds[index])?.[0] ?? null;
  }

  async isBlocklisted(remoteDomain: number, remoteRecipient: Hex): Promise<boolean> {
    return (await this.xReserve()).isSet('isBlocklisted', remoteDomain, remoteRecipient);
  }

  async hasHookExecutor(remoteDomain: number): Promise<boolean> {
    return (await this.xReserve()).isSet('getRemoteDomainHookExecutor', remoteDomain);
  }

  async minting(): Promise<{ paused: boolean; allowance: bigint | null }> {
    const [transmitter, usdc, minter] = await Promise.all([
      this.transmitter(),
      this.usdc(),
      minterOf(this.destination),
    ]);
    const [allowance, isRemoved, ...pauses] = await Promise.all([
      minter && usdc.number('minterAllowance', minter),
      minter && usdc.isZero('isMinter', minter),
      ...[transmitter, usdc, gettersOf(this.destination.rpc, minter, MINTER_ABI)].map(({ isSet }) => isSet('paused')),
    ]);
    return { paused: pauses.includes(true), allowance: isRemoved ? 0n : allowance };
  }

  /** Circle sets one burn limit on all chains, so the destination's is used when the source chain cannot be asked. */
  async burnLimit(sourceDomain: number): Promise<bigint | null> {
    const { usdc } = await this.linked();
    if (!usdc) return null;
    const source = this.sources.get(sourceDomain);
    const patience = source && sleep(SOURCE_PATIENCE_MS, null, { ref: false });
    const own =
      source &&
      (await Promise.race([sourceBurnLimit(source, this.destination.domain, usdc).catch(() => null), patience]));
    if (typeof own === 'bigint') return own;
    const minter = gettersOf(this.destination.rpc, await minterOf(this.destination), MINTER_ABI);
    const limit = await minter.number('burnLimitsPerMessage', usdc);
    return limit === 0n ? null : limit;
  }

  async isBlacklisted(account: Address): Promise<boolean> {
    return (await this.usdc()).isSet('isBlacklisted', account);
  }

  async attesters(candidates: Address[]): Promise<{ enabled: Address[]; threshold: number } | null> {
    const transmitter = await this.transmitter();
    const threshold = await transmitter.number('signatureThreshold');
    const isEnabled = await Promise.all(candidates.map((address) => transmitter.isSet('isEnabledAttester', address)));
    if (threshold === null) return null;
    return { enabled: candidates.filter((_, at) => isEnabled[at]), threshold: Number(threshold) };
  }

  private async xReserve() {
    return gettersOf(this.destination.rpc, (await this.linked()).xReserve, XRESERVE_ABI);
  }

  private async usdc() {
    return gettersOf(this.destination.rpc, (await this.linked()).usdc, USDC_ABI);
  }

  private async transmitter() {
    const { rpc, transmitter } = this.destination;
    return gettersOf(rpc, (await this.linked()).transmitter ?? transmitter, TRANSMITTER_ABI);
  }
}

async function sourceBurnLimit(source: CctpChain, domain: number, usdc: Address): Promise<bigint | null> {
  const minter = gettersOf(source.rpc, await minterOf(source), MINTER_ABI);
  const token = await minter.address('getLocalToken', domain, addressToWord(usdc));
  return token && token !== ZERO_ADDRESS ? minter.number('burnLimitsPerMessage', token) : null;
}

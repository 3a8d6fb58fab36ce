import type { Router, SettlementSearch, Simulation } from '../../../application/cctp/router.js';
import type { Logger } from '../../../application/runtime.js';
import type { Chain } from '../../../application/sending/chain.js';
import type { RouterVariant } from '../../../domain/cctp/forward-params.js';
import { classifyRevert } from '../../../domain/cctp/reverts.js';
import type { Attested, Transfer } from '../../../domain/cctp/transfer.js';
import { checksummed, ZERO_WORD, type Address } from '../../../domain/hex.js';
import type { Call, Log } from '../../../domain/sending/intent.js';
import { revertReason } from '../abi.js';
import { ethCall, readWord } from '../contract-reader.js';
import { unlessRefused } from '../rpc-error.js';
import type { RpcPool } from '../rpc-pool.js';
import { count } from '../rpc-schemas.js';
import { detectRouter, type RouterFacts } from './detect-router.js';
import { encodeRelay, ROUTER_ABIS, routerEvents, TRANSMITTER_ABI, XRESERVE_ABI } from './router-abi.js';
import { findSettlingTransaction } from './settlement-search.js';

export interface RouterAddresses {
  router: Address;
  /** Used only until, or unless, the router names its own. */
  transmitter: Address;
  /** Simulations come from here, because the router may pay its caller. */
  caller: Address;
}

export class EvmRouter implements Router {
  readonly revertReason = revertReason;
  private detection: Promise<RouterFacts> | null = null;
  private transmitter: Address;

  constructor(
    private readonly rpc: RpcPool,
    private readonly chain: Pick<Chain, 'estimate' | 'receipt' | 'finalNumber'>,
    private readonly addresses: RouterAddresses,
    private readonly log: Logger,
  ) {
    this.transmitter = addresses.transmitter;
  }

  async variant(): Promise<RouterVariant> {
    return (await this.facts()).variant;
  }

  relayCall(variant: RouterVariant, bytes: Attested, relayFee: bigint): Call {
    return { to: this.addresses.router, data: encodeRelay(variant, bytes, relayFee), accessList: [] };
  }

  events(logs: Log[]) {
    return routerEvents(logs, this.addresses.router, this.transmitter);
  }

  async simulate(call: Call): Promise<Simulation> {
    const estimate = await this.chain.estimate(this.addresses.caller, call);
    return estimate.ok ? estimate : { ok: false, reason: revertReason(estimate.revertData) };
  }

  async askTransmitter({ message, attestation }: Attested) {
    await this.facts();
    const data = TRANSMITTER_ABI.encodeFunctionData('receiveMessage', [message, attestation]);
    const result = await ethCall(this.rpc, { from: this.addresses.router, to: this.transmitter, data });
    return result.ok ? null : { reason: revertReason(result.revertData) };
  }

  async isSettled(transfer: Pick<Transfer, 'id'> & Attested, block?: number): Promise<boolean> {
    const { router, caller } = this.addresses;
    const contract = { address: router, abi: ROUTER_ABIS.forwarded };
    const settled = await readWord(this.rpc, contract, 'settledTransfers', [transfer.id], block);
    if (settled) return settled !== ZERO_WORD;
    // A router with no getter still has its replay guard.
    const data = encodeRelay(await this.variant(), transfer, 0n);
    const result = await ethCall(this.rpc, { from: caller, to: router, data }, block);
    return !result.ok && classifyRevert(revertReason(result.revertData)).kind === 'settled';
  }

  async findSettlement(transfer: Pick<Transfer, 'id' | 'nonce'> & Attested): Promise<SettlementSearch> {
    await this.facts();
    const headNumber = await this.rpc.call('eth_blockNumber', [], count);
    // Read first, so that whatever is found at or below it can no longer change.
    const finalNumber = await this.chain.finalNumber(headNumber);
    if (!(await this.isSettled(transfer, headNumber))) return { headNumber, found: null };

    const contracts = { router: this.addresses.router, transmitter: this.transmitter };
    const txHash = await findSettlingTransaction(this.rpc, contracts, transfer.nonce, headNumber);
    const mined = txHash && (await this.chain.receipt(txHash));
    if (mined) {
      const { blockNumber } = mined.inclusion;
      const final = finalNumber !== null && blockNumber <= finalNumber;
      return { headNumber, found: { txHash, blockNumber, events: this.events(mined.logs), final } };
    }
    const final = finalNumber !== null && (await unlessRefused(this.isSettled(transfer, finalNumber))) === true;
    return { headNumber, found: { txHash: null, blockNumber: headNumber, events: [], final } };
  }

  async isRemoteDomainRegistered(remoteDomain: number): Promise<boolean> {
    const { xReserve } = await this.facts();
    if (!xReserve) return true;
    const contract = { address: xReserve, abi: XRESERVE_ABI };
    return (await readWord(this.rpc, contract, 'isRemoteDomainRegistered', [remoteDomain])) !== ZERO_WORD;
  }

  async isTransmitterPaused(): Promise<boolean> {
    await this.facts();
    const word = await readWord(this.rpc, { address: this.transmitter, abi: TRANSMITTER_ABI }, 'paused');
    return word !== null && word !== ZERO_WORD;
  }

  async isXReservePaused(remoteDomain: number): Promise<boolean> {
    const { xReserve } = await this.facts();
    if (!xReserve) return false;
    const contract = { address: xReserve, abi: XRESERVE_ABI };
    const pauses = await Promise.all([
      readWord(this.rpc, contract, 'paused'),
      readWord(this.rpc, contract, 'domainDepositsPaused', [remoteDomain]),
    ]);
    return pauses.some((word) => word !== null && word !== ZERO_WORD);
  }

  /** Asked for until it is known: the node may be down at the start. */
  private facts(): Promise<RouterFacts> {
    return (this.detection ??= this.detect().catch((error: unknown) => {
      this.detection = null;
      throw error;
    }));
  }

  private async detect(): Promise<RouterFacts> {
    const facts = await detectRouter(this.rpc, this.addresses.router);
    this.log.info(`Router ${checksummed(this.addresses.router)} has the ${facts.variant} ABI`);
    if (facts.transmitter && facts.transmitter !== this.transmitter) {
      this.log.warn(`TRANSMITTER_ADDRESS is not the router's transmitter; using ${checksummed(facts.transmitter)}`);
      this.transmitter = facts.transmitter;
    }
    if (!facts.xReserve)
      this.log.warn('The router does not name its xReserve, so transfers cannot be held for a pause');
    return facts;
  }
}

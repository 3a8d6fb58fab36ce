import type { Simulation } from '../../../application/cctp/receiver.js';
import type { Logger } from '../../../application/runtime.js';
import type { Rehearsal } from '../../../application/sending/chain.js';
import { BLACKLISTED, classifyRevert } from '../../../domain/cctp/reverts.js';
import type { Route } from '../../../domain/cctp/route.js';
import type { SearchResult } from '../../../domain/cctp/settling.js';
import type { Attested, Transfer } from '../../../domain/cctp/transfer.js';
import { classifyOutcome, namesNonce, type RouterVariant } from '../../../domain/cctp/xreserve.js';
import { type Address, addressToWord, checksummed, ZERO_ADDRESS, ZERO_WORD } from '../../../domain/hex.js';
import { type Call, type ExpectedLog, isMet } from '../../../domain/sending/intent.js';
import { ethCall, readWord, revertReason } from '../contracts.js';
import type { EvmChain } from '../evm-chain.js';
import type { RpcPool } from '../rpc-pool.js';
import {
  detectRouter,
  encodeRelay,
  FORWARD_TOPICS,
  RECOVERED_TOPIC,
  ROUTER_ABIS,
  routerEvents,
  type RouterFacts,
} from './router-abi.js';
import { SettlementSearch, type Settler } from './settlement-search.js';
import { mostGasOn, RECEIVED_TOPIC, tryTransmitter, verifyTransmitter } from './transmitter.js';

interface RouterAddresses {
  router: Address;
  /** The configured transmitter is used only until the router has reported the address of its own. */
  transmitter: Address;
  /** Simulations come from these wallets, because the router may pay its caller. */
  callers: Address[];
  /** The route of a router from `xrelay.yaml`. Its errors name its line, and its transmitter's domain is checked. */
  route?: Route;
}

/** Reads an XReserveRouter's state, simulates relays through it, and finds where it settled a transfer. */
export class EvmRouter {
  private detection: Promise<RouterFacts> | null = null;
  /** The router emits one of these logs when it deposits a transfer, and none of them when it falls back. */
  readonly forwardLog: ExpectedLog;
  transmitter: Address;
  /** Simulations try this wallet first, because it is the last one that USDC did not refuse as blacklisted. */
  private caller: Address;
  private readonly mostGas: () => Promise<bigint>;

  constructor(
    private readonly rpc: RpcPool,
    private readonly chain: EvmChain,
    private readonly addresses: RouterAddresses,
    private readonly log: Logger,
    private readonly search = new SettlementSearch(rpc, chain),
  ) {
    this.forwardLog = { address: addresses.router, topics: FORWARD_TOPICS };
    this.transmitter = addresses.transmitter;
    this.caller = addresses.callers[0] ?? ZERO_ADDRESS;
    this.mostGas = mostGasOn(chain);
  }

  get rehearsals() {
    return this.chain.rehearsals;
  }

  /** Throws Misconfigured if the address holds no router. */
  async variant(): Promise<RouterVariant> {
    return (await this.facts()).variant;
  }

  relayCall(variant: RouterVariant, bytes: Attested, relayFee: bigint): Call {
    return { to: this.addresses.router, data: encodeRelay(variant, bytes, relayFee), accessList: [] };
  }

  /** Simulates a call. It reports USDC's blacklist error only if every one of our wallets gets that error. */
  async simulate(call: Call): Promise<Simulation> {
    for (const caller of new Set([this.caller, ...this.addresses.callers])) {
      const estimate = await this.chain.estimate(caller, call);
      const simulation = estimate.ok ? estimate : { ok: estimate.ok, reason: revertReason(estimate.revertData) };
      if (simulation.ok) this.caller = caller;
      if (simulation.ok || simulation.reason !== BLACKLISTED) return simulation;
    }
    return { ok: false, reason: BLACKLISTED };
  }

  /** Runs a call with all the gas that it could have. Gives null if the node cannot show its logs. */
  async rehearse(call: Call): Promise<Rehearsal | null> {
    return this.chain.rehearse(this.caller, call, await this.mostGas());
  }

  /** Says whether a call would fall back whatever its gas, or gives null if the node cannot show that. */
  async wouldFallBack(call: Call): Promise<boolean | null> {
    const rehearsal = await this.rehearse(call);
    return rehearsal && rehearsal.ok && !isMet(this.forwardLog, rehearsal.logs);
  }

  async askTransmitter(bytes: Attested) {
    await this.facts();
    return tryTransmitter(this.rpc, this.transmitter, this.addresses.router, bytes);
  }

  async isSettled(transfer: Pick<Transfer, 'id'> & Attested, block?: number, rpc = this.rpc): Promise<boolean> {
    const { router } = this.addresses;
    const contract = { address: router, abi: ROUTER_ABIS.forwarded };
    const settled = await readWord(rpc, contract, 'settledTransfers', [transfer.id], block);
    if (settled) return settled !== ZERO_WORD;
    // A router without `settledTransfers` still reverts on a settled transfer, so a simulated relay shows the same.
    const data = encodeRelay(await this.variant(), transfer, 0n);
    const result = await ethCall(rpc, { from: this.caller, to: router, data }, block);
    return !result.ok && classifyRevert(revertReason(result.revertData)).kind === 'settled';
  }

  async findSettlement(transfer: Transfer, maySearch = true): Promise<SearchResult> {
    await this.facts();
    const { router } = this.addresses;
    const settler: Settler = {
      filters: [
        // If anyone but the router called the transmitter, its event shows only the mint and no settlement.
        { address: this.transmitter, topics: [RECEIVED_TOPIC, addressToWord(router), transfer.nonce] },
        { address: router, topics: [RECOVERED_TOPIC, transfer.nonce] },
      ],
      isSettled: (rpc, block) => this.isSettled(transfer, block, rpc),
      read: (logs) => {
        // A stranger's transaction may settle other transfers, so a lone outcome that names no nonce proves nothing.
        const events = routerEvents(logs, router, this.transmitter);
        return namesNonce(events, transfer.nonce) ? classifyOutcome(events, transfer.nonce) : null;
      },
    };
    return this.search.run(transfer, settler, maySearch);
  }

  /** Detects the router's variant and contracts. A failure is not cached, as the node may be down at the start. */
  facts(): Promise<RouterFacts> {
    return (this.detection ??= this.detect().catch((error: unknown) => {
      this.detection = null;
      throw error;
    }));
  }

  private async detect(): Promise<RouterFacts> {
    const { route } = this.addresses;
    const facts = await detectRouter(this.rpc, this.addresses.router, route && `${route.origin}: the contract`);
    if (route) await verifyTransmitter(this.rpc, facts.transmitter ?? this.transmitter, route);
    const log = this.log.child({ router: this.addresses.router, variant: facts.variant });
    log.info(`Router ${checksummed(this.addresses.router)} has the ${facts.variant} ABI`);
    if (facts.transmitter && facts.transmitter !== this.transmitter) {
      const configured = route ? `The transmitter of ${route.chain}` : 'TRANSMITTER_ADDRESS';
      log.warn(`${configured} is not the router's transmitter; using ${checksummed(facts.transmitter)}`);
      this.transmitter = facts.transmitter;
    }
    if (!facts.xReserve)
      log.warn('The router does not name its xReserve, so only a node with eth_simulateV1 can foresee a fallback');
    return facts;
  }
}

import { Interface } from 'ethers';
import type {
  Forecast,
  Foresight,
  PreparedCall,
  Receiver,
  RelayCall,
  Simulation,
} from '../../../application/cctp/receiver.js';
import { TtlCache } from '../../../application/ttl-cache.js';
import { hasWrapperHook } from '../../../domain/cctp/hook-data.js';
import { parseBurn, parseMessage } from '../../../domain/cctp/message.js';
import { classifyRevert, NONCE_USED, type RevertMeaning } from '../../../domain/cctp/reverts.js';
import type { Route } from '../../../domain/cctp/route.js';
import type { SearchResult } from '../../../domain/cctp/settling.js';
import type { Attested, Transfer } from '../../../domain/cctp/transfer.js';
import { type Address, bytesAt, wordToAddress, ZERO_ADDRESS, ZERO_WORD } from '../../../domain/hex.js';
import { isMet, returnsTrue } from '../../../domain/sending/intent.js';
import { systemClock } from '../../system-clock.js';
import { readWord, revertReason } from '../contracts.js';
import type { EvmChain } from '../evm-chain.js';
import type { RpcPool } from '../rpc-pool.js';
import { settlementInLogs } from './read-receipt.js';
import type { SettlementSearch, Settler } from './settlement-search.js';
import {
  encodeDelivery,
  mostGasOn,
  RECEIVED_TOPIC,
  TRANSMITTER_ABI,
  tryTransmitter,
  verifyTransmitter,
} from './transmitter.js';
import { wrapperFunction } from './wrapper-function.js';

// These receivers leave the replay guard to the transmitter: a transfer is settled once its nonce is used.
//
// - A plain mint calls the transmitter, whose reverts arrive unwrapped.
// - A wrapper calls the transmitter and then acts, all or nothing. Its reverts may come from code that the burner
//   chose and can imitate any other, so only the transmitter's own answer is believed.
// - Circle's CCTPHookWrapper takes calls only from its owner, and mints even if the hook fails.

const OWNABLE_ABI = new Interface(['function owner() view returns (address)']);
/** Circle's `relay` returns `(bool relaySuccess, bool hookSuccess, bytes hookReturnData)`. */
const [HOOK_SUCCESS, HOOK_RETURN_DATA] = [1, 2];
/** OpenZeppelin's `Ownable` reverts in the first way before its version 5, and in the second since. */
const NOT_OWNER = /^(Ownable: caller is not the owner|revert data 0x118cdaa7)/;

export interface MintClients {
  rpc: RpcPool;
  chain: EvmChain;
  search: SettlementSearch;
  wallets: Address[];
}

export class MintReceiver implements Receiver {
  readonly isRehearsed = false;
  private readonly verified: TtlCache<null, void>;

  constructor(
    protected readonly route: Route,
    protected readonly clients: MintClients,
  ) {
    // A failure is not kept, since the node may be down, or the contract not deployed yet.
    this.verified = new TtlCache(systemClock, Infinity, () => this.check(), { keepsFailures: false });
  }

  verify(): Promise<void> {
    return this.verified.get(null);
  }

  /** Gives the only account that may call the route's contract, or null if any of our wallets may. */
  onlyCaller(): Promise<Address | null> {
    return Promise.resolve(null);
  }

  async prepare(transfer: Transfer): Promise<PreparedCall> {
    await this.verify();
    const { contract: to, selector } = this.route;
    const call = { to, data: encodeDelivery(transfer, selector), accessList: [], from: await this.senderOf(transfer) };
    return { call, relayFee: 0n, offer: null, remoteDomain: null };
  }

  async simulate(call: RelayCall): Promise<Simulation> {
    const estimate = await this.clients.chain.estimate(call.from ?? this.anyWallet, call);
    return estimate.ok ? estimate : { ok: false, reason: revertReason(estimate.revertData) };
  }

  explain(reason: string | null, _transfer: Transfer): Promise<RevertMeaning> {
    return Promise.resolve(meaningAtTransmitter(reason));
  }

  askTransmitter(bytes: Attested) {
    const { kind, contract, transmitter } = this.route;
    const caller = kind === 'mint' ? (namedCaller(bytes) ?? this.anyWallet) : contract;
    return tryTransmitter(this.clients.rpc, transmitter, caller, bytes);
  }

  foresight(): Foresight {
    return { outcomeOf: (...asked) => this.foresee(...asked), obstacleAt: () => Promise.resolve(null) };
  }

  async isSettled({ nonce }: Transfer, rpc = this.clients.rpc, block?: number): Promise<boolean> {
    await this.verify();
    const used = await readWord(
      rpc,
      { address: this.route.transmitter, abi: TRANSMITTER_ABI },
      'usedNonces',
      [nonce],
      block,
    );
    return used !== null && used !== ZERO_WORD;
  }

  findSettlement(transfer: Transfer, maySearch: boolean): Promise<SearchResult> {
    const { transmitter } = this.route;
    const settler: Settler = {
      filters: [{ address: transmitter, topics: [RECEIVED_TOPIC, null, transfer.nonce] }],
      isSettled: (rpc, block) => this.isSettled(transfer, rpc, block),
      read: (logs) => settlementInLogs(logs, transfer, transmitter),
    };
    return this.clients.search.run(transfer, settler, maySearch);
  }

  protected get anyWallet(): Address {
    return this.clients.wallets[0] ?? ZERO_ADDRESS;
  }

  protected check(): Promise<void> {
    return verifyTransmitter(this.clients.rpc, this.route.transmitter, this.route);
  }

  protected senderOf(transfer: Transfer): Promise<Address | null> {
    return Promise.resolve(namedCaller(transfer));
  }

  protected foresee(_transfer: Transfer, _call: RelayCall, _isUntroubled: boolean): Promise<Forecast> {
    return Promise.resolve({ fallback: null });
  }
}

export class WrapperReceiver extends MintReceiver {
  protected readonly mostGas = mostGasOn(this.clients.chain);
  protected readonly owner = new TtlCache(systemClock, this.clients.rpc.intervalMs, async () => {
    const word = await readWord(this.clients.rpc, { address: this.route.contract, abi: OWNABLE_ABI }, 'owner');
    return word && wordToAddress(word);
  });

  /** Nothing shows whether a wrapper takes calls only from its owner, so an owner that is our wallet sends them all. */
  override async onlyCaller(): Promise<Address | null> {
    const owner = await this.owner.get(null);
    return owner && this.clients.wallets.includes(owner) ? owner : null;
  }

  override async explain(reason: string | null, transfer: Transfer): Promise<RevertMeaning> {
    const cause = await this.askTransmitter(transfer);
    if (cause) return meaningAtTransmitter(cause.reason);
    const code = NOT_OWNER.test(reason ?? '') && (await this.refusesUs()) ? 'not_owner' : 'wrapper_reverts';
    return { kind: 'wait', code, reason: reason ?? 'reverted with no reason' };
  }

  /** The burner's code can imitate the owner check, so the wrapper is called with a message that runs no such code. */
  private async refusesUs(): Promise<boolean> {
    const data = encodeDelivery({ message: '0x', attestation: '0x' }, this.route.selector);
    const result = await this.simulate({
      to: this.route.contract,
      data,
      accessList: [],
      from: await this.onlyCaller(),
    });
    return !result.ok && NOT_OWNER.test(result.reason ?? '');
  }

  protected override async check(): Promise<void> {
    await Promise.all([super.check(), wrapperFunction(this.clients.rpc, this.route)]);
  }

  protected override senderOf(): Promise<Address | null> {
    return this.onlyCaller();
  }

  /** A wrapper that catches the transmitter's failure would take gas and deliver nothing, so its log is expected. */
  protected override async foresee(transfer: Transfer, call: RelayCall, isUntroubled: boolean): Promise<Forecast> {
    const log = { address: this.route.transmitter, topics: [RECEIVED_TOPIC] };
    const expectation = { ...log, group: transfer.contract, ifUnmet: 'end', ifUnrehearsed: 'estimate' } as const;
    const rehearsal =
      !isUntroubled && (await this.clients.chain.rehearse(call.from ?? this.anyWallet, call, await this.mostGas()));
    if (!rehearsal || !rehearsal.ok || isMet(log, rehearsal.logs)) return { fallback: null, expectation };
    const meaning = await this.explain('the call succeeds without receiving the message', transfer);
    // A transfer fails only on a revert that repeats, and there was none.
    const obstacle =
      meaning.kind === 'final' ? ({ ...meaning, kind: 'wait', code: 'wrapper_reverts' } as const) : meaning;
    return { fallback: null, obstacle };
  }
}

export class HookWrapperReceiver extends WrapperReceiver {
  override onlyCaller(): Promise<Address | null> {
    return this.owner.get(null);
  }

  /** The sender rehearses a first try, and finds the gas that its hook needs. Only a try that came back is run here. */
  protected override async foresee(transfer: Transfer, call: RelayCall, isUntroubled: boolean): Promise<Forecast> {
    if (!hasWrapperHook(parseBurn(transfer.message).hookData)) return { fallback: null };
    const expectation = { trueAt: HOOK_SUCCESS, group: transfer.id, ifUnmet: 'end', ifUnrehearsed: 'end' } as const;
    const result =
      !isUntroubled && (await this.clients.chain.call(call.from ?? this.anyWallet, call, await this.mostGas()));
    if (!result || !result.ok || returnsTrue(expectation, result.value)) return { fallback: null, expectation };
    const detail = revertReason(bytesAt(result.value, HOOK_RETURN_DATA)) ?? undefined;
    return { fallback: 'hook', detail, expectation };
  }
}

/** At the transmitter, a used nonce means that the USDC was delivered. */
const meaningAtTransmitter = (reason: string | null): RevertMeaning =>
  reason === NONCE_USED ? { kind: 'settled' } : classifyRevert(reason);

function namedCaller({ message }: Attested): Address | null {
  const { destinationCaller } = parseMessage(message);
  return destinationCaller === ZERO_WORD ? null : wordToAddress(destinationCaller);
}

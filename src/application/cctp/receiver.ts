import type { FallbackCause } from '../../domain/cctp/outcomes.js';
import type { RevertMeaning } from '../../domain/cctp/reverts.js';
import type { SearchResult } from '../../domain/cctp/settling.js';
import type { Attested, Settlement, Transfer } from '../../domain/cctp/transfer.js';
import type { Assessment } from '../../domain/cctp/transition.js';
import type { RouterVariant } from '../../domain/cctp/xreserve.js';
import type { Address, Hex } from '../../domain/hex.js';
import type { Call, Expectation, IntentReport } from '../../domain/sending/intent.js';

export type Simulation = { ok: true; gas: bigint } | { ok: false; reason: string | null };

/** A relay names its wallet if only that one may send it. */
export type RelayCall = Call & { from?: Address | null };

export interface PreparedCall {
  call: RelayCall;
  relayFee: bigint;
  /** The most that the relay may take as its fee, or null if the contract pays none. */
  offer: bigint | null;
  /** The remote domain is null if the message asks for no deposit. */
  remoteDomain: number | null;
}

export interface Forecast {
  fallback: FallbackCause | null;
  /** The contract's own words about the fallback's cause. */
  detail?: string;
  /** A rehearsal has shown that the call would succeed and deliver nothing, for this reason. */
  obstacle?: Assessment;
  /** What the sender's rehearsal must show before it signs. A call with only one outcome needs nothing. */
  expectation?: Expectation;
}

/** `Foresight` predicts whether relays would fall back. It caches the chain's answers, so each pass makes a new one. */
export interface Foresight {
  /** Predicts whether a transfer's call would fall back. `isUntroubled` says that the transfer has met no trouble yet. */
  outcomeOf(transfer: Transfer, call: RelayCall, isUntroubled: boolean): Promise<Forecast>;
  /** Says why any deposit to this domain would fall back. */
  obstacleAt(remoteDomain: number): Promise<FallbackCause | null>;
}

/** A receiver is the destination contract as a relay sees it. Its chain reads throw Unavailable in an outage. */
export interface Receiver {
  /** Throws Misconfigured if the contracts on chain are not what the route says. */
  verify(): Promise<void>;
  /** Builds the call. It asks for `fee`, or for less if the burn does not offer that much. */
  prepare(transfer: Transfer, fee: bigint): Promise<PreparedCall>;
  simulate(call: RelayCall): Promise<Simulation>;
  /** Says what a relay's revert means, or gives null if the chain shows that the revert is out of date. */
  explain(reason: string | null, transfer: Transfer): Promise<RevertMeaning | null>;
  /** Simulates the receiver's call to the transmitter, to learn the hidden revert reason. Gives null on success. */
  askTransmitter(bytes: Attested): Promise<{ reason: string | null } | null>;
  foresight(): Foresight;
  /** Whether this replica's sender is rehearsing calls right now, and so would notice a fallback by itself. */
  readonly isRehearsed: boolean;
  isSettled(transfer: Transfer): Promise<boolean>;
  /** Finds the transaction that settled a transfer, in dozens of low-priority calls, or few if `maySearch` is false. */
  findSettlement(transfer: Transfer, maySearch: boolean): Promise<SearchResult>;
}

/** Reads the sender's reports with no call to a node, and so for any route, even one that has been removed. */
export interface ReceiptReader {
  /** Gives the transfer's settlement if the receipt proves one, and otherwise null. */
  settlementIn(receipt: Extract<IntentReport, { state: 'succeeded' }>, transfer: Transfer): Settlement | null;
  revertReason(data: Hex | null): string | null;
}

/** What a quote asks of a route's contract. Asking throws Unavailable in an outage. */
export interface QuoteReader {
  /** Gives the router's ABI, or null for a contract that is no XReserveRouter. */
  variant(): Promise<RouterVariant | null>;
  /** Gives the only account that may call the contract, or null if any of our wallets may. */
  onlyCaller(): Promise<Address | null>;
  /** Circle's contracts are read at the lowest priority, because anyone may ask for a quote. */
  circle: CircleState;
}

/** What the getters of Circle's contracts show. A getter that a contract lacks shows no obstacle. */
export interface CircleState {
  /** Says why xReserve would refuse every deposit to a remote domain, or gives null if it would not. */
  depositObstacle(remoteDomain: number): Promise<FallbackCause | null>;
  isBlocklisted(remoteDomain: number, remoteRecipient: Hex): Promise<boolean>;
  hasHookExecutor(remoteDomain: number): Promise<boolean>;
  minting(): Promise<{ paused: boolean; allowance: bigint | null }>;
  /** The most that one message may burn on a source chain, or null if that is not known. */
  burnLimit(sourceDomain: number): Promise<bigint | null>;
  isBlacklisted(account: Address): Promise<boolean>;
  /** Says which candidates the transmitter trusts as attesters and how many must sign, or null if it will not say. */
  attesters(candidates: Address[]): Promise<{ enabled: Address[]; threshold: number } | null>;
}

import type { Reorg } from '../../domain/chain/cursor.js';
import type { Address, Hex } from '../../domain/hex.js';
import type { EventOf, InteropEvent, Place } from '../../domain/interop/events.js';
import type {
  GasProvider,
  InteropMessage,
  InteropPolicy,
  InteropWait,
  MessageStatus,
} from '../../domain/interop/message.js';
import { CLAIM_SUBJECT, type Refund } from '../../domain/interop/refund.js';
import type { Obligations, RelayQuote, TankAccount } from '../../domain/interop/tank.js';
import type { Call, Try } from '../../domain/sending/intent.js';
import type { AdminLog } from '../admin-log.js';
import type { Page } from '../listing.js';
import type { Runtime, Transaction, UnitOfWork } from '../runtime.js';
import type { Intents } from '../sending/intents.js';
import type { NoticeStore } from './notice-ports.js';
import type { InteropMetrics } from './telemetry.js';

export const RELAY_POOL = 'interop-relay';
export const CLAIM_POOL = 'interop-claim';

// Each chain has its own loops, so that a chain which is down delays no other.
export const relayLoop = (chainId: number | bigint): string => `interop:relay:${chainId}`;
export const claimLoop = (chainId: number): string => `interop:claim:${chainId}`;

/** All the ports of the lane, from which each use case picks its own. The stores here work outside any transaction. */
export interface InteropContext extends Runtime, InteropStores {
  policy: InteropPolicy & { sponsored: 'all' | { chainId: number; target: Address }[] };
  /** The chains of the dependency set, by chain id. */
  chains: ReadonlyMap<number, InteropChain>;
  relayWallets: Address[];
  claimWallets: Address[];
  /** Whether changes are put in the outbox. */
  hasWebhook: boolean;
  unitOfWork: UnitOfWork<InteropPorts>;
  metrics: InteropMetrics;
  /** Turns revert data into a reason that people can read. */
  explain(revertData: Hex | null): string;
}

export interface LatestBlock {
  blockNumber: number;
  /** The block's timestamp, in seconds. */
  time: number;
  baseFee: bigint;
}

export type TankSimulation = { ok: true; gas: bigint; quote: RelayQuote } | { ok: false; revertData: Hex | null };

/** One chain's messenger, gas tank and Drippie. A method that asks the chain throws Unavailable in an outage. */
export interface InteropChain {
  readonly chainId: number;
  readonly gasTank: Address | null;
  readonly drippie: Address | null;
  latestBlock(): Promise<LatestBlock>;
  isExecuted(messageHash: Hex): Promise<boolean>;
  /** Gives what the messenger's `version()` returns, or null if it has no such function. */
  messengerVersion(): Promise<string | null>;

  /** Builds the relay call: through the gas tank if there is a payer, and otherwise straight to the messenger. */
  relayCall(message: Pick<InteropMessage, 'emission' | 'payload'>, payer: GasProvider | null): Call;
  simulateTankRelay(call: Call, at: LatestBlock): Promise<TankSimulation>;
  account(provider: Address, at: LatestBlock): Promise<TankAccount>;
  isAuthorized(provider: Address, messageHash: Hex, at: LatestBlock): Promise<boolean>;
  claimCall(receipt: { place: Place; payload: Hex }): Call;

  isDripDue(name: string): Promise<boolean>;
  dripCall(name: string): Call;
  drippieBalance(): Promise<bigint>;
}

/** Keeps the providers whose chain has a gas tank, each of them once. */
export function providersWithTanks({ chains }: Pick<InteropContext, 'chains'>, named: GasProvider[]): GasProvider[] {
  const distinct = new Map(named.map((each) => [`${each.chainId}:${each.provider}`, each]));
  return [...distinct.values()].filter(({ chainId }) => chains.get(chainId)?.gasTank);
}

export interface InteropEventStore {
  /** Stores the events that are new. `position` is the index of an event's log within its transaction. */
  add(events: { position: number; event: InteropEvent }[]): Promise<void>;
  /** Moves a chain's events from a block on into history, and returns them. */
  orphan(reorg: Reorg): Promise<InteropEvent[]>;
  /** Gives the first block of a chain's newest `count` events, or null if it has fewer. */
  firstBlockOfNewest(chainId: number, count: number): Promise<number | null>;
  about(messageHashes: Hex[]): Promise<Map<Hex, InteropEvent[]>>;
  /** Finds the relay of the message with this hash, or the relays in the transaction with this hash. */
  relays(hash: Hex): Promise<EventOf<'relayed'>[]>;
  obligations(account: TankAccount, expirySeconds: number): Promise<Obligations>;
  /** Gives the names of the chain's drips whose configuration mentions one of the wallets. */
  dripsFor(chainId: number, wallets: Address[]): Promise<string[]>;
}

export interface DueMessage {
  message: InteropMessage;
  /** The hash of an earlier message of the same root that must end before this one is relayed. */
  behind: Hex | null;
}

export interface InteropMessageStore {
  find(hashes: Hex[]): Promise<InteropMessage[]>;
  /** Gives the source chains that have a message due for the destination. */
  dueSources(destination: number, now: number, except: Hex[]): Promise<number[]>;
  /** Gives due messages. If there are too many, untried ones are preferred, and then those due the longest. */
  due(source: number, destination: number, now: number, except: Hex[], limit: number): Promise<DueMessage[]>;
  /** Inserts or updates the messages, and raises the version of each. */
  save(messages: InteropMessage[]): Promise<void>;
  /** Sets the root and depth of these messages, and of all that descend from them. */
  traceLineage(hashes: Hex[]): Promise<void>;
  /**
   * Makes the selected waiting messages due, and gives their destination chains. It passes over one that another
   * transaction holds, which is checked again after its backoff. Only a selection by chain waits for the lock.
   */
  wake(which: WaitingMessages, now: number): Promise<bigint[]>;
  /** Locks the messages whose try is not yet sent and names a log from before `time`, in seconds. It skips locked ones. */
  lockQueuedFromBefore(time: number, limit: number): Promise<InteropMessage[]>;
}

/** Selects the messages that wait for their turn, for their parent's claim, for a tank's funds or for a sponsor. */
export type WaitingMessages = { roots: Hex[] } | { childrenOf: Hex[] } | 'tank_funds' | { chainIds: number[] };

export interface RefundStore {
  find(hashes: Hex[]): Promise<Refund[]>;
  /** Gives the refunds that are due. A refund waits for its parent's, because the parent's claim authorizes it. */
  due(chainId: number, now: number, limit: number): Promise<Refund[]>;
  save(refunds: Refund[]): Promise<void>;
}

export const ATTEMPT_RESULTS = ['queued', 'sent', 'succeeded', 'reverted', 'too_costly', 'dropped'] as const;

export interface InteropAttempt {
  messageHash: Hex;
  kind: 'relay' | 'claim';
  number: number;
  at: number;
  result: (typeof ATTEMPT_RESULTS)[number];
  /** The transaction's hash is null for an attempt that was only simulated. */
  txHash: Hex | null;
  error: string | null;
}

/** Makes the history entry for a try of a relay or a claim, before it has a transaction. */
export function attemptOf({ subject, number }: Try, at: number, result: InteropAttempt['result']): InteropAttempt {
  const kind = subject.kind === CLAIM_SUBJECT ? 'claim' : 'relay';
  return { messageHash: subject.id as Hex, kind, number, at, result, txHash: null, error: null };
}

export interface AttemptLog {
  /** Inserts or updates the attempts. An attempt that is already stored keeps its original time. */
  record(attempts: InteropAttempt[]): Promise<void>;
  /** Gives our wallets that signed any of the transactions, including those of other replicas and of retired keys. */
  signersOf(txHashes: Hex[]): Promise<Address[]>;
}

export const DRIP_SUBJECT = 'interop:drip';

export interface DripStore {
  /** Marks a drip as running and gives the try for that run, or null if a run is already under way. */
  begin(chainId: number, name: string): Promise<Try | null>;
  /** Marks a run as ended and gives its drip, or null if that run had already ended. */
  end(run: Try): Promise<{ chainId: number; name: string } | null>;
}

interface InteropStores {
  events: InteropEventStore;
  messages: InteropMessageStore;
  refunds: RefundStore;
}

/**
 * Writers lock the messages that they change, so chains wait for each other only over a message that they share.
 * To rule out deadlocks, a transaction calls `enter`, then one of `messages`, `forIndexing` and `freeMessages`, and then
 * `accounts`, each at most once. A message's lock covers its refund, and every lock lasts until the commit.
 */
export interface InteropLocks {
  /** Version 0.1.0 takes one lock for the whole lane. This shares that lock, so it waits only for such a replica. */
  enter(): Promise<void>;
  messages(hashes: Hex[]): Promise<void>;
  /** Also locks messages that are not stored yet, and the parents and descendants of those in `sent`. */
  forIndexing(hashes: Hex[], sent: Hex[]): Promise<void>;
  /** Locks those that nobody holds, without waiting, and gives their hashes. */
  freeMessages(hashes: Hex[]): Promise<Set<Hex>>;
  /** Keeps other transactions from reserving the money of these gas tank accounts. */
  accounts(accounts: GasProvider[]): Promise<void>;
}

/** The ports that a database transaction of the lane can use. */
export interface InteropPorts extends InteropStores {
  locks: InteropLocks;
  notices: NoticeStore;
  attempts: AttemptLog;
  drips: DripStore;
  intents: Intents;
  adminLog: AdminLog;
}

export type InteropTransaction = Transaction<InteropPorts>;

export interface MessageFilter {
  status?: MessageStatus;
  waitingFor?: InteropWait;
  refund?: Refund['status'];
  source?: number;
  destination?: number;
  sender?: Address;
  target?: Address;
  root?: Hex;
  /** The hash of the transaction that last sent the message. */
  txHash?: Hex;
  cursor?: string;
  limit: number;
}

export interface Backlog {
  relays: number;
  refunds: number;
  waits: { code: InteropWait; messages: number; oldestSince: number }[];
}

/** Answers the queries of the API and the gauges. No decision to relay rests on it. */
export interface MessageIndex {
  /** Finds messages, last indexed first. A payload is left out, as its sender can make it as large as they like. */
  search(filter: MessageFilter): Promise<Page<Omit<InteropMessage, 'payload'>>>;
  attemptsOf(hash: Hex): Promise<(InteropAttempt & { relayer: Address | null })[]>;
  backlog(): Promise<Backlog>;
  /** Sums a provider's indexed events, so the totals cover only the time since the chain's `startBlock`. */
  tankTotals(
    tank: GasProvider,
  ): Promise<Record<'deposited' | 'claimed' | 'withdrawn', bigint> & { authorizations: number }>;
}

import type { SourceContracts, Speed } from '../../domain/cctp/domains.js';
import type { ForwardState } from '../../domain/cctp/hook-data.js';
import type { BurnTx, Job, JobStatus, Serving } from '../../domain/cctp/job.js';
import type { RemoteAttestation } from '../../domain/cctp/last-mile.js';
import type { PollLoad } from '../../domain/cctp/poll-delay.js';
import type { DueJobs, PollPolicy } from '../../domain/cctp/poll-schedule.js';
import type { FeeRates } from '../../domain/cctp/quote.js';
import type { Route, RouteRule } from '../../domain/cctp/route.js';
import type { Attested, Deployment, RelayPolicy, Transfer } from '../../domain/cctp/transfer.js';
import type { WaitCode } from '../../domain/cctp/wait-codes.js';
import type { Address, Hex } from '../../domain/hex.js';
import type { AdminLog } from '../admin-log.js';
import type { Page } from '../listing.js';
import type { Runtime, Transaction, UnitOfWork } from '../runtime.js';
import { type Intents, reportsLoop } from '../sending/intents.js';
import type { Ledger } from '../sending/sender-store.js';
import type { EventStore, FailedDeliveries } from './event-ports.js';
import type { GasPrices } from './gas-prices.js';
import type { QuoteReader, ReceiptReader, Receiver } from './receiver.js';
import type { CctpMetrics } from './telemetry.js';

export type IrisFailure =
  | { kind: 'rate_limited'; retryAfterMs: number | null }
  /** `status` is null unless the fault was an HTTP status. */
  | { kind: 'error'; status: number | null; detail: string };

export type IrisMessages =
  | { kind: 'not_found' }
  | {
      kind: 'found';
      complete: (Attested & { forwardState?: ForwardState })[];
      /** Iris seldom names a pending burn's `parties`, which are its sender and its recipient as words. */
      pending: { delayReason: string | null; speed?: Speed; parties?: Hex[] }[];
    };

export type DomainPair = { sourceDomain: number; destinationDomain: number };

/** Circle's attestation service. Each call is one request, and none throws. */
export interface Iris {
  messages(burn: BurnTx): Promise<IrisMessages | IrisFailure>;
  fees(pair: DomainPair): Promise<{ kind: 'fees'; rates: FeeRates } | IrisFailure>;
  /** Asks how much all fast burns together may still transfer, in USDC's smallest unit. */
  fastAllowance(): Promise<{ kind: 'allowance'; allowance: bigint } | IrisFailure>;
  /** The addresses of the keys that sign CCTP v2 messages. */
  attesters(): Promise<{ kind: 'attesters'; addresses: Address[] } | IrisFailure>;
  reattest(nonce: Hex): Promise<{ kind: 'accepted' | 'refused' } | IrisFailure>;
}

/** Circle's API for xReserve. A call is one request, and never throws. */
export interface XReserveApi {
  /** Lists the attestations of one transaction's deposits. The list is empty until Circle has signed them. */
  attestations(txHash: Hex): Promise<{ kind: 'found'; attestations: RemoteAttestation[] } | IrisFailure>;
}

export type Posting = Pick<Job, 'traceparent' | 'poster' | 'claims'>;

export interface JobStore {
  /** Stores a new job, or returns false if there already is one for the domain and any spelling of the hash. */
  create(burn: BurnTx, deployment: Deployment, now: number, post?: Posting): Promise<boolean>;
  /** Returns the jobs of every domain that the hash was posted under, in any spelling that the domain allows. */
  withHash(txHash: string): Promise<Job[]>;
  /** Lists the ids of the due jobs that are tied to one of these routers, at most `limit` in each queue. */
  due(routers: Deployment[] | 'any', now: number, limit: number, except: string[]): Promise<DueJobs<string>>;
  /** Counts the jobs that are being polled. A count stops at 100,000, where more would change no schedule. */
  pollLoad(): Promise<PollLoad>;
  /** Gives the first time after `now` at which a job is due for a poll. */
  nextPollAfter(now: number): Promise<number | null>;
  countByStatus(): Promise<Partial<Record<JobStatus, number>>>;
  /** Counts the jobs that count against `MAX_OPEN_JOBS`: those that are not confirmed, failed or held. */
  countOpen(): Promise<number>;
  /** Counts the open jobs that one client has posted. */
  countOpenOf(client: string): Promise<number>;
  /** Says whether at least this many open jobs are ones that cannot be displaced. */
  hasUndisplaceable(count: number): Promise<boolean>;
  /** Lists the posters that have more than `few` displaceable jobs, and over half as many as the one that has most. */
  floodingPosters(few: number): Promise<Job['poster'][]>;
  /** Locks displaceable jobs that nobody has locked and returns their ids: the oldest of `posters`, then of anyone. */
  lockDisplaceable(limit: number, posters: Job['poster'][]): Promise<string[]>;
  /** Locks jobs until the transaction ends. Their transfers must be locked first, so that writers cannot deadlock. */
  lock(ids: string[]): Promise<Job[]>;
  save(jobs: Job[]): Promise<void>;
  /** Lets a search find locked jobs, given by id, by words that no transfer of theirs holds, such as a rejected sender. */
  fileUnder(words: Map<string, Hex[]>): Promise<void>;
}

export interface TransferStore {
  /** Ties transfers to a job, storing those that are new. Returns the new ones' ids. */
  add(entries: { jobId: string; transfer: Transfer }[]): Promise<Hex[]>;
  ofJobs(jobIds: string[]): Promise<Map<string, Transfer[]>>;
  jobIdsOf(ids: Hex[]): Promise<string[]>;
  /** Lists the transfers of the file's routes whose try is with the sender and not signed yet. */
  unsigned(): Promise<Transfer[]>;
  /** Lists the transfers that nothing admits, of those that have been held for that since this time or later. */
  notAllowedSince(time: number): Promise<Transfer[]>;
  /** Lists the final forwards for which Circle's xReserve attestation is due to be asked, longest overdue first. */
  dueForLastMile(now: number, limit: number): Promise<Transfer[]>;
  lock(ids: Hex[]): Promise<Transfer[]>;
  /** Saving raises each transfer's version. */
  save(transfers: Transfer[]): Promise<void>;
}

/** A transfer queue lists the transfers that wait for work on one receiver. */
export interface TransferQueue {
  /** Lists the transfers that are due for the submitter, largest first, but for those in the sender's queue. */
  due(now: number, limit: number): Promise<Transfer[]>;
  /** Lists the transfers that wait in the sender's queue and are due for a look, longest overdue first. */
  dueInQueue(now: number, limit: number): Promise<Transfer[]>;
  /** Lists the due transfers that someone else has settled. The newest that are not confirmed yet come first. */
  dueForSearch(now: number, limit: number): Promise<Transfer[]>;
  /** Makes every held transfer due, those that nothing admits too. */
  wakeHeld(now: number): Promise<void>;
  /** Lists the xReserve domains of unmined tries, leaving out those that met a pause before `pausedAfter`. */
  domainsInFlight(pausedAfter: number): Promise<number[]>;
  inFlightTo(remoteDomain: number, pausedAfter: number): Promise<Transfer[]>;
  /** Says whether a transfer waits for the budget of this payer. */
  waitsForBudgetOf(payer: string): Promise<boolean>;
}

export interface Cooldown {
  since: number;
  until: number;
}

/** Stores how long Iris has blocked us, so that the block outlives a restart and binds every replica. */
export interface CooldownStore {
  current(now: number): Promise<Cooldown | null>;
  extend(cooldown: Cooldown): Promise<void>;
}

/** An answer from Iris that replicas share. Any may want it, but only the poller asks, to keep to Iris's rate limit. */
export interface AskedOfIris<Value> {
  read(): Promise<{ value: Value | null; fetchedAt: number | null; wanted: boolean }>;
  want(): Promise<void>;
  /** Stores Iris's answer. A null value keeps the value that was stored before. */
  answer(value: Value | null, now: number): Promise<void>;
}

/** Circle's fees, for each pair of domains. */
export interface FeeStore {
  of(pair: DomainPair): AskedOfIris<FeeRates>;
  wanted(): Promise<DomainPair[]>;
}

/** What a transaction of the CCTP lane can touch. */
export interface CctpPorts {
  jobs: JobStore;
  transfers: TransferStore;
  events: EventStore;
  failedDeliveries: FailedDeliveries;
  intents: Intents;
  adminLog: AdminLog;
}

export type CctpTransaction = Transaction<CctpPorts>;

/** A job matches a search if any one of these clues does. */
export interface JobClues {
  burnTxHashes: string[];
  /** A destination's transaction, a CCTP nonce, a sender, or a recipient of any kind. */
  word: Hex | null;
  transferIds: Hex[];
  reference: string | null;
}

/** A client's history can be narrowed by any of these at once. The parties are padded to 32 bytes. */
export interface HistoryFilter {
  client: string;
  reference?: string;
  sender?: Hex;
  recipient?: Hex;
  status?: JobStatus;
  cursor?: string;
  limit: number;
}

export interface JobFilter {
  clues?: JobClues;
  status?: JobStatus;
  waitingFor?: WaitCode;
  cursor?: string;
  limit: number;
}

export interface WaitGroup {
  code: WaitCode;
  jobs: number;
  oldestSince: number;
}

export interface RouteWaitGroup extends Omit<WaitGroup, 'jobs'> {
  route: string;
  chainId: number;
  transfers: number;
}

export interface ActivityMinute {
  at: number;
  confirmed: number;
  /** The median and p95 measure the time from attestation to confirmation, and are null for a minute with no relay. */
  medianSeconds: number | null;
  p95Seconds: number | null;
}

/** The index answers operators' questions across jobs. No decision rests on it. */
export interface JobIndex {
  /** Lists the matching jobs, newest first. */
  search(filter: JobFilter, now: number): Promise<Page<Job>>;
  /** Lists one client's matching jobs, newest first. */
  history(filter: HistoryFilter): Promise<Page<Job>>;
  /** Groups the open jobs by what they wait for, longest wait first. */
  waits(now: number): Promise<WaitGroup[]>;
  /** Groups the open transfers by route, chain and what they wait for, longest wait first. */
  routeWaits(now: number): Promise<RouteWaitGroup[]>;
  /** Lists the relay activity of each recent minute, oldest first, including minutes in which nothing happened. */
  activity(now: number, minutes: number): Promise<ActivityMinute[]>;
  webhookBacklog(): Promise<{ events: number; oldestAt: number | null }>;
}

export const CCTP_POOL = 'cctp';
export const POLL_LOOP = 'cctp:poll';
export const SUBMIT_LOOP = 'cctp:submit';
export const SEARCH_LOOP = 'cctp:search';
/** Each contract that is served has a submitter and a search of its own, so that a dead chain delays no other. */
export const loopOf = (loop: string, { chainId, contract }: Deployment): string => `${loop}:${chainId}:${contract}`;
export const LAST_MILE_LOOP = 'cctp:last-mile';
export const CONFIRM_LOOP = reportsLoop(CCTP_POOL);

export interface CctpSettings {
  serving: Serving;
  /** Circle's contracts on each EVM source chain, by domain. */
  sources: ReadonlyMap<number, SourceContracts>;
  polling: PollPolicy & { cooldownMs: number };
  /** This is the policy of the variables. A route's own policy differs only in what its examination needs. */
  relaying: RelayPolicy;
  limits: { openJobs: number; eventStreams: number };
}

/** The stores beside `unitOfWork` work outside any transaction. */
export interface CctpStores extends Omit<CctpPorts, 'intents'> {
  unitOfWork: UnitOfWork<CctpPorts>;
  fees: FeeStore;
  fastAllowance: AskedOfIris<bigint>;
  cooldown: CooldownStore;
  index: JobIndex;
}

/** One contract on one chain, with the routes that call it. Only plain mints can share a contract. */
export interface ServedContract {
  routes: [Route, ...Route[]];
  queue: TransferQueue;
  receiver: Receiver;
  forQuotes: QuoteReader;
  /** The price of gas is null unless the route's fee follows it. */
  gasPrices: GasPrices | null;
  /** Finds the nonce of the xReserve deposit that a final forward made, or gives null if its receipt shows none. */
  depositNonceOf(transfer: Transfer): Promise<Hex | null>;
  /** Says what would hold up a new relay on the chain, from any wallet or from the one that is given. */
  senderObstacle(from: Address | null): Promise<'paused' | 'fee_cap' | 'funds' | null>;
}

/** `CctpContext` holds all the ports of the CCTP lane. Each use case picks the ones that it needs. */
export interface CctpContext extends Runtime, CctpSettings, CctpStores {
  iris: Iris;
  /** Circle's xReserve API is null when no deposit is to be followed. */
  xReserveApi: XReserveApi | null;
  served: ServedContract[];
  receipts: ReceiptReader;
  /** The addresses of the lane's pool, which is the same on every chain. */
  wallets: Address[];
  /** Gives our routes, and then those that other replicas are serving now. */
  liveRoutes(): Promise<RouteRule[]>;
  /** Says whether a replica of version 0.1.0 has run lately. Its sender does not rehearse a call's outcome. */
  mayHaveOldSender(): Promise<boolean>;
  metrics: CctpMetrics;
  ledger: Ledger;
}

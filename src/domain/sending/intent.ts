import { type Address, type Hex, wordAt, wordCount, ZERO_WORD } from '../hex.js';
import type { Waiting } from '../waiting.js';

export type AccessList = { address: Address; storageKeys: Hex[] }[];

export interface Call {
  to: Address;
  data: Hex;
  accessList: AccessList;
}

export interface Log {
  address: Address;
  topics: Hex[];
  data: Hex;
}

/** A basis is a source block, on any chain. If it is reorged out, the call that rests on it is invalid. */
export interface Basis {
  chainId: number;
  blockNumber: number;
  blockHash: Hex;
}

/** A log from this address, with one of these as its first topic. Only `eth_simulateV1` can show it. */
export interface ExpectedLog {
  address: Address;
  topics: Hex[];
}

/** The word at this index of what the call returns must not be zero. `eth_call` shows it. */
interface ExpectedResult {
  trueAt: number;
}

/**
 * What a call must show to be worth sending. A contract that catches its own failures succeeds either way, so an
 * estimate cannot tell the two apart. Only a rehearsal can, at the gas limit to be signed.
 */
export type Expectation = (ExpectedLog | ExpectedResult) & ExpectationTerms;

interface ExpectationTerms {
  /** Calls of one group depend on the same state, so one of them is rehearsed for all while they wait to be mined. */
  group: string;
  /** Whether the intent ends or is sent anyway when no gas limit makes the call meet the expectation. */
  ifUnmet: 'end' | 'send';
  /** What to do on a node that cannot rehearse: end the intent, trust the estimate, or sign with all of `maxGas`. */
  ifUnrehearsed: 'end' | 'estimate' | 'most_gas';
}

export const isMet = ({ address, topics }: ExpectedLog, logs: Log[]): boolean =>
  logs.some((log) => log.address === address && topics.some((topic) => topic === log.topics[0]));

export const returnsTrue = ({ trueAt }: ExpectedResult, returned: Hex): boolean =>
  wordCount(returned) > trueAt && wordAt(returned, trueAt) !== ZERO_WORD;

/** A subject is what a lane wants executed, such as a transfer. The sender only stores it and hands it back. */
export interface Subject {
  /** The lane's name. A lane with several kinds of subject adds a colon and the kind. */
  kind: string;
  id: string;
}

/** The tries of a subject are numbered from 1. */
export interface Try {
  subject: Subject;
  number: number;
}

/** Builds an intent's key. Version 0.1.0 reads the subject out of the key, so the format must not change. */
export const keyOf = ({ subject, number }: Try): string => `${subject.kind}:${subject.id}:${number}`;

/** This payer stands for the pool's own budget. Any other is a name that the lane has given a budget of its own. */
export const POOL_PAYS = '';
export const payersOf = ({ payers }: Pick<IntentRequest, 'payers'>): string[] => payers ?? [POOL_PAYS];

/** Wei for each unit of gas. No attempt offers more than `most`. */
export interface PriceRange {
  least: bigint;
  most: bigint;
}

/** A lane's request for one execution with fixed data. Another try is another intent. */
export interface IntentRequest extends Call, Try {
  /** The intent's unique key, which `keyOf` builds from its subject and try number. */
  key: string;
  chainId: number;
  pool: string;
  /** When gas or nonces are short, the intent with the higher priority goes first. */
  priority: bigint;
  notAfter: number | null;
  /** If the call needs more gas than this, the intent ends as `too_costly`. */
  maxGas: bigint | null;
  /** An unbudgeted intent goes before all others, and its pool's daily budget does not hold it back. */
  unbudgeted: boolean;
  /** The sender checks the basis block before each signing and sending, and withdraws the intent if it is gone. */
  basis?: Basis | null;
  expectation?: Expectation | null;
  /** If a contract takes the call from only one account, the intent names that wallet and waits for it. */
  from?: Address | null;
  /** The first of these whose daily budget has room pays for the call. By default that is `POOL_PAYS`. */
  payers?: string[];
  /** A call that earns a fee is priced for this range. Outside it the intent ends, so that the lane prices it anew. */
  gasPrice?: PriceRange | null;
  /** The sender's spans for the intent go into this trace. */
  traceparent?: string | null;
}

export type SenderWait =
  'paused' | 'node_unavailable' | 'signer_unavailable' | 'funds' | 'fee_cap' | 'budget' | 'refused';
export type StopCause = 'withdrawn' | 'expired' | 'invalid';

/** An ending says how an intent ends without an execution. */
export type Ending =
  | { state: 'reverted'; txHash: null; data: Hex | null }
  | { state: 'too_costly'; gas: string }
  | { state: 'dropped'; cause: StopCause | 'stranded' | 'unmet' | 'unrehearsed' | 'mispriced'; words?: string };

/** Says why an intent was dropped, in words for people. */
export function describeDrop({ cause, words }: Extract<Ending, { state: 'dropped' }>): string {
  if (cause === 'invalid') return `the node refuses the transaction${words ? `: ${words}` : ' as invalid'}`;
  if (cause === 'stranded') return "its nonce was far ahead of the wallet's";
  if (cause === 'mispriced') return 'the price of gas has moved since its fee was set';
  if (cause === 'unmet') return 'a simulation showed the wrong outcome';
  return cause === 'unrehearsed' ? 'the node cannot simulate its outcome' : cause;
}

export interface Intent extends IntentRequest {
  /** When the intent was submitted. It is given only with a `traceparent`, since only the trace needs it. */
  queuedAt?: number;
  /** An intent that is `assigned` holds exactly one live nonce. */
  state: 'queued' | 'assigned' | 'ended';
  ending: Ending | null;
  stop: Exclude<StopCause, 'expired'> | null;
  /**
   * Why the sender gave up on the intent after signing it. The lane hears of that at once and may try again,
   * although the signed call can still be mined, and is then reported like any other.
   */
  abandoned: Ending | null;
  /** The last simulation's gas limit, kept so that an intent which no wallet can pay for is not simulated again. */
  gasLimit: bigint | null;
  retryAt: number | null;
  waitingFor: Waiting<SenderWait> | null;
}

/** A report is all that a lane learns of an intent. A mined result returns to `sent` after a reorg. */
export type IntentReport = Try & { key: string } & (
    | { state: 'queued'; waitingFor: Waiting<SenderWait> | null }
    | { state: 'sent'; txHash: Hex; waitingFor: Waiting<SenderWait> | null }
    | { state: 'succeeded'; txHash: Hex; blockNumber: number; logs: Log[]; final: boolean; cost: bigint; payer: string }
    | { state: 'reverted'; txHash: Hex; data: Hex | null }
    | Ending
  );

export function stopCause(intent: Intent, now: number): StopCause | null {
  return intent.stop ?? (intent.notAfter !== null && intent.notAfter <= now ? 'expired' : null);
}

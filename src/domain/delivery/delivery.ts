import type { Hex } from '../hex.js';
import { type IntentReport, keyOf, type SenderWait, type Subject, type Try } from '../sending/intent.js';
import { backoff, waitFor, type Waiting } from '../waiting.js';

// A delivery gets one call executed, in as many tries as that takes. Each try is an intent of the sender.
//
//   held ──startTry──▶ trying ──a report of success──▶ over
//    ▲ │                 │                              │
//    │ └─hold, spendRetry│ any other ending             │ a reorg: the same try is reported as sent again
//    └───────────────────┘◀─────────────────────────────┘
//
// The lane decides what a revert means and when to give up. This file counts, waits and reads the sender's reports.

export interface Revert {
  /** The revert's reason is null if the contract gave none. */
  reason: string | null;
  /** The transaction hash is null if the revert was only simulated. */
  txHash: Hex | null;
}

interface Counts {
  /** How many tries have been started. */
  tries: number;
  /** How many tries ended in a revert that nothing explained. */
  retries: number;
  /** When the lane next looks at the delivery. It is null while there is nothing to look for. */
  dueAt: number | null;
}

/** A held delivery is with its lane, and no try is under way. */
export interface Held<Code extends string> extends Counts {
  kind: 'held';
  waitingFor: Waiting<Code> | null;
  /** The last try's revert, until the lane has found out what it means. */
  revert: Revert | null;
}

/** A delivery is in the state `trying` while the sender has its intent. */
export interface Trying<Code extends string> extends Counts {
  kind: 'trying';
  key: string;
  /** Whether the sender has signed a transaction for the current try. */
  isSent: boolean;
  waitingFor: Waiting<Code | SenderWait> | null;
}

/** A delivery is over when its call was executed, or its lane has given up. */
export interface Over extends Counts {
  kind: 'over';
  /** The try whose reports still matter, because a reorg can undo its success. */
  key: string | null;
}

export type Delivery<Code extends string> = Held<Code> | Trying<Code> | Over;

export interface RetryPolicy {
  intervalMs: number;
  /** A delivery is retried after this many unexplained reverts, and is given up at the next. */
  allowedRetries: number;
  longestDelayMs: number;
}

export const UNTRIED = { tries: 0, retries: 0 };

type Counted = Pick<Counts, 'tries' | 'retries'>;

export const currentKey = (delivery: Delivery<string>): string | null =>
  delivery.kind === 'held' ? null : delivery.key;

export const waitOf = <Code extends string>(delivery: Delivery<Code>): Waiting<Code | SenderWait> | null =>
  delivery.kind === 'over' ? null : delivery.waitingFor;

/** Hands a delivery back to its lane, due at `time`, with its wait reason and its last revert cleared. */
export function dueAt<Code extends string>({ tries, retries }: Counted, time: number | null): Held<Code> {
  return { kind: 'held', tries, retries, dueAt: time, waitingFor: null, revert: null };
}

export function over({ tries, retries }: Counted, key: string | null = null, watchAt: number | null = null): Over {
  return { kind: 'over', tries, retries, key, dueAt: watchAt };
}

/** Holds a delivery until a cause passes. The longer the cause has lasted, the more rarely the delivery is checked. */
export function hold<Code extends string>(
  delivery: Delivery<string>,
  { code, detail }: Pick<Waiting<Code>, 'code' | 'detail'>,
  now: number,
  intervalMs: number,
  longestDelayMs?: number,
): Held<Code> & { dueAt: number } {
  const waitingFor = waitFor(waitOf(delivery), code, detail, now);
  const delayMs = backoff(now - waitingFor.since, intervalMs, longestDelayMs);
  return { ...dueAt(delivery, now), waitingFor, dueAt: now + delayMs };
}

/** Starts a delivery's next try. The lane must submit its intent in the transaction that stores the delivery. */
export function startTry<Code extends string>(delivery: Counted, subject: Subject): Trying<Code> {
  const { retries, tries } = delivery;
  const key = keyOf({ subject, number: tries + 1 });
  return { kind: 'trying', tries: tries + 1, retries, key, isSent: false, waitingFor: null, dueAt: null };
}

/** Gives the key, subject and try number that an intent carries for a delivery's current try. */
export const tryOf = ({ key, tries }: Trying<string>, subject: Subject): Try & { key: string } => ({
  key,
  subject,
  number: tries,
});

/** Counts an unexplained revert. The next try waits twice as long as the last, unless the retries are used up. */
export function spendRetry(
  delivery: Delivery<string>,
  detail: string,
  now: number,
  { intervalMs, allowedRetries, longestDelayMs }: RetryPolicy,
): Held<'retry'> | Over {
  const counted = { tries: delivery.tries, retries: delivery.retries + 1 };
  if (counted.retries > allowedRetries) return over(counted);
  const retryAt = now + Math.min(intervalMs * 2 ** delivery.retries, longestDelayMs);
  return { ...dueAt(counted, retryAt), waitingFor: waitFor(waitOf(delivery), 'retry', detail, now) };
}

type Reported<State> = Extract<IntentReport, { state: State }>;

/** What a report means for a delivery. */
export type News<Code extends string> =
  /** The report is about a try that was given up, and that has not succeeded. */
  | { kind: 'outdated' }
  /** The success of any try counts, since a reorg can bring back one that was given up. */
  | { kind: 'succeeded'; report: Reported<'succeeded'>; isCurrent: boolean }
  | { kind: 'under_way'; txHash: Hex | null; delivery: Trying<Code> }
  /** The current try will not execute the call. The delivery is due at once, and holds the revert if there was one. */
  | { kind: 'ended'; report: Reported<'reverted' | 'too_costly' | 'dropped'>; delivery: Held<Code> };

export function readReport<Code extends string>(
  delivery: Delivery<Code>,
  report: IntentReport,
  revertReason: (data: Hex | null) => string | null,
  now: number,
): News<Code> {
  const isCurrent = report.key === currentKey(delivery);
  if (report.state === 'succeeded') return { kind: 'succeeded', report, isCurrent };
  if (!isCurrent) return { kind: 'outdated' };
  if (report.state === 'queued' || report.state === 'sent') {
    const { tries, retries } = delivery;
    const { key, waitingFor } = report;
    const txHash = report.state === 'sent' ? report.txHash : null;
    const trying = { kind: 'trying', tries, retries, key, isSent: txHash !== null, waitingFor, dueAt: null } as const;
    return { kind: 'under_way', txHash, delivery: trying };
  }
  const revert = report.state === 'reverted' ? { reason: revertReason(report.data), txHash: report.txHash } : null;
  return { kind: 'ended', report, delivery: { ...dueAt(delivery, now), revert } };
}

import type { IntentReport } from '../sending/intent.js';
import { backoff, waitFor } from '../waiting.js';
import { AT_REST, ended, intentKeyOf, requeued, retryDelay, type InteropMessage, type InteropWait } from './message.js';
import { EXPIRY_SECONDS } from './protocol.js';

export interface RelayPolicy {
  intervalMs: number;
  maxRetries: number;
  maxGas: bigint;
}

/** What a look at the chains showed. */
export type Verdict =
  | { kind: 'executed' }
  | { kind: 'expired' }
  | { kind: 'wait'; code: InteropWait; detail: string | null }
  | { kind: 'reverted'; reason: string }
  | { kind: 'too_costly'; gas: bigint }
  | { kind: 'send'; funding: InteropMessage['funding'] };

const HOUR_MS = 3_600_000;
/** A transaction must have time to be mined. */
const EXPIRY_MARGIN_SECONDS = 60;

/** By the clock of the chain that is to use the log. */
export const msUntilExpiry = (logTime: number, chainTime: number): number =>
  (logTime + EXPIRY_SECONDS - EXPIRY_MARGIN_SECONDS - chainTime) * 1000;

export function applyVerdict(
  message: InteropMessage,
  verdict: Verdict,
  policy: RelayPolicy,
  now: number,
): InteropMessage {
  switch (verdict.kind) {
    case 'executed': {
      const relay = message.relay ?? { txHash: null, relayer: null, ours: false, at: now, cost: null, indexed: false };
      // Until the follower has the relay, only asking again would show a reorg.
      const dueAt = now - relay.at < HOUR_MS ? now + backoff(now - relay.at, policy.intervalMs) : null;
      return { ...message, ...AT_REST, status: 'relayed', relay, intent: null, dueAt };
    }
    case 'expired':
      return ended({ ...message, relay: null }, 'expired', 'it is over seven days old');
    case 'too_costly':
      return tooCostly({ ...message, relay: null }, String(verdict.gas), policy);
    case 'wait': {
      const waitingFor = waitFor(message.waitingFor, verdict.code, verdict.detail, now);
      // An event ends this wait, so it is looked at only to see it expire.
      const dueAt =
        now + (verdict.code === 'sponsorship' ? HOUR_MS : backoff(now - waitingFor.since, policy.intervalMs));
      // An outage shows nothing, so what was known stands.
      if (verdict.code === 'node_unavailable')
        return { ...message, waitingFor: message.relay ? null : waitingFor, dueAt };
      return { ...requeued(message, dueAt), waitingFor };
    }
    case 'reverted': {
      // The lane's own simulation is a try too.
      const tried = {
        ...message,
        relay: null,
        tries: message.tries + Number(message.setback === null),
        retries: message.retries + 1,
      };
      if (tried.retries > policy.maxRetries) return ended(tried, 'failed', verdict.reason);
      const waitingFor = waitFor(null, 'retry', verdict.reason, now);
      return { ...requeued(tried, now + retryDelay(tried.retries, policy.intervalMs)), waitingFor };
    }
    case 'send': {
      const tries = message.tries + 1;
      const intent = { key: intentKeyOf('relay', message.id, tries), emission: message.emission };
      return { ...requeued(message, now), dueAt: null, intent, tries, funding: verdict.funding };
    }
  }
}

const tooCostly = (message: InteropMessage, gas: string, { maxGas }: RelayPolicy) =>
  ended(message, 'skipped', `it needs ${gas} gas, and the cap is ${maxGas}`);

/** The sender's reason as ours. These pools have no budget. */
export function senderWait({ waitingFor }: Extract<IntentReport, { state: 'queued' | 'sent' }>) {
  return waitingFor && waitingFor.code !== 'budget' ? { ...waitingFor, code: waitingFor.code } : null;
}

/** A message after the sender's news of one of its tries. `problem` is a revert in words. */
export function followRelayReport(
  message: InteropMessage,
  report: IntentReport,
  problem: string,
  policy: RelayPolicy,
  now: number,
): InteropMessage {
  const isCurrent = report.key === message.intent?.key;
  if (message.relay?.indexed) {
    // The relay that the follower saw was an earlier try's.
    return isCurrent && !['queued', 'sent', 'succeeded'].includes(report.state)
      ? { ...message, intent: null }
      : message;
  }
  // With no log left to relay, only the follower can show that it was executed: a report may be from before the reorg.
  if (message.status === 'orphaned') return message;
  if (report.state === 'succeeded') {
    const relay = {
      txHash: report.txHash,
      relayer: null,
      ours: true,
      at: message.relay?.at ?? now,
      cost: null,
      indexed: false,
    };
    // Success of any try wins. One that we had given up is watched through the contract, as its reports are not followed.
    return {
      ...message,
      ...AT_REST,
      status: 'relayed',
      relay,
      intent: isCurrent ? message.intent : null,
      dueAt: isCurrent ? null : now,
    };
  }
  if (!isCurrent) return message;
  switch (report.state) {
    case 'queued':
    case 'sent':
      return {
        ...message,
        status: report.state === 'sent' ? 'submitted' : 'pending',
        relay: null,
        waitingFor: senderWait(report),
      };
    case 'reverted':
      return { ...requeued(message, now), setback: problem };
    case 'too_costly':
      return tooCostly(message, report.gas, policy);
    case 'dropped':
      if (report.cause === 'invalid') return { ...requeued(message, now), setback: problem };
      return requeued(message, now + policy.intervalMs);
  }
}

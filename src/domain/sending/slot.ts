import { max } from '../bigint.js';
import type { Address, Hex } from '../hex.js';
import type { Fees } from './fees.js';
import type { Intent, IntentReport, Log } from './intent.js';
import type { SendResult } from './send-result.js';

export interface Wallet {
  chainId: number;
  address: Address;
}

/** Signed bytes, stored before they are sent. Any attempt of a slot may be the one that is mined. */
export interface Attempt extends Fees {
  kind: 'call' | 'noop';
  hash: Hex;
  raw: Hex;
  gasLimit: bigint;
  signedAt: number;
  signedAtBlock: number;
}

/** Proof of what used a nonce. No hash: an EIP-7702 authorization did. */
export interface Inclusion {
  txHash: Hex | null;
  blockNumber: number;
  blockHash: Hex;
}

export interface Receipt {
  success: boolean;
  /** Wei paid. */
  cost: bigint;
  logs: Log[];
  revertData: Hex | null;
}

/** One nonce of one wallet. */
export interface Slot extends Wallet {
  nonce: number;
  pool: string;
  /** Null for a no-op that fills a hole. */
  intent: Intent | null;
  /** Oldest first. Only ever appended to. */
  attempts: [Attempt, ...Attempt[]];
  stage: 'open' | 'mined' | 'confirmed' | 'final';
  inclusion: Inclusion | null;
  receipt: Receipt | null;
  lastSend: { result: SendResult; at: number } | null;
  version: number;
}

export const latestAttempt = (slot: Slot): Attempt => slot.attempts.at(-1) ?? slot.attempts[0];

export function minedAttempt(slot: Slot): Attempt | undefined {
  return slot.attempts.find((attempt) => attempt.hash === slot.inclusion?.txHash);
}

export const worstCost = (attempt: Pick<Attempt, 'gasLimit' | 'maxFeePerGas'>): bigint =>
  attempt.gasLimit * attempt.maxFeePerGas;

/** What the slot has cost, or the most that it may. */
export function costOf(slot: Slot): bigint {
  if (slot.receipt) return slot.receipt.cost;
  // Not the latest: a no-op costs less than the call that may still beat it.
  if (!slot.inclusion) return slot.attempts.map(worstCost).reduce(max);
  const attempt = minedAttempt(slot);
  return attempt ? worstCost(attempt) : 0n;
}

/** True while the chain may still show a transaction of ours here whose receipt we lack. */
export function lacksReceipt(slot: Slot): boolean {
  return slot.receipt === null && (slot.inclusion === null || minedAttempt(slot) !== undefined);
}

/** An intent may leave its nonce only when a different transaction is final there. */
export function isReleased(slot: Slot): boolean {
  return slot.stage === 'final' && minedAttempt(slot)?.kind !== 'call';
}

export function withAttempt(slot: Slot, attempt: Attempt): Slot {
  return { ...slot, attempts: [...slot.attempts, attempt], lastSend: null };
}

export function reopened(slot: Slot): Slot {
  return { ...slot, stage: 'open', inclusion: null, receipt: null, lastSend: null };
}

/** `slot` is the intent's live one, if it has any. */
export function reportOf(intent: Intent, slot: Slot | undefined): IntentReport {
  const { key, waitingFor } = intent;
  if (intent.ending) return { key, ...intent.ending };
  if (!slot) return { key, state: 'queued', waitingFor };

  const mined = minedAttempt(slot);
  const { inclusion, receipt, stage } = slot;
  if (mined?.kind !== 'call') {
    const latestCall = slot.attempts.findLast((attempt) => attempt.kind === 'call') ?? slot.attempts[0];
    return { key, state: 'sent', txHash: latestCall.hash, waitingFor };
  }
  const txHash = mined.hash;
  if (!inclusion || !receipt || stage === 'mined') return { key, state: 'sent', txHash, waitingFor: null };
  if (!receipt.success) return { key, state: 'reverted', txHash, data: receipt.revertData };
  const { blockNumber } = inclusion;
  return { key, state: 'succeeded', txHash, blockNumber, logs: receipt.logs, final: stage === 'final' };
}

export function newSlot(wallet: Wallet, nonce: number, pool: string, intent: Intent | null, attempt: Attempt): Slot {
  const unmined = { stage: 'open', inclusion: null, receipt: null, lastSend: null } as const;
  return { ...wallet, nonce, pool, intent, attempts: [attempt], ...unmined, version: 0 };
}

import { max } from '../bigint.js';
import type { Address, Hex } from '../hex.js';
import type { Fees } from './fees.js';
import { type Intent, type IntentReport, type Log, POOL_PAYS, stopCause } from './intent.js';
import type { LastSend } from './send-result.js';

export interface Wallet {
  chainId: number;
  address: Address;
}

/** An attempt's signed bytes are stored before they are sent. Any attempt of a slot may be the one that is mined. */
export interface Attempt extends Fees {
  kind: 'call' | 'noop';
  hash: Hex;
  raw: Hex;
  gasLimit: bigint;
  /** The wei set aside for a rollup's L1 and operator fees, which `maxFeePerGas` does not bound. */
  rollupFee: bigint;
  signedAt: number;
  signedAtBlock: number;
}

/** An inclusion proves what used a nonce. It has no `txHash` when an EIP-7702 authorization did. */
export interface Inclusion {
  txHash: Hex | null;
  blockNumber: number;
  blockHash: Hex;
}

export interface Receipt {
  success: boolean;
  /** The wei that the transaction cost, with a rollup's fees. */
  cost: bigint;
  logs: Log[];
  revertData: Hex | null;
}

/** A slot is one nonce of one wallet. */
export interface Slot extends Wallet {
  nonce: number;
  pool: string;
  /** The payer whose budget the slot's cost counts against. */
  payer: string;
  /** A slot has no intent when it holds a no-op that fills a hole in the nonces. */
  intent: Intent | null;
  /** The transactions signed for this nonce, oldest first. None is ever removed. */
  attempts: [Attempt, ...Attempt[]];
  stage: 'open' | 'mined' | 'confirmed' | 'final';
  inclusion: Inclusion | null;
  receipt: Receipt | null;
  lastSend: LastSend | null;
  /** A stranded slot lies past a nonce gap too wide to fill, and is left alone until the wallet's nonce reaches it. */
  stranded: boolean;
  version: number;
}

export const latestAttempt = (slot: Slot): Attempt => slot.attempts.at(-1) ?? slot.attempts[0];

export const latestCall = (slot: Slot): Attempt | undefined => slot.attempts.findLast(({ kind }) => kind === 'call');

/** Gives the slot's intent for as long as its call should be mined, and null after that. */
export const wantedIntent = ({ intent }: Slot, now: number): Intent | null =>
  intent && stopCause(intent, now) === null ? intent : null;

export function minedAttempt(slot: Slot): Attempt | undefined {
  return slot.attempts.find((attempt) => attempt.hash === slot.inclusion?.txHash);
}

export const worstCost = (attempt: Pick<Attempt, 'gasLimit' | 'maxFeePerGas' | 'rollupFee'>): bigint =>
  attempt.gasLimit * attempt.maxFeePerGas + attempt.rollupFee;

/** Gives the wei that the slot has cost, or the most that it may still cost. */
export function costOf(slot: Slot): bigint {
  if (slot.receipt) return slot.receipt.cost;
  // The dearest attempt counts, not the latest, because a no-op costs less than the call that may still beat it.
  if (!slot.inclusion) return slot.attempts.map(worstCost).reduce(max);
  const attempt = minedAttempt(slot);
  return attempt ? worstCost(attempt) : 0n;
}

/** Says whether the chain may still show a transaction of ours at this nonce whose receipt we lack. */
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

/** Gives what a lane is told of an intent. `slot` is the nonce that the intent holds now, if it holds one. */
export function reportOf(intent: Intent, slot: Slot | undefined): IntentReport {
  const { key, subject, number, waitingFor } = intent;
  const about = { key, subject, number };
  if (intent.ending) return { ...about, ...intent.ending };
  if (!slot) return intent.abandoned ? { ...about, ...intent.abandoned } : { ...about, state: 'queued', waitingFor };

  const mined = minedAttempt(slot);
  const { inclusion, receipt, stage } = slot;
  if (mined?.kind !== 'call') {
    if (intent.abandoned) return { ...about, ...intent.abandoned };
    return { ...about, state: 'sent', txHash: (latestCall(slot) ?? slot.attempts[0]).hash, waitingFor };
  }
  const txHash = mined.hash;
  if (!inclusion || !receipt || stage === 'mined') return { ...about, state: 'sent', txHash, waitingFor: null };
  if (!receipt.success) return { ...about, state: 'reverted', txHash, data: receipt.revertData };
  const result = { blockNumber: inclusion.blockNumber, logs: receipt.logs, cost: receipt.cost, payer: slot.payer };
  return { ...about, state: 'succeeded', txHash, ...result, final: stage === 'final' };
}

export function newSlot(wallet: Wallet, nonce: number, pool: string, intent: Intent | null, attempt: Attempt): Slot {
  const unmined = { stage: 'open', inclusion: null, receipt: null, lastSend: null, stranded: false } as const;
  return { ...wallet, nonce, pool, payer: POOL_PAYS, intent, attempts: [attempt], ...unmined, version: 0 };
}

/** A block that holds slots which are not final yet. */
export interface WatchedBlock {
  number: number;
  hash: Hex;
  /** Whether every slot in the block already has its confirmations. */
  confirmed: boolean;
}

export type BlockVerdict = 'reorged' | 'confirmed' | 'final';

/** The block that holds a transaction is its first confirmation. */
export function isConfirmed(blockNumber: number, headNumber: number, confirmations: number): boolean {
  return Math.max(headNumber - blockNumber, 0) + 1 >= confirmations;
}

/** Says what became of a block that holds our slots. A null `canonicalHash` proves nothing, as the node may lag. */
export function judgeBlock(
  block: WatchedBlock,
  chain: { canonicalHash: Hex | null; headNumber: number; finalNumber: number | null },
  confirmations: number,
): BlockVerdict | null {
  if (chain.canonicalHash === null) return null;
  if (chain.canonicalHash !== block.hash) return 'reorged';
  if (!isConfirmed(block.number, chain.headNumber, confirmations)) return null;
  if (chain.finalNumber !== null && block.number <= chain.finalNumber) return 'final';
  return block.confirmed ? null : 'confirmed';
}

/** Gives the slot after a verdict on its block, or null if the verdict changes nothing for it. */
export function applyVerdict(slot: Slot, verdict: BlockVerdict): Slot | null {
  if (verdict === 'reorged') return reopened(slot);
  const stage = lacksReceipt(slot) ? 'confirmed' : verdict;
  return stage === slot.stage ? null : { ...slot, stage };
}

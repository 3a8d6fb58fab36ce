import type { Address, Hex } from '../hex.js';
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

/** A block, on any chain, without which a call would be invalid. */
export interface Basis {
  chainId: number;
  blockNumber: number;
  blockHash: Hex;
}

/** One execution with fixed data. Another try is another intent, with another key. */
export interface IntentRequest extends Call {
  key: string;
  chainId: number;
  pool: string;
  /** When gas is short, higher goes first. */
  priority: bigint;
  notAfter: number | null;
  /** A higher estimate ends the intent as `too_costly`. */
  maxGas: bigint | null;
  /** It goes first, and its pool's budget does not hold it. */
  unbudgeted: boolean;
  /** Checked before each signing and sending, as a simulation cannot. If it is gone, the intent is withdrawn. */
  basis?: Basis | null;
}

export type SenderWait = 'paused' | 'node_unavailable' | 'signer_unavailable' | 'funds' | 'fee_cap' | 'budget';
export type StopCause = 'withdrawn' | 'expired' | 'invalid';

/** How an intent ends without an execution. */
export type Ending =
  | { state: 'reverted'; txHash: null; data: Hex | null }
  | { state: 'too_costly'; gas: string }
  | { state: 'dropped'; cause: StopCause };

export interface Intent extends IntentRequest {
  /** `assigned` holds exactly one live nonce. */
  state: 'queued' | 'assigned' | 'ended';
  ending: Ending | null;
  stop: Exclude<StopCause, 'expired'> | null;
  /** From the last simulation, so that an intent which no wallet can pay for is not simulated again. */
  gasLimit: bigint | null;
  retryAt: number | null;
  waitingFor: Waiting<SenderWait> | null;
}

/** All that a lane learns of an intent. A mined result returns to `sent` after a reorg. */
export type IntentReport = { key: string } & (
  | { state: 'queued'; waitingFor: Waiting<SenderWait> | null }
  | { state: 'sent'; txHash: Hex; waitingFor: Waiting<SenderWait> | null }
  | { state: 'succeeded'; txHash: Hex; blockNumber: number; logs: Log[]; final: boolean }
  | { state: 'reverted'; txHash: Hex; data: Hex | null }
  | Ending
);

export function stopCause(intent: Intent, now: number): StopCause | null {
  return intent.stop ?? (intent.notAfter !== null && intent.notAfter <= now ? 'expired' : null);
}

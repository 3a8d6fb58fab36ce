import type { Address, Hex } from '../../domain/hex.js';
import type { InteropEvent } from '../../domain/interop/events.js';
import type { AttemptKind, InteropMessage } from '../../domain/interop/message.js';
import type { Refund } from '../../domain/interop/refund.js';
import type { Obligations, TankAccount } from '../../domain/interop/tank.js';
import type { AdminLog } from '../admin-log.js';
import type { Intents } from '../sending/intents.js';
import type { Transaction } from '../unit-of-work.js';

export interface EventStore {
  /** `position` is the log's in its transaction. What is already there stays. */
  add(events: { position: number; event: InteropEvent }[]): Promise<void>;
  /** Moves a chain's events from a block on into history, and returns them. */
  orphan(reorg: { id: string; chainId: number; fromBlock: number }): Promise<InteropEvent[]>;
  about(messageHashes: Hex[]): Promise<Map<Hex, InteropEvent[]>>;
  obligations(account: TankAccount): Promise<Obligations>;
  /** The names of the chain's drips that mention one of these wallets. */
  dripsFor(chainId: number, wallets: Address[]): Promise<string[]>;
}

export interface DueMessage {
  message: InteropMessage;
  /** An earlier message of its root must end first. */
  behind: Hex | null;
}

export interface MessageStore {
  find(hashes: Hex[]): Promise<InteropMessage[]>;
  /** The sources that have a message due for this destination. */
  dueSources(destination: number, now: number, except: Hex[]): Promise<number[]>;
  /** First tries before retries, and then the longest due. */
  due(source: number, destination: number, now: number, except: Hex[], limit: number): Promise<DueMessage[]>;
  /** Stores the new and the changed, and raises each one's version. */
  save(messages: InteropMessage[]): Promise<void>;
  /** Sets the root and depth of these messages, and of all that descend from them. */
  traceLineage(hashes: Hex[]): Promise<void>;
  /** Makes waiting messages due: `short` for a tank's funds, `chainIds` for a sponsor. Returns their destinations. */
  wake(
    which: { roots: Hex[] } | { childrenOf: Hex[] } | 'short' | { chainIds: number[] },
    now: number,
  ): Promise<bigint[]>;
}

export interface RefundStore {
  find(hashes: Hex[]): Promise<Refund[]>;
  /** One whose parent's refund is still pending is left out. */
  due(chainId: number, now: number, limit: number): Promise<Refund[]>;
  save(refunds: Refund[]): Promise<void>;
}

export const ATTEMPT_RESULTS = ['queued', 'sent', 'succeeded', 'reverted', 'too_costly', 'dropped'] as const;

export interface Attempt {
  messageHash: Hex;
  kind: AttemptKind;
  number: number;
  at: number;
  result: (typeof ATTEMPT_RESULTS)[number];
  /** Null for one that was only simulated. */
  txHash: Hex | null;
  error: string | null;
}

export interface AttemptLog {
  /** A known attempt keeps its time. */
  record(attempts: Attempt[]): Promise<void>;
  /** Our wallets that signed any of these, under any replica's keys, past or present. */
  signersOf(txHashes: Hex[]): Promise<Address[]>;
}

export interface DripStore {
  /** The key for a drip's next run, or null while one is under way. */
  begin(chainId: number, name: string): Promise<string | null>;
  /** Null if the run had already ended. */
  end(intentKey: string): Promise<{ chainId: number; name: string } | null>;
}

export interface InteropStores {
  events: EventStore;
  messages: MessageStore;
  refunds: RefundStore;
}

/** What a transaction of the lane can touch. */
export interface InteropPorts extends InteropStores {
  /** Taken first by every writer. Roots and tanks tie messages together across chains, so finer locks would deadlock. */
  lockLane(): Promise<void>;
  attempts: AttemptLog;
  drips: DripStore;
  intents: Intents;
  adminLog: AdminLog;
}

export type InteropTransaction = Transaction<InteropPorts>;

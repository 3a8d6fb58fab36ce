import type { Address } from '../../domain/hex.js';
import type { Controls } from '../../domain/sending/controls.js';
import type { WatchedBlock } from '../../domain/sending/finality.js';
import type { Intent, SenderWait } from '../../domain/sending/intent.js';
import type { Attempt, Slot } from '../../domain/sending/slot.js';

// The sender's rows for one chain. Each method is atomic, and safe against any other replica.
// A change that a lane should hear of leaves its intent unread.

export interface OpenWork {
  /** Pools with a queued intent that is due. */
  pools: string[];
  /** Whether a queued intent is withdrawn or expired. */
  stopped: boolean;
  /** Whether any slot is not final. */
  watching: boolean;
}

export type QueuedChange = Pick<Intent, 'key' | 'gasLimit' | 'retryAt' | 'ending' | 'waitingFor'>;

/** One intent, those that are queued and due in a pool, or all that are not mined. */
export type Waiters = { key: string } | { pool: string } | 'unmined';

export interface IntentQueue {
  openWork(now: number): Promise<OpenWork>;
  /** The unbudgeted first, then the highest priority, then oldest. */
  due(pool: string, now: number, limit: number): Promise<Intent[]>;
  /** Applies only to intents that are still queued. One with an `ending` ends. */
  update(changes: QueuedChange[]): Promise<void>;
  endStopped(now: number): Promise<void>;
  withdraw(keys: string[]): Promise<void>;
  markInvalid(key: string): Promise<void>;
  /** Says why intents wait. Returns for how many that is news. */
  explain(which: Waiters, reason: SenderWait | null, now: number): Promise<number>;
}

export interface SpendingLimit {
  pool: string;
  since: number;
  limit: bigint;
}

export interface SlotStore {
  /** Takes the nonces and stores the signed bytes, all or none. False if a nonce, an intent or the budget is gone. */
  claim(slots: Slot[], budget: SpendingLimit | null): Promise<boolean>;
  /** Null if the slot has changed since it was read. */
  addAttempt(slot: Slot, attempt: Attempt): Promise<Slot | null>;
  /** Stores stage, inclusion and receipt, skipping slots that have changed. A released slot's intent is queued again. */
  advance(slots: Slot[]): Promise<void>;
  /** Stores `lastSend`, which is only a hint and so raises no version. */
  noteSends(slots: Slot[]): Promise<void>;

  /** Wallets with a slot that is not final, and has no receipt or was mined above this head. */
  busyWallets(headNumber: number): Promise<Address[]>;
  /** In nonce order: the wallet's slots from a nonce up, and lower ones that are not final and have no receipt. */
  ofWallet(address: Address, fromNonce: number): Promise<Slot[]>;
  watchedBlocks(): Promise<WatchedBlock[]>;
  /** Those that are not final. */
  inBlock(block: WatchedBlock): Promise<Slot[]>;
  /** Wei paid, or at worst still to be paid, for a pool's slots claimed since then. */
  spent(pool: string, since: number): Promise<bigint>;
}

export interface ControlStore {
  read(): Promise<Controls>;
  /** Only inside a transaction, which it locks against other changes. */
  change(edit: (controls: Controls) => Controls): Promise<void>;
}

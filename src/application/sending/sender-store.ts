import type { Address, Hex } from '../../domain/hex.js';
import type { Ending, Intent, SenderWait, Subject } from '../../domain/sending/intent.js';
import type { Controls } from '../../domain/sending/policy.js';
import type { Attempt, Slot, WatchedBlock } from '../../domain/sending/slot.js';

// These ports reach the sender's rows for one chain. Each method is atomic, and safe against any other replica.
// A change that a lane should hear of marks the intent as unread, so that the lane gets a new report.

export interface OpenWork {
  /** The pools that have a queued intent which is due. */
  pools: string[];
  /** Whether a queued intent is withdrawn or expired. */
  stopped: boolean;
  /** Whether any slot is neither final nor stranded. */
  watching: boolean;
}

export type QueuedChange = Pick<Intent, 'key' | 'gasLimit' | 'retryAt' | 'ending' | 'waitingFor'>;

/**
 * Selects one intent, the intents that are queued and due in a pool, or every intent that is not mined. A pool's intents
 * whose payers are all `spentOut` wait for `budget` when they wait for nothing else.
 */
export type Waiters = { key: string } | { pool: string; spentOut?: string[] } | 'unmined';

/** The queue leaves out an intent that only a `full` wallet may send, or whose payers are all `spentOut`. */
export interface Blocked {
  full: Address[];
  spentOut: string[];
}

export interface IntentQueue {
  openWork(now: number): Promise<OpenWork>;
  /** Gives the intents that are due: the unbudgeted first, then by highest priority, then oldest first. */
  due(pool: string, now: number, limit: number, blocked?: Blocked): Promise<Intent[]>;
  /** Changes those of the intents that are still queued. A change with an `ending` ends its intent. */
  update(changes: QueuedChange[]): Promise<void>;
  endStopped(now: number): Promise<void>;
  withdraw(keys: string[]): Promise<void>;
  /** Stops an intent that holds a nonce, and tells its lane of this ending at once. The first such ending stands. */
  abandon(key: string, ending: Ending): Promise<void>;
  /** Stores why intents wait, and returns for how many of them the reason is new. */
  explain(which: Waiters, reason: SenderWait | null, now: number, detail?: string | null): Promise<number>;
}

export interface SpendingLimit {
  pool: string;
  payer: string;
  since: number;
  limit: bigint;
}

export interface SlotStore {
  /** Takes the nonces and stores the signed bytes, or gives false if any nonce, intent or the budget is gone. */
  claim(slots: Slot[], budgets: SpendingLimit[]): Promise<boolean>;
  /** Appends an attempt to a slot, or gives null if the slot has changed since it was read. */
  addAttempt(slot: Slot, attempt: Attempt): Promise<Slot | null>;
  /** Stores what became of slots, skipping those that have changed. A released slot's intent is queued again. */
  advance(slots: Slot[]): Promise<void>;
  /** Stores `lastSend`, which is only a hint and so raises no version. */
  noteSends(slots: Slot[]): Promise<void>;

  /** Gives the wallets with a slot that is not final, and that has no receipt or was mined above this head. */
  busyWallets(headNumber: number): Promise<Address[]>;
  /** Gives a wallet's slots in order: all from a nonce up, and lower ones that are not final and have no receipt. */
  ofWallet(address: Address, fromNonce: number): Promise<Slot[]>;
  watchedBlocks(): Promise<WatchedBlock[]>;
  /** Gives the slots that were mined in a block and are not final yet. */
  inBlock(block: WatchedBlock): Promise<Slot[]>;
  /** Sums the wei paid, or at worst still to be paid, for the slots that a pool has claimed for a payer since a time. */
  spent(pool: string, since: number, payer: string): Promise<bigint>;
}

export interface ControlStore {
  read(): Promise<Controls>;
  /** Edits the controls. It must run in a database transaction, and locks out other edits until that ends. */
  change(edit: (controls: Controls) => Controls): Promise<void>;
}

export interface IntentHistory {
  key: string;
  createdAt: number;
  ending: Ending | null;
  /** Every nonce that the intent has held, oldest first. */
  slots: Slot[];
}

export interface UnminedNonces {
  address: Address;
  /** When each of the wallet's unmined nonces was first signed, lowest nonce first. */
  signedAt: number[];
}

/** The ledger shows the sender's past to operators. No decision rests on it. */
export interface Ledger {
  history(intentKeys: string[]): Promise<IntentHistory[]>;
  /** Finds the subjects of the intents that have an attempt with this hash, or held this nonce in any wallet. */
  subjectsOf(clue: { txHash: Hex } | { nonce: number }): Promise<Subject[]>;
  unmined(chainId: number): Promise<UnminedNonces[]>;
}

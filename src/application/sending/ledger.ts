import type { Address, Hex } from '../../domain/hex.js';
import type { Ending } from '../../domain/sending/intent.js';
import type { Slot } from '../../domain/sending/slot.js';

export interface IntentHistory {
  key: string;
  createdAt: number;
  ending: Ending | null;
  /** Every nonce that it has held, oldest first. */
  slots: Slot[];
}

export interface UnminedNonces {
  address: Address;
  /** When each was first signed, lowest nonce first. */
  signedAt: number[];
}

/** The sender's past, for operators to read. No decision rests on it. */
export interface Ledger {
  history(intentKeys: string[]): Promise<IntentHistory[]>;
  /** The keys of intents with an attempt of this hash, or at this nonce of any wallet. */
  intentKeysOf(clue: { txHash: Hex } | { nonce: number }): Promise<string[]>;
  unmined(): Promise<UnminedNonces[]>;
}

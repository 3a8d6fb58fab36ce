import type { IntentReport, IntentRequest } from '../../domain/sending/intent.js';

/** `Intents` is all that a lane knows of the sender. Its calls commit in one transaction with the lane's changes. */
export interface Intents {
  /** Queues intents. A request whose key is already known is ignored. */
  submit(requests: IntentRequest[], now: number): Promise<void>;
  /** Asks the sender to drop intents. One that is already signed may still be mined. */
  withdraw(keys: string[]): Promise<void>;
  /** Reports the intents that have changed since they were last read. A rollback leaves them unread. */
  read(pool: string, limit: number): Promise<IntentReport[]>;
  /** Puts back reports that this transaction has read, so that a later `read` gives them again. */
  markUnread(keys: string[]): Promise<void>;
}

/** Names the loop that a lane wakes after `submit` or `withdraw`. */
export const senderLoop = (chainId: number): string => `sender:${chainId}`;
/** Names the loop that the sender wakes when a pool has reports to `read`. */
export const reportsLoop = (pool: string): string => `reports:${pool}`;

import type { IntentReport, IntentRequest } from '../../domain/sending/intent.js';

/** All that a lane knows of the sender. It comes from a UnitOfWork, and commits with the lane's own changes. */
export interface Intents {
  /** A key that is already known is ignored. */
  submit(requests: IntentRequest[], now: number): Promise<void>;
  /** An intent that is already signed may still be mined. */
  withdraw(keys: string[]): Promise<void>;
  /** The current state of intents that changed since they were last read. A rollback leaves them unread. */
  read(pool: string, limit: number): Promise<IntentReport[]>;
}

/** The loop to wake after `submit` or `withdraw`. */
export const senderLoop = (chainId: number): string => `sender:${chainId}`;
/** The loop that the sender wakes when a pool has something to `read`. */
export const reportsLoop = (pool: string): string => `reports:${pool}`;

import type { ChainEvent, LogFilter } from '../../domain/chain/blocks.js';
import type { Range } from '../../domain/chain/coverage.js';
import type { Reorg } from '../../domain/chain/cursor.js';
import type { Transaction } from '../runtime.js';

export interface Batch {
  range: Range;
  /** A batch's events are in the chain's order. Batches come in any order and at once, and an event may come again. */
  events: ChainEvent[];
  /** The reorg is set when these blocks replace what `revert` has just taken away. */
  reorg: Reorg | null;
}

export interface Applied {
  /** The events that the lane could not decode. The follower stores and counts them. */
  undecodable?: ChainEvent[];
  /** The block ranges from which the lane can tell that an event is missing. The follower reads them again. */
  doubted?: Range[];
}

/** A subscription is all that the follower knows of a lane on one chain. Both calls run in its transaction. */
export interface Subscription<Ports = unknown> {
  /**
   * The id is the lane's name, optionally followed by a colon and whatever else decides its events. Coverage is stored
   * under it, so a new id reads history again.
   */
  readonly id: string;
  readonly filter: LogFilter[];
  apply(tx: Transaction<Ports>, batch: Batch): Promise<Applied>;
  /** Takes back every event from `reorg.fromBlock` on. `apply` always follows, even with no events. */
  revert(tx: Transaction<Ports>, reorg: Reorg): Promise<void>;
  /** Gives the lowest block from which one `revert` takes back little enough, or null if any block would do. */
  rewindStep?(tx: Transaction<Ports>): Promise<number | null>;
}

import type { ChainEvent, LogFilter } from '../../domain/chain/blocks.js';
import type { Reorg } from '../../domain/chain/cursor.js';
import type { Range } from '../../domain/chain/ranges.js';
import type { Transaction } from '../unit-of-work.js';

export interface Batch {
  range: Range;
  /** In the chain's order. Batches themselves come in any order, and an event may come again. */
  events: ChainEvent[];
  /** Set when these blocks replace what `revert` has just taken away. */
  reorg: Reorg | null;
}

export interface Applied {
  /** They are stored and counted. */
  undecodable?: ChainEvent[];
  /** Blocks in which the lane can tell that an event is missing. They are read again. */
  doubted?: Range[];
}

/** All that the follower knows of a lane on one chain. Both calls run in the follower's transaction. */
export interface Subscription<Ports = unknown> {
  /** The lane's name, and after a colon whatever else decides its events. Part of the key under which coverage is stored: a new id reads history again. */
  readonly id: string;
  readonly filter: LogFilter[];
  apply(tx: Transaction<Ports>, batch: Batch): Promise<Applied>;
  /** Takes back every event from `reorg.fromBlock` on. `apply` always follows, even with no events. */
  revert(tx: Transaction<Ports>, reorg: Reorg): Promise<void>;
}

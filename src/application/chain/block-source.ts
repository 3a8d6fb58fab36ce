import type { ChainTransaction, Header, LogFilter } from '../../domain/chain/blocks.js';
import type { Range } from '../../domain/chain/coverage.js';
import { Unavailable } from '../errors.js';

/** The node's answers disagree, with each other or with what we hold. Asking again usually mends it. */
export class Inconsistent extends Unavailable {
  override readonly name = 'Inconsistent';
}

/** No endpoint can show that it still has a block's logs, so an empty answer for it would prove nothing. */
export class Pruned extends Unavailable {
  override readonly name = 'Pruned';

  constructor(readonly blockNumber: number) {
    super(`no endpoint has the receipts of block ${blockNumber}, so its logs may have been pruned`);
  }
}

/** A segment is a range of blocks that have been read, with each transaction that has a wanted log. */
export interface Segment {
  range: Range;
  transactions: ChainTransaction[];
}

/** A chain's blocks and logs, checked against each other. Each method throws Unavailable rather than guess. */
export interface BlockSource {
  /** Gives the chain's head. Unless `fresh` is set, a cached head serves while no other is announced or due. */
  head(fresh: boolean): Promise<Header>;
  /** Says in how many milliseconds the next block is due, or gives null if it may come at any time. */
  nextBlockInMs(): number | null;
  /** Gives the newest final block. It has no hash when finality is configured as a depth. */
  final(head: Header): Promise<Pick<Header, 'number'> & Partial<Header>>;
  /** Gives the headers of a range, all from one unbroken branch. */
  headers(range: Range): Promise<Header[]>;
  /** Reads the logs of exactly these blocks, or of only the first ones if all would not fit in one segment. */
  readBlocks(headers: Header[], filters: LogFilter[]): Promise<Segment>;
  /** Reads final blocks oldest first, in time that grows with their logs, not their number. It may throw Pruned. */
  readHistory(range: Range, filters: LogFilter[]): AsyncIterable<Segment>;
}

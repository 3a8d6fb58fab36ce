import type { ChainTransaction, Header, LogFilter } from '../../domain/chain/blocks.js';
import type { Range } from '../../domain/chain/ranges.js';
import { Unavailable } from '../errors.js';

/** The node's answers disagree, with each other or with what we hold. Asking again usually mends it. */
export class Inconsistent extends Unavailable {
  override readonly name = 'Inconsistent';
}

/** Blocks that have been read, with each transaction that has a wanted log. */
export interface Segment {
  range: Range;
  transactions: ChainTransaction[];
}

/** A chain's blocks and logs, checked against each other. Each method throws Unavailable rather than guess. */
export interface BlockSource {
  /** Unless `fresh`, it may be the last one, if the node would have announced another. */
  head(fresh: boolean): Promise<Header>;
  /** No hash when finality is a depth. */
  final(head: Header): Promise<Pick<Header, 'number'> & Partial<Header>>;
  /** Of one unbroken branch. */
  headers(range: Range): Promise<Header[]>;
  /** Exactly these blocks, or a first part of them if they are too busy for one segment. */
  readBlocks(headers: Header[], filters: LogFilter[]): Promise<Segment>;
  /** Final blocks, in time that grows with their logs and not with their number. Oldest first. */
  readHistory(range: Range, filters: LogFilter[]): AsyncIterable<Segment>;
}

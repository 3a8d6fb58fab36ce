import type { ChainEvent, Header } from '../../domain/chain/blocks.js';
import type { Coverage, Range } from '../../domain/chain/coverage.js';
import type { Cursor, Reorg } from '../../domain/chain/cursor.js';
import type { Hex } from '../../domain/hex.js';
import type { AdminLog } from '../admin-log.js';
import type { Subscription } from './subscription.js';

export interface Progress {
  cursor: Cursor;
  coverage: Coverage;
  blocksPerSecond: number | null;
  /** Why the last pass over history could not read all that it tried to. */
  historyProblem: string | null;
  lanesBehind: string[];
}

/** Stores the follower's cursor, block hashes and coverage for one chain. */
export interface ProgressStore {
  read(): Promise<Progress | null>;
  hashes(range: Range): Promise<Map<number, Hex>>;
  /** Stores the cursor and the hashes of `added`. It returns false if someone else has moved the cursor first. */
  move(cursor: Cursor, added: Pick<Header, 'number' | 'hash'>[]): Promise<boolean>;
  /** Records a pass that did not move the tip. The cursor's version stays as it is. */
  observe(seen: Pick<Cursor, 'headNumber' | 'seenAt' | 'halted'>): Promise<void>;
  /** Records the head that a failed pass saw, so that the lag still shows. */
  noteHead(headNumber: number): Promise<void>;
  /** Records how fast history is being filled, for the estimate of the time left. */
  notePace(blocksPerSecond: number): Promise<void>;
  noteHistoryProblem(problem: string | null): Promise<void>;
  /** Keeps the tip from moving until the transaction ends, and says whether the block is still on our stored branch. */
  holds(cursor: Cursor, block: Header): Promise<boolean>;
  /** Holds off a rewind until the transaction ends, and says whether one has come since the cursor was read. */
  rewoundSince(cursor: Cursor): Promise<boolean>;
  requestRewind(toBlock: number): Promise<void>;
  cover(streams: string[], range: Range): Promise<void>;
  uncover(streams: string[], range: Range): Promise<void>;
  /** Marks orphaned blocks as unread. A lane that had read some and is not in `lanes` is noted to revert later. */
  forget(reorg: Reorg, lanes: string[]): Promise<void>;
  takeMissedReorg(lane: string): Promise<Reorg | null>;
  recordReorg(reorg: Omit<Reorg, 'id' | 'chainId'>): Promise<Reorg>;
  keepUndecodable(subscription: string, events: ChainEvent[]): Promise<void>;
}

export interface FollowerPorts {
  progress: ProgressStore;
  adminLog: AdminLog;
  /** Gives a subscription its lane's own ports, in the same transaction. */
  portsOf<Ports>(subscription: Subscription<Ports>): Ports;
}

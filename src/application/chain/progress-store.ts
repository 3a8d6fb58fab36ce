import type { ChainEvent, Header } from '../../domain/chain/blocks.js';
import type { Coverage } from '../../domain/chain/coverage.js';
import type { Cursor, Reorg } from '../../domain/chain/cursor.js';
import type { Range } from '../../domain/chain/ranges.js';
import type { Hex } from '../../domain/hex.js';
import type { AdminLog } from '../admin-log.js';
import type { Subscription } from './subscription.js';

/** The follower's rows for one chain. */
export interface ProgressStore {
  read(): Promise<{ cursor: Cursor; coverage: Coverage; blocksPerSecond: number | null; lanesBehind: string[] } | null>;
  hashes(range: Range): Promise<Map<number, Hex>>;
  /** Keeps the hashes of `added`, and drops those far below finality. False if the stored version is not the one before. */
  move(cursor: Cursor, added: Pick<Header, 'number' | 'hash'>[]): Promise<boolean>;
  /** A sign of life, which raises no version. */
  observe(seen: Pick<Cursor, 'headNumber' | 'seenAt' | 'halted'>): Promise<void>;
  /** Of a pass that failed, so that the lag shows. */
  noteHead(headNumber: number): Promise<void>;
  /** How fast history is being filled. */
  notePace(blocksPerSecond: number): Promise<void>;
  /** Holds the tip still until the transaction ends, and says whether the block is still ours. */
  holds(cursor: Cursor, block: Header): Promise<boolean>;
  /** Holds off a rewind until the transaction ends, and says whether one has come since the cursor was read. */
  rewoundSince(cursor: Cursor): Promise<boolean>;
  requestRewind(toBlock: number): Promise<void>;
  cover(streams: string[], range: Range): Promise<void>;
  uncover(streams: string[], range: Range): Promise<void>;
  /** Uncovers the orphaned blocks in every stream. A lane that has some, and is not among these, is noted as behind. */
  forget(reorg: Reorg, lanes: string[]): Promise<void>;
  takeMissedReorg(lane: string): Promise<Reorg | null>;
  recordReorg(reorg: Omit<Reorg, 'id' | 'chainId'>): Promise<Reorg>;
  keepUndecodable(subscription: string, events: ChainEvent[]): Promise<void>;
}

export interface FollowerPorts {
  progress: ProgressStore;
  adminLog: AdminLog;
  /** The lane's own ports, in the same transaction. */
  portsOf<Ports>(subscription: Subscription<Ports>): Ports;
}

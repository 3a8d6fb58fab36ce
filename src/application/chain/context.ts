import type { Cursor } from '../../domain/chain/cursor.js';
import type { Range } from '../../domain/chain/ranges.js';
import type { Runtime } from '../runtime.js';
import type { UnitOfWork } from '../unit-of-work.js';
import type { BlockSource } from './block-source.js';
import type { FollowerMetrics } from './metrics.js';
import type { FollowerPorts, ProgressStore } from './progress-store.js';
import type { Streams } from './streams.js';

export const tipLoop = (chainId: number): string => `follower:${chainId}`;
export const historyLoop = (chainId: number): string => `history:${chainId}`;

/** What the parts of one chain's follower share. */
export interface FollowerContext extends Runtime {
  chainId: number;
  name: string;
  /** Null for the head at the first start. */
  startBlock: number | null;
  source: BlockSource;
  streams: Streams;
  progress: ProgressStore;
  unitOfWork: UnitOfWork<FollowerPorts>;
  metrics: FollowerMetrics;
}

/** A node behind a balancer may lack this many of the newest blocks, final or not, so they are checked one by one. */
export const NEAR_BLOCKS = 128;

/** The blocks that are wanted, divided between the two loops. Either part may be empty. */
export function wantedBlocks(cursor: Cursor, startBlock: number | null): { history: Range; near: Range } {
  const from = startBlock ?? cursor.firstBlock;
  const border = Math.min(cursor.finalNumber, cursor.tip.number - NEAR_BLOCKS);
  return { history: { from, to: border }, near: { from: Math.max(from, border + 1), to: cursor.tip.number } };
}

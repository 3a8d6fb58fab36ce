import type { Range } from '../../domain/chain/coverage.js';
import type { Cursor } from '../../domain/chain/cursor.js';
import type { Turns } from '../read-share.js';
import type { Runtime, UnitOfWork } from '../runtime.js';
import type { Meter } from '../telemetry.js';
import type { BlockSource } from './block-source.js';
import type { FollowerPorts, ProgressStore } from './progress-store.js';
import type { Streams } from './streams.js';

export const tipLoop = (chainId: number): string => `follower:${chainId}`;
export const historyLoop = (chainId: number): string => `history:${chainId}`;

/** The ports and settings of one chain's follower. Each use case takes the part of them that it uses. */
export interface FollowerContext extends Runtime {
  chainId: number;
  name: string;
  /** The first block to index. Null means the chain's head when the follower first started. */
  startBlock: number | null;
  source: BlockSource;
  /** History is read from the same endpoints as the tip, but its requests wait for all more urgent ones. */
  history: { source: Pick<BlockSource, 'readHistory'>; readers: number; widestRange: number; commits: Turns };
  streams: Streams;
  progress: ProgressStore;
  unitOfWork: UnitOfWork<FollowerPorts>;
  metrics: ReturnType<typeof followerMetrics>;
}

/** The history of all chains together commits on this many connections, which leaves the rest to relays and tips. */
export const HISTORY_COMMITS = { atOnce: 4, waiting: Infinity, waitMs: Infinity };

/** A node behind a load balancer may lack this many of the newest blocks, so those blocks are checked one by one. */
export const NEAR_BLOCKS = 128;

/** Divides the blocks to index between the history loop and the tip loop. Either part may be empty. */
export function wantedBlocks(cursor: Cursor, startBlock: number | null): { history: Range; near: Range } {
  const from = startBlock ?? cursor.firstBlock;
  const border = Math.min(cursor.finalNumber, cursor.tip.number - NEAR_BLOCKS);
  return { history: { from, to: border }, near: { from: Math.max(from, border + 1), to: cursor.tip.number } };
}

const RECOVERY_BUCKETS = [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60];

export function followerMetrics(meter: Meter, chainId: number, name: string) {
  const values = { chain_id: [String(chainId)], chain: [name] };
  const labels = { chain_id: String(chainId), chain: name };
  const reorgs = meter.counter('indexer_reorg_events_total', 'Reorgs that the follower has mended', values);
  const help = 'From finding a reorg to the commit that mends it';
  const recovery = meter.histogram('indexer_reorg_recovery_seconds', help, values, RECOVERY_BUCKETS);
  const undecodable = meter.counter('xrelay_undecodable_logs_total', 'Logs that a lane could not decode', values);
  return {
    reorged(seconds: number): void {
      reorgs(labels);
      recovery(labels, seconds);
    },
    undecodable: (logs: number) => undecodable(labels, logs),
  };
}

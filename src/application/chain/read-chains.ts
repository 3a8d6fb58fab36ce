import { blocksLeft } from '../../domain/chain/coverage.js';
import type { Cursor, Reorg } from '../../domain/chain/cursor.js';
import { widthOf } from '../../domain/chain/ranges.js';
import type { Page } from '../page.js';
import type { FollowerContext } from './context.js';

export interface ChainStatus {
  chainId: number;
  name: string;
  lanes: string[];
  /** Null, like the rest, until a node has answered once. */
  cursor: Cursor | null;
  lagBlocks: number | null;
  history: { fromBlock: number; blocksLeft: number; done: number; secondsLeft: number | null } | null;
}

export interface ReorgLog {
  /** Newest first. */
  list(filter: { chainId?: number; cursor?: string; limit: number }): Promise<Page<Reorg>>;
}

type Followed = Pick<FollowerContext, 'chainId' | 'name' | 'startBlock' | 'streams' | 'progress'>;

/** It asks only the database, so any replica answers for every chain. */
export class ReadChains {
  constructor(
    private readonly chains: Followed[],
    readonly reorgs: ReorgLog,
  ) {}

  statuses(): Promise<ChainStatus[]> {
    return Promise.all(this.chains.map(statusOf));
  }
}

async function statusOf({ chainId, name, startBlock, streams, progress }: Followed): Promise<ChainStatus> {
  const known = { chainId, name, lanes: streams.lanes };
  const stored = await progress.read();
  if (!stored) return { ...known, cursor: null, lagBlocks: null, history: null };
  const { cursor, coverage, blocksPerSecond } = stored;
  const wanted = { from: startBlock ?? cursor.firstBlock, to: cursor.tip.number };
  const left = blocksLeft(coverage, streams.keys, wanted);
  return {
    ...known,
    cursor,
    lagBlocks: Math.max(0, cursor.headNumber - cursor.tip.number),
    history: {
      fromBlock: wanted.from,
      blocksLeft: left,
      done: left === 0 ? 1 : 1 - left / widthOf(wanted),
      secondsLeft: left === 0 ? 0 : blocksPerSecond ? Math.ceil(left / blocksPerSecond) : null,
    },
  };
}

import {
  blocksLeft,
  type Coverage,
  type Hole,
  nextHole,
  nextWidth,
  type Range,
  widthOf,
} from '../../domain/chain/coverage.js';
import type { Cursor } from '../../domain/chain/cursor.js';
import { Unavailable } from '../errors.js';
import { allEnded, type NextPass } from '../runtime.js';
import { Pruned, type Segment } from './block-source.js';
import { type FollowerContext, wantedBlocks } from './context.js';

/** A pass over history ends after this long, so that the lease is renewed and the pace is stored. */
const PASS_MS = 3000;
const FIRST_WIDTH = 50;
const LOG_EVERY_MS = 10_000;
/** Blocks that the node has pruned are asked for again at this interval, in case an endpoint now has them. */
const PRUNED_RETRY_MS = 5000;

type HistoryPorts = Omit<FollowerContext, 'source' | 'wakeups' | 'tracer'>;

/**
 * Fills the holes in one chain's coverage from final blocks, newest first, while another loop follows the tip. Several
 * readers each claim a range, whose width follows how busy the last one was. Pruned blocks end the pass, and are
 * reported and tried again later.
 */
export class FillHistory {
  private width = FIRST_WIDTH;
  private blocksPerSecond: number | null = null;
  private loggedAt = 0;
  private stopping = false;
  private pruned: Pruned | null = null;
  private retryAt = 0;
  private failedPasses = 0;

  constructor(private readonly context: HistoryPorts) {}

  async run(): Promise<NextPass> {
    const { progress, streams, startBlock, clock, log, name, chainId } = this.context;
    if (clock.now() < this.retryAt) return null;
    const stored = await progress.read();
    if (!stored || stored.cursor.halted) return null;
    const { cursor, coverage } = stored;
    const { history } = wantedBlocks(cursor, startBlock);
    const left = blocksLeft(coverage, streams.keys, history);
    if (left === 0) {
      if (stored.historyProblem) await progress.noteHistoryProblem(null);
      return null;
    }

    const startedAt = clock.now();
    let done = 0;
    let problem: string | null = null;
    try {
      done = await this.fillNewest(cursor, coverage, history);
      problem = this.pruned?.message ?? null;
      this.failedPasses = 0;
    } catch (error) {
      // One failed pass is ordinary, and is not worth an operator's attention.
      problem = error instanceof Unavailable && ++this.failedPasses > 2 ? error.message : stored.historyProblem;
      throw error;
    } finally {
      if (problem !== stored.historyProblem) await progress.noteHistoryProblem(problem);
    }
    if (this.pruned && !stored.historyProblem)
      log.error({ chainId, err: this.pruned }, `${name}: history cannot be read: ${this.pruned.message}`);
    if (done > 0) await this.report(left - done, done / Math.max(0.001, (clock.now() - startedAt) / 1000));
    else this.retryAt = clock.now() + PRUNED_RETRY_MS;
    return 0;
  }

  /** Reads the newest missing blocks until the pass ends or meets pruned blocks, and returns how many it has read. */
  private async fillNewest(cursor: Cursor, coverage: Coverage, wanted: Range): Promise<number> {
    const { streams, clock, history } = this.context;
    const endsAt = clock.now() + PASS_MS;
    const claimed: Range[] = [];
    let done = 0;
    this.pruned = null;
    const reader = async () => {
      while (clock.now() < endsAt && !this.stopping && !this.pruned) {
        const hole = nextHole(coverage, streams.keys, wanted, Math.min(this.width, history.widestRange), claimed);
        if (!hole) return;
        claimed.push(hole.range);
        const blocks = await this.fillUnpruned(cursor, hole);
        done += blocks;
      }
    };
    await allEnded(Array.from({ length: history.readers }, reader));
    return done;
  }

  /** Nodes prune the oldest blocks first, so the upper part of a range may still be there. */
  private async fillUnpruned(cursor: Cursor, { range, streams }: Hole): Promise<number> {
    for (let { from } = range; from <= range.to;) {
      try {
        await this.fill(cursor, { range: { ...range, from }, streams });
        return range.to - from + 1;
      } catch (error) {
        if (!(error instanceof Pruned)) throw error;
        if (error.blockNumber > (this.pruned?.blockNumber ?? -1)) this.pruned = error;
        from = Math.max(error.blockNumber + 1, Math.ceil((from + range.to) / 2));
      }
    }
    return 0;
  }

  interrupt(): void {
    this.stopping = true;
  }

  private async fill(cursor: Cursor, { range, streams: keys }: Hole): Promise<void> {
    const { history, streams, clock, log, chainId } = this.context;
    log.debug({ chainId, ...range, streams: keys }, 'Reading the newest unread blocks of history');
    const startedAt = clock.now();
    let transactions = 0;
    try {
      for await (const segment of history.source.readHistory(range, streams.filters(keys))) {
        transactions += segment.transactions.length;
        await this.commit(cursor, keys, segment);
        if (this.stopping) return;
      }
    } catch (error) {
      this.width = Math.ceil(this.width / 2);
      throw error;
    }
    this.width = nextWidth(this.width, { blocks: widthOf(range), transactions, ms: clock.now() - startedAt });
  }

  private async commit(cursor: Cursor, keys: string[], segment: Segment): Promise<void> {
    const { unitOfWork, streams, metrics, history } = this.context;
    const undecodable = await history.commits.take(() =>
      unitOfWork.run(async (tx) => ((await tx.progress.rewoundSince(cursor)) ? 0 : streams.deliver(tx, keys, segment))),
    );
    metrics.undecodable(undecodable);
  }

  private async report(left: number, pace: number): Promise<void> {
    const { progress, clock, log, name, chainId } = this.context;
    this.blocksPerSecond = 0.7 * (this.blocksPerSecond ?? pace) + 0.3 * pace;
    await progress.notePace(this.blocksPerSecond);
    if (left > 0 && clock.now() - this.loggedAt < LOG_EVERY_MS) return;
    this.loggedAt = clock.now();
    const eta = `${left} blocks of history left, about ${Math.ceil(left / this.blocksPerSecond)} s`;
    log.info({ chainId, blocksLeft: left }, `${name}: ${left > 0 ? eta : 'history is filled'}`);
  }
}

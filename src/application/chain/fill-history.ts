import { blocksLeft, nextHole, nextWidth, type Hole } from '../../domain/chain/coverage.js';
import type { Cursor } from '../../domain/chain/cursor.js';
import { widthOf, type Range } from '../../domain/chain/ranges.js';
import { allEnded } from '../all-ended.js';
import type { NextPass } from '../runtime.js';
import type { Segment } from './block-source.js';
import { wantedBlocks, type FollowerContext } from './context.js';

/** So that the node, this process and the database all have work. */
const READERS = 3;
/** Between passes the lease is renewed, and the pace is stored. */
const PASS_MS = 3000;
const FIRST_WIDTH = 50;
const LOG_EVERY_MS = 10_000;

/** Fills the holes in one chain's coverage from final blocks, newest first, beside the tip. */
export class FillHistory {
  private width = FIRST_WIDTH;
  private blocksPerSecond: number | null = null;
  private loggedAt = 0;
  private stopping = false;
  /** Segments commit one at a time, so that each sees its neighbours. */
  private commits: Promise<unknown> = Promise.resolve();

  constructor(private readonly context: FollowerContext) {}

  async run(): Promise<NextPass> {
    const { progress, streams, startBlock, clock } = this.context;
    const stored = await progress.read();
    if (!stored || stored.cursor.halted) return null;
    const { cursor, coverage } = stored;
    const { history } = wantedBlocks(cursor, startBlock);
    const left = blocksLeft(coverage, streams.keys, history);
    if (left === 0) return null;

    const startedAt = clock.now();
    const claimed: Range[] = [];
    const reader = async () => {
      while (clock.now() - startedAt < PASS_MS && !this.stopping) {
        const hole = nextHole(coverage, streams.keys, history, this.width, claimed);
        if (!hole) return;
        claimed.push(hole.range);
        await this.fill(cursor, hole);
      }
    };
    await allEnded(Array.from({ length: READERS }, reader));
    const done = claimed.reduce((total, range) => total + widthOf(range), 0);
    await this.report(left - done, done / Math.max(0.001, (clock.now() - startedAt) / 1000));
    return 0;
  }

  interrupt(): void {
    this.stopping = true;
  }

  private async fill(cursor: Cursor, { range, streams: keys }: Hole): Promise<void> {
    const { source, streams, clock } = this.context;
    const startedAt = clock.now();
    let transactions = 0;
    try {
      for await (const segment of source.readHistory(range, streams.filters(keys))) {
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
    const { unitOfWork, streams, metrics } = this.context;
    const commit = this.commits.then(() =>
      unitOfWork.run(async (tx) => ((await tx.progress.rewoundSince(cursor)) ? 0 : streams.deliver(tx, keys, segment))),
    );
    this.commits = commit.catch(() => undefined);
    metrics.undecodable(await commit);
  }

  private async report(left: number, pace: number): Promise<void> {
    const { progress, clock, log, name } = this.context;
    this.blocksPerSecond = 0.7 * (this.blocksPerSecond ?? pace) + 0.3 * pace;
    await progress.notePace(this.blocksPerSecond);
    if (left > 0 && clock.now() - this.loggedAt < LOG_EVERY_MS) return;
    this.loggedAt = clock.now();
    const eta = `${left} blocks of history left, about ${Math.ceil(left / this.blocksPerSecond)} s`;
    log.info(`${name}: ${left > 0 ? eta : 'history is filled'}`);
  }
}

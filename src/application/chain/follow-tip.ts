import type { Header } from '../../domain/chain/blocks.js';
import { nextHole, type Coverage } from '../../domain/chain/coverage.js';
import type { Cursor } from '../../domain/chain/cursor.js';
import type { NextPass } from '../runtime.js';
import { advance, anchorAt } from './advance.js';
import { Inconsistent } from './block-source.js';
import { historyLoop, NEAR_BLOCKS, wantedBlocks, type FollowerContext } from './context.js';
import { findFork } from './find-fork.js';

/** With an unchanged head, the database is left alone for this long. */
const HEARTBEAT_MS = 1000;
/** Answers that disagree are usual for a moment, in a reorg or behind a balancer. */
const QUIET_RETRIES = 5;

/** Keeps one chain's newest blocks indexed. What it holds in memory only saves work. */
export class FollowTip {
  private resting: { hash: string; until: number } | null = null;
  private disagreements = 0;

  constructor(private readonly context: FollowerContext) {}

  async run(): Promise<NextPass> {
    const { source, clock, progress } = this.context;
    try {
      const head = await source.head(this.disagreements > 0);
      if (head.hash === this.resting?.hash && clock.now() < this.resting.until) return null;
      const hasMore = await this.step(head).catch(async (error: unknown) => {
        await progress.noteHead(head.number).catch(() => undefined);
        throw error;
      });
      this.disagreements = 0;
      this.resting = hasMore ? null : { hash: head.hash, until: clock.now() + HEARTBEAT_MS };
      return hasMore ? 0 : null;
    } catch (error) {
      if (error instanceof Inconsistent && ++this.disagreements <= QUIET_RETRIES) return 20 * this.disagreements;
      throw error;
    }
  }

  /** Returns whether there is more to do at once. */
  private async step(head: Header): Promise<boolean> {
    const { context } = this;
    const stored = await context.progress.read();
    if (!stored) {
      await anchorAt(context, null, head, (await context.source.final(head)).number);
      return true;
    }
    const { cursor, coverage, lanesBehind } = stored;
    if (lanesBehind.some((lane) => context.streams.lanes.includes(lane))) {
      await context.unitOfWork.run((tx) => context.streams.catchUp(tx));
      return true;
    }
    const fork = await findFork(context, cursor, head);
    if (fork.kind === 'halt' || fork.kind === 'none') {
      await this.observe(cursor, head, fork.kind === 'halt' ? fork.cause : null);
      return fork.kind === 'none' && !cursor.halted && this.fillHole(cursor, coverage);
    }
    const reached = await advance(context, cursor, head, fork);
    // What was read above no longer describes the holes.
    if (fork.kind === 'reorg' || reached === null) return true;
    return (await this.fillHole(cursor, coverage)) || reached < head.number;
  }

  private async observe(cursor: Cursor, head: Header, cause: string | null): Promise<void> {
    const { progress, clock, log, name } = this.context;
    // A node that is behind says nothing about a halt.
    const halted = cause ?? (head.number < cursor.tip.number ? cursor.halted : null);
    if (cause && !cursor.halted) log.error(`${name} is halted: ${cause}`);
    if (head.number < cursor.tip.number && cursor.headNumber >= cursor.tip.number && !cause) {
      log.warn(`${name}: the node is at block ${head.number}, behind our ${cursor.tip.number}; waiting for it`);
    }
    await progress.observe({ headNumber: head.number, seenAt: clock.now(), halted });
  }

  /** Near the tip a hole is filled here, where no reorg can come between. */
  private async fillHole(cursor: Cursor, coverage: Coverage): Promise<boolean> {
    const { source, streams, progress, unitOfWork, metrics, startBlock } = this.context;
    const wanted = wantedBlocks(cursor, startBlock);
    if (nextHole(coverage, streams.keys, wanted.history, 1))
      this.context.wakeups.wake(historyLoop(this.context.chainId));
    const hole = nextHole(coverage, streams.keys, wanted.near, NEAR_BLOCKS);
    if (!hole) return false;

    const [headers, ours] = await Promise.all([source.headers(hole.range), progress.hashes(hole.range)]);
    if (headers.some(({ number, hash }) => (ours.get(number) ?? hash) !== hash)) {
      throw new Inconsistent('the node is on another branch');
    }
    const segment = await source.readBlocks(headers, streams.filters(hole.streams));
    const top = headers[segment.range.to - hole.range.from];
    const undecodable = await unitOfWork.run(async (tx) => {
      // Another replica may have taken over meanwhile, and mended a reorg.
      return top && (await tx.progress.holds(cursor, top)) ? streams.deliver(tx, hole.streams, segment) : 0;
    });
    metrics.undecodable(undecodable);
    return true;
  }
}

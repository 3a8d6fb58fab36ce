import type { Header } from '../../domain/chain/blocks.js';
import { type Coverage, nextHole } from '../../domain/chain/coverage.js';
import type { Cursor, Reorg } from '../../domain/chain/cursor.js';
import type { NextPass } from '../runtime.js';
import { Inconsistent, type Segment } from './block-source.js';
import { type FollowerContext, historyLoop, NEAR_BLOCKS, wantedBlocks } from './context.js';
import { findFork, type Fork } from './find-fork.js';

/** While the chain's head stays the same, the follower leaves the database alone for this long. */
const HEARTBEAT_MS = 1000;
/** A node's answers can briefly disagree, in a reorg or behind a load balancer, so this many retries raise no error. */
const QUIET_RETRIES = 5;

type TipPorts = Omit<FollowerContext, 'history' | 'tracer'>;

/**
 * Keeps one chain's newest blocks indexed. Each pass compares the node's head with the stored cursor:
 *
 * - There is no cursor, or finality is far ahead of it. The tip jumps to a final block, and history fills the gap.
 * - The node is ahead, on our branch or on another. The tip advances, and a reorg is mended in the same commit.
 * - The node has nothing new. The pass fills a hole near the tip, if there is one.
 * - The node has replaced a final block. The chain halts until an operator rewinds it, which may take several passes.
 */
export class FollowTip {
  private idle: { hash: string; until: number } | null = null;
  private disagreements = 0;
  /** A reorg's recovery is timed from the pass that first saw it, however many passes fail to mend it. */
  private reorgSeen: { at: number; version: number } | null = null;

  constructor(private readonly context: TipPorts) {}

  async run(): Promise<NextPass> {
    const { source, clock, progress, log, chainId } = this.context;
    try {
      const head = await source.head(this.disagreements > 0);
      if (head.hash === this.idle?.hash && clock.now() < this.idle.until) return source.nextBlockInMs();
      const hasMore = await this.step(head).catch(async (error: unknown) => {
        await progress.noteHead(head.number).catch(() => undefined);
        throw error;
      });
      this.disagreements = 0;
      this.idle = hasMore ? null : { hash: head.hash, until: clock.now() + HEARTBEAT_MS };
      return hasMore ? 0 : source.nextBlockInMs();
    } catch (error) {
      if (!(error instanceof Inconsistent) || ++this.disagreements > QUIET_RETRIES) throw error;
      log.debug({ chainId, err: error }, "The node's answers disagree, so it is asked again");
      return 20 * this.disagreements;
    }
  }

  /** Takes one step towards the node's head, and returns whether there is more to do at once. */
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
    const lookedAt = context.clock.now();
    const fork = await findFork(context, cursor, head);
    const startedAt =
      fork.kind === 'reorg' && this.reorgSeen?.version === cursor.version ? this.reorgSeen.at : lookedAt;
    this.reorgSeen = fork.kind === 'reorg' ? { at: startedAt, version: cursor.version } : null;
    if (fork.kind === 'halt' || fork.kind === 'none') {
      await this.observe(cursor, head, fork.kind === 'halt' ? fork.cause : null);
      return fork.kind === 'none' && !cursor.halted && this.fillHole(cursor, coverage);
    }
    const reached = await advance(context, cursor, head, fork, startedAt);
    // After a reorg, a jump or another replica's move, the coverage that this pass has read is out of date.
    if (fork.kind !== 'ahead' || reached === null) return true;
    return (await this.fillHole(cursor, coverage)) || reached < head.number;
  }

  private async observe(cursor: Cursor, head: Header, cause: string | null): Promise<void> {
    const { progress, clock, log, name, chainId } = this.context;
    // A halt is lifted only by a node that has reached our tip, since one that is behind cannot show the fork.
    const halted = cause ?? (head.number < cursor.tip.number ? cursor.halted : null);
    if (cause && !cursor.halted) log.error({ chainId, reason: cause }, `${name} is halted: ${cause}`);
    if (head.number < cursor.tip.number && cursor.headNumber >= cursor.tip.number && !cause) {
      const fields = { chainId, head: head.number, tip: cursor.tip.number };
      log.warn(fields, `${name}: the node is at block ${head.number}, behind our ${cursor.tip.number}; waiting for it`);
    }
    await progress.observe({ headNumber: head.number, seenAt: clock.now(), halted });
  }

  /** The tip loop itself fills the holes near the tip, so that no reorg can come between the read and the commit. */
  private async fillHole(cursor: Cursor, coverage: Coverage): Promise<boolean> {
    const { source, streams, progress, unitOfWork, metrics, startBlock, chainId, wakeups, log } = this.context;
    const wanted = wantedBlocks(cursor, startBlock);
    if (nextHole(coverage, streams.keys, wanted.history, 1)) wakeups.wake(historyLoop(chainId));
    const hole = nextHole(coverage, streams.keys, wanted.near, NEAR_BLOCKS);
    if (!hole) return false;
    log.debug({ chainId, ...hole.range, streams: hole.streams }, 'Reading unread blocks near the tip');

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

type Move = Extract<Fork, { kind: 'ahead' | 'reorg' | 'rewind-step' }>;

/**
 * Moves the tip along the node's branch. A reorg and the first blocks of its replacement commit together, so that
 * no reader sees a message vanish that the new branch still has. Returns the new tip, or null if another moved first.
 */
async function advance(
  context: TipPorts,
  cursor: Cursor,
  head: Header,
  move: Move,
  startedAt: number,
): Promise<number | null> {
  const { source, streams, unitOfWork, clock, metrics, log, chainId, name } = context;
  const final = await source.final(head);
  if (move.kind === 'ahead' && final.number - cursor.tip.number > NEAR_BLOCKS) {
    await anchorAt(context, cursor, head, final.number);
    return null;
  }

  const base = move.kind === 'ahead' ? cursor.tip : move.ancestor;
  const branch = await branchOf(context, move, head);
  const segment = await readWanted(context, cursor, base.number, branch);
  const added = [base, ...branch.filter(({ number }) => number <= segment.range.to)];
  const tip = added.at(-1) ?? base;
  const isRewind = move.kind !== 'ahead' && move.reason === 'operator_rewind';
  const floor = Math.min(cursor.finalNumber, base.number);
  const believed = final.number <= floor ? floor : await believedFinal(context, final, added);
  const moved: Cursor = {
    ...cursor,
    ...movedAt(cursor, head, clock.now()),
    tip,
    finalNumber: Math.max(floor, Math.min(believed, tip.number)),
    rewinds: cursor.rewinds + Number(isRewind),
    rewindTo: move.kind === 'rewind-step' ? cursor.rewindTo : null,
  };

  const done = await unitOfWork.run(async (tx) => {
    if (!(await tx.progress.move(moved, added))) return null;
    const reorg = move.kind === 'ahead' ? null : await tx.progress.recordReorg(reorgOf(cursor, moved, move, startedAt));
    return { reorg, undecodable: await streams.deliver(tx, streams.keys, segment, reorg) };
  });
  if (!done) return null;
  metrics.undecodable(done.undecodable);
  if (done.reorg) {
    metrics.reorged((clock.now() - startedAt) / 1000);
    const { depth, fromBlock, reason } = done.reorg;
    const fields = { chainId, depth, fromBlock, reason };
    log.warn(fields, `${name}: mended a reorg of depth ${depth} from block ${fromBlock}`);
  }
  log.debug({ chainId, tip: tip.number, head: head.number, final: moved.finalNumber }, 'The tip has moved');
  return tip.number;
}

/** Puts the tip at a final block, at the first start or after a long stop. The history loop reads earlier blocks. */
async function anchorAt(context: TipPorts, cursor: Cursor | null, head: Header, number: number) {
  const { source, unitOfWork, clock, log, name, chainId } = context;
  const [tip] = await source.headers({ from: number, to: number });
  if (!tip) return;
  const first = { firstBlock: head.number, rewinds: 0, version: 0 };
  const from = cursor ?? first;
  const anchored = { ...from, ...movedAt(from, head, clock.now()), tip, finalNumber: number };
  if (await unitOfWork.run((tx) => tx.progress.move(anchored, [tip])))
    log.info({ chainId, block: number }, `${name}: following from block ${number}`);
}

const movedAt = ({ version }: Pick<Cursor, 'version'>, head: Header, seenAt: number) => ({
  headNumber: head.number,
  seenAt,
  halted: null,
  rewindTo: null,
  version: version + 1,
});

/** Gives the blocks that a move adds. A step of a rewind adds none, as the next step would take them back. */
async function branchOf({ source }: TipPorts, move: Move, head: Header): Promise<Header[]> {
  if (move.kind !== 'reorg') return move.kind === 'ahead' ? move.next : [];
  const { ancestor } = move;
  const range = { from: ancestor.number + 1, to: Math.min(head.number, ancestor.number + NEAR_BLOCKS) };
  const branch = await source.headers(range);
  if (branch[0] && branch[0].parentHash !== ancestor.hash)
    throw new Inconsistent('the chain changed while it was read');
  return branch;
}

/** Reads a branch's events. Blocks below the start block have their hashes checked, but their logs are not read. */
async function readWanted(context: TipPorts, cursor: Cursor, after: number, branch: Header[]): Promise<Segment> {
  const { source, streams, startBlock } = context;
  const wanted = branch.filter(({ number }) => number >= (startBlock ?? cursor.firstBlock));
  const to = after + branch.length;
  if (wanted.length === 0) return { range: { from: to + 1, to }, transactions: [] };
  return source.readBlocks(wanted, streams.filters(streams.keys));
}

/** Gives the height to treat as final. That cannot be undone, so the node is believed only about blocks we hold. */
async function believedFinal(
  { progress }: TipPorts,
  { number, hash }: { number: number; hash?: string },
  added: Pick<Header, 'number' | 'hash'>[],
): Promise<number> {
  const tip = added.at(-1)?.number ?? 0;
  if (hash === undefined) return number;
  // Finality past our tip does not cover our newest blocks, which may be orphans from a slower node.
  if (number > tip) return tip - NEAR_BLOCKS;
  const justAdded = added.find((block) => block.number === number);
  const ours = justAdded?.hash ?? (await progress.hashes({ from: number, to: number })).get(number);
  return ours === hash ? number : 0;
}

function reorgOf(
  before: Cursor,
  after: Cursor,
  { ancestor, reason }: Exclude<Move, { kind: 'ahead' }>,
  detectedAt: number,
) {
  return {
    detectedAt,
    reason,
    fromBlock: ancestor.number + 1,
    resumeBlock: after.tip.number,
    depth: before.tip.number - ancestor.number,
    oldTipHash: before.tip.hash,
    newTipHash: after.tip.hash,
  } satisfies Partial<Reorg>;
}

import type { Header } from '../../domain/chain/blocks.js';
import type { Cursor, Reorg } from '../../domain/chain/cursor.js';
import { Inconsistent, type Segment } from './block-source.js';
import { NEAR_BLOCKS, type FollowerContext } from './context.js';
import type { Fork } from './find-fork.js';

type Move = Extract<Fork, { kind: 'ahead' | 'reorg' }>;

/**
 * Moves the tip along the node's branch. A reorg and the first blocks of its replacement commit together, so that
 * no reader sees a message vanish that the new branch still has. Returns the new tip, or null if another moved first.
 */
export async function advance(
  context: FollowerContext,
  cursor: Cursor,
  head: Header,
  move: Move,
): Promise<number | null> {
  const { source, streams, unitOfWork, clock, metrics } = context;
  const startedAt = clock.now();
  const final = await source.final(head);
  if (move.kind === 'ahead' && final.number - cursor.tip.number > NEAR_BLOCKS) {
    await anchorAt(context, cursor, head, final.number);
    return null;
  }

  const base = move.kind === 'reorg' ? move.ancestor : cursor.tip;
  const branch = move.kind === 'reorg' ? await branchAfter(context, move.ancestor, head) : move.next;
  const segment = await readWanted(context, cursor, base.number, branch);
  const added = [base, ...branch.filter(({ number }) => number <= segment.range.to)];
  const tip = added.at(-1) ?? base;
  const isRewind = move.kind === 'reorg' && move.reason === 'operator_rewind';
  const floor = Math.min(cursor.finalNumber, base.number);
  const believed = final.number <= floor ? floor : await believedFinal(context, final, added);
  const moved: Cursor = {
    ...cursor,
    ...movedAt(cursor, head, clock.now()),
    tip,
    finalNumber: Math.max(floor, Math.min(believed, tip.number)),
    rewinds: cursor.rewinds + Number(isRewind),
  };

  const done = await unitOfWork.run(async (tx) => {
    if (!(await tx.progress.move(moved, added))) return null;
    const reorg = move.kind === 'reorg' ? await tx.progress.recordReorg(reorgOf(cursor, moved, move, startedAt)) : null;
    return { reorg, undecodable: await streams.deliver(tx, streams.keys, segment, reorg) };
  });
  if (!done) return null;
  metrics.undecodable(done.undecodable);
  if (done.reorg) {
    metrics.reorged((clock.now() - startedAt) / 1000);
    context.log.warn(`${context.name}: mended a reorg of depth ${done.reorg.depth} from block ${done.reorg.fromBlock}`);
  }
  return tip.number;
}

/** Puts the tip at a final block, at the first start or after a long stop. What lies before is history's to fill. */
export async function anchorAt(context: FollowerContext, cursor: Cursor | null, head: Header, number: number) {
  const { source, unitOfWork, clock, log, name } = context;
  const [tip] = await source.headers({ from: number, to: number });
  if (!tip) return;
  const first = { firstBlock: head.number, rewinds: 0, version: 0 };
  const from = cursor ?? first;
  const anchored = { ...from, ...movedAt(from, head, clock.now()), tip, finalNumber: number };
  if (await unitOfWork.run((tx) => tx.progress.move(anchored, [tip])))
    log.info(`${name}: following from block ${number}`);
}

const movedAt = ({ version }: Pick<Cursor, 'version'>, head: Header, seenAt: number) => ({
  headNumber: head.number,
  seenAt,
  halted: null,
  rewindTo: null,
  version: version + 1,
});

async function branchAfter({ source }: FollowerContext, ancestor: Header, head: Header): Promise<Header[]> {
  const branch = await source.headers({
    from: ancestor.number + 1,
    to: Math.min(head.number, ancestor.number + NEAR_BLOCKS),
  });
  if (branch[0] && branch[0].parentHash !== ancestor.hash)
    throw new Inconsistent('the chain changed while it was read');
  return branch;
}

/** Blocks below the start are linked, but not read. */
async function readWanted(context: FollowerContext, cursor: Cursor, after: number, branch: Header[]): Promise<Segment> {
  const { source, streams, startBlock } = context;
  const wanted = branch.filter(({ number }) => number >= (startBlock ?? cursor.firstBlock));
  const to = after + branch.length;
  return wanted.length > 0
    ? source.readBlocks(wanted, streams.filters(streams.keys))
    : { range: { from: to + 1, to }, transactions: [] };
}

/** Finality cannot be taken back, so it is believed only of a block that we hold. */
async function believedFinal(
  { progress }: FollowerContext,
  { number, hash }: { number: number; hash?: string },
  added: Pick<Header, 'number' | 'hash'>[],
): Promise<number> {
  const tip = added.at(-1)?.number ?? 0;
  if (hash === undefined) return number;
  // Our newest blocks may be a slower node's orphans.
  if (number > tip) return tip - NEAR_BLOCKS;
  const ours =
    added.find((block) => block.number === number)?.hash ??
    (await progress.hashes({ from: number, to: number })).get(number);
  return ours === hash ? number : 0;
}

function reorgOf(
  before: Cursor,
  after: Cursor,
  { ancestor, reason }: Extract<Move, { kind: 'reorg' }>,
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

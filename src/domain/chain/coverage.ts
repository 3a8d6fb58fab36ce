/** A range of block numbers, which includes both of its ends. */
export interface Range {
  from: number;
  to: number;
}

export const widthOf = ({ from, to }: Range): number => to - from + 1;
export const numbersIn = (range: Range): number[] => Array.from({ length: widthOf(range) }, (_, at) => range.from + at);

/** Lists the parts of `whole` that no range of `taken` holds, lowest first. */
export function holesIn(whole: Range, taken: Range[]): Range[] {
  const holes: Range[] = [];
  let next = whole.from;
  for (const { from, to } of taken.toSorted((a, b) => a.from - b.from)) {
    holes.push({ from: next, to: Math.min(from - 1, whole.to) });
    next = Math.max(next, to + 1);
  }
  return [...holes, { from: next, to: whole.to }].filter(({ from, to }) => from <= to);
}

/** Joins ranges that touch or overlap, and lists the result lowest first. */
export function merged(ranges: Range[]): Range[] {
  const all = { from: 0, to: Number.MAX_SAFE_INTEGER };
  return holesIn(all, holesIn(all, ranges));
}

/** Coverage records the blocks that each stream has been given. A stream is one filter of one subscription. */
export type Coverage = ReadonlyMap<string, Range[]>;

/** A hole is a range of blocks, with the streams that lack every one of them. */
export interface Hole {
  range: Range;
  streams: string[];
}

const holesOf = (coverage: Coverage, stream: string, wanted: Range, claimed: Range[] = []): Range[] =>
  holesIn(wanted, [...(coverage.get(stream) ?? []), ...claimed]);

/** Picks the newest hole, since recent history matters most. The `claimed` ranges are already being read. */
export function nextHole(
  coverage: Coverage,
  streams: string[],
  wanted: Range,
  maxWidth: number,
  claimed: Range[] = [],
): Hole | null {
  const newest = streams.flatMap((stream) => {
    const hole = holesOf(coverage, stream, wanted, claimed).at(-1);
    return hole ? { stream, ...hole } : [];
  });
  if (newest.length === 0) return null;
  const to = Math.max(...newest.map((hole) => hole.to));
  const sharing = newest.filter((hole) => hole.to === to);
  // The hole ends where the set of streams changes, so that each block is read once for all streams that lack it.
  const edges = newest.map((hole) => (hole.to === to ? hole.from : hole.to + 1));
  return { range: { from: Math.max(to - maxWidth + 1, ...edges), to }, streams: sharing.map(({ stream }) => stream) };
}

/** Counts the blocks that at least one stream lacks. */
export function blocksLeft(coverage: Coverage, streams: string[], wanted: Range): number {
  const holes = merged(streams.flatMap((stream) => holesOf(coverage, stream, wanted)));
  return holes.reduce((total, hole) => total + widthOf(hole), 0);
}

const TARGET_TRANSACTIONS = 700;
const TARGET_MS = 3000;
const MAX_WIDTH = 10_000_000;

/** Sizes the next read of history: wide over empty blocks and narrow over busy ones, to bound memory and time. */
export function nextWidth(width: number, read: { blocks: number; transactions: number; ms: number }): number {
  const room = Math.min(TARGET_TRANSACTIONS / Math.max(read.transactions, 1), TARGET_MS / Math.max(read.ms, 1));
  const fitting = Math.min(read.blocks * room, width * 4, MAX_WIDTH);
  return Math.max(1, Math.floor(fitting));
}

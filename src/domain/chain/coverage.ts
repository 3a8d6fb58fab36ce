import { holesIn, merged, widthOf, type Range } from './ranges.js';

/** For each stream, which is one filter of one subscription, the blocks that it has been given. */
export type Coverage = ReadonlyMap<string, Range[]>;

/** Blocks, and the streams that lack every one of them. */
export interface Hole {
  range: Range;
  streams: string[];
}

const holesOf = (coverage: Coverage, stream: string, wanted: Range, claimed: Range[] = []): Range[] =>
  holesIn(wanted, [...(coverage.get(stream) ?? []), ...claimed]);

/** The newest, since recent history matters most. `claimed` is already being read. */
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
  // It ends where the set of streams changes, so that each block is read once for all that lack it.
  const edges = newest.map((hole) => (hole.to === to ? hole.from : hole.to + 1));
  return { range: { from: Math.max(to - maxWidth + 1, ...edges), to }, streams: sharing.map(({ stream }) => stream) };
}

/** How many blocks at least one stream lacks. */
export function blocksLeft(coverage: Coverage, streams: string[], wanted: Range): number {
  const holes = merged(streams.flatMap((stream) => holesOf(coverage, stream, wanted)));
  return holes.reduce((total, hole) => total + widthOf(hole), 0);
}

const TARGET_TRANSACTIONS = 700;
const TARGET_MS = 3000;
const MAX_WIDTH = 10_000_000;

/** Wide over empty history and narrow over busy, so that one read is bounded in memory and time. */
export function nextWidth(width: number, read: { blocks: number; transactions: number; ms: number }): number {
  const room = Math.min(TARGET_TRANSACTIONS / Math.max(read.transactions, 1), TARGET_MS / Math.max(read.ms, 1));
  const fitting = Math.min(read.blocks * room, width * 4, MAX_WIDTH);
  return Math.max(1, Math.floor(fitting));
}

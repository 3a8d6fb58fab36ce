/** Block numbers, both ends included. */
export interface Range {
  from: number;
  to: number;
}

export const widthOf = ({ from, to }: Range): number => to - from + 1;
export const numbersIn = (range: Range): number[] => Array.from({ length: widthOf(range) }, (_, at) => range.from + at);

/** The parts of `whole` that no range of `taken` holds, lowest first. */
export function holesIn(whole: Range, taken: Range[]): Range[] {
  const holes: Range[] = [];
  let next = whole.from;
  for (const { from, to } of taken.toSorted((a, b) => a.from - b.from)) {
    holes.push({ from: next, to: Math.min(from - 1, whole.to) });
    next = Math.max(next, to + 1);
  }
  return [...holes, { from: next, to: whole.to }].filter(({ from, to }) => from <= to);
}

/** The same blocks in the fewest ranges, lowest first. */
export function merged(ranges: Range[]): Range[] {
  const all = { from: 0, to: Number.MAX_SAFE_INTEGER };
  return holesIn(all, holesIn(all, ranges));
}

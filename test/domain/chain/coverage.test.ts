import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  blocksLeft,
  holesIn,
  merged,
  nextHole,
  nextWidth,
  numbersIn,
  widthOf,
} from '../../../src/domain/chain/coverage.js';
import { forAll } from '../sending/arbitraries.js';

const r = (from, to) => ({ from, to });
const range = fc.tuple(fc.nat(40), fc.nat(12)).map(([from, more]) => r(from, from + more));
const ranges = fc.array(range, { maxLength: 5 });
const blocksOf = (list) => [...new Set(list.flatMap(numbersIn))].sort((a, b) => a - b);

describe('ranges', () => {
  it.each([
    ['nothing taken', r(3, 9), [], [r(3, 9)]],
    ['all taken', r(3, 9), [r(0, 20)], []],
    ['one inside another', r(0, 9), [r(4, 5), r(2, 7)], [r(0, 1), r(8, 9)]],
    ['an empty whole', r(5, 4), [r(0, 1)], []],
  ])('finds the holes with %s', (_name, whole, taken, holes) => expect(holesIn(whole, taken)).toEqual(holes));

  it('has holes of exactly the blocks not taken', () =>
    forAll(range, ranges, (whole, taken) => {
      const left = numbersIn(whole).filter((block) => !blocksOf(taken).includes(block));
      expect(holesIn(whole, taken).flatMap(numbersIn)).toEqual(left);
    }));

  it('merges into the same blocks, with a gap between any two', () =>
    forAll(ranges, (list) => {
      const result = merged(list);
      expect(result.flatMap(numbersIn)).toEqual(blocksOf(list));
      expect(result.slice(1).every(({ from }, at) => from > result[at].to + 1)).toBe(true);
    }));
});

describe('coverage', () => {
  it('reads each lacking block once, newest first, for exactly the streams that lack it', () =>
    forAll(ranges, ranges, range, fc.integer({ min: 1, max: 8 }), (a, b, wanted, width) => {
      const coverage = new Map(Object.entries({ a, b }));
      const streams = ['a', 'b'];
      const claimed = [];
      const read = [];
      for (let hole; (hole = nextHole(coverage, streams, wanted, width, claimed)) && claimed.length < 50;) {
        expect(widthOf(hole.range)).toBeLessThanOrEqual(width);
        claimed.push(hole.range);
        read.unshift(...numbersIn(hole.range).map((block) => [block, hole.streams]));
      }
      const lacking = numbersIn(wanted)
        .map((block) => [block, streams.filter((stream) => !blocksOf(coverage.get(stream)).includes(block))])
        .filter(([, lackers]) => lackers.length > 0);
      expect(read).toEqual(lacking);
      expect(blocksLeft(coverage, streams, wanted)).toBe(lacking.length);
    }));

  it.each([
    ['grows fourfold over empty blocks', 100, { blocks: 100, transactions: 0, ms: 0 }, 400],
    ['shrinks over busy ones', 100, { blocks: 100, transactions: 7000, ms: 10 }, 10],
    ['shrinks with a slow node', 100, { blocks: 100, transactions: 0, ms: 6000 }, 50],
    ['keeps one block', 1, { blocks: 1, transactions: 10_000, ms: 60_000 }, 1],
    ['has a ceiling', 9e6, { blocks: 9e6, transactions: 0, ms: 1 }, 1e7],
  ])('has a width that %s', (_name, width, read, next) => expect(nextWidth(width, read)).toBe(next));
});

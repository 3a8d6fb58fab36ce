import fc from 'fast-check';
import { expect, it } from 'vitest';
import { nonceGaps } from '../../../src/domain/hyperlane/message.js';
import { forAll } from '../sending/arbitraries.js';

it.each([
  ['no dispatches', [], []],
  [
    'a first nonce above zero',
    [
      [7, 10],
      [8, 20],
    ],
    [],
  ],
  [
    'a repeated nonce',
    [
      [7, 10],
      [7, 20],
    ],
    [],
  ],
  [
    'a jump, in any order',
    [
      [9, 30],
      [7, 10],
    ],
    [{ from: 10, to: 30 }],
  ],
  [
    'a jump within a block',
    [
      [7, 10],
      [9, 10],
    ],
    [{ from: 10, to: 10 }],
  ],
  [
    'a nonce that started again',
    [
      [7, 10],
      [0, 20],
    ],
    [],
  ],
])('the gaps of %s', (_name, pairs, gaps) => {
  expect(nonceGaps(pairs.map(([nonce, blockNumber]) => ({ nonce, blockNumber })))).toMatchObject(gaps);
});

it('has one gap for each run of missed dispatches between two that were seen, which holds their blocks', () =>
  forAll(fc.array(fc.record({ after: fc.nat(3), seen: fc.boolean() })), (steps) => {
    let block = 0;
    const all = steps.map(({ after, seen }, nonce) => ({ nonce, blockNumber: (block += after), seen }));
    const seen = all.filter((dispatch) => dispatch.seen);
    const missed = all.slice(seen[0]?.nonce, seen.at(-1)?.nonce ?? 0).filter((dispatch) => !dispatch.seen);
    const gaps = nonceGaps(seen.toReversed());
    expect(gaps).toHaveLength(missed.filter(({ nonce }) => all[nonce - 1].seen).length);
    for (const { blockNumber } of missed)
      expect(gaps.some(({ from, to }) => from <= blockNumber && blockNumber <= to)).toBe(true);
  }));

import { expect, test } from 'vitest';
import { CanonicalHashes } from '../../src/infrastructure/evm/block-hashes.js';

/** Gives a chain whose blocks from `forkedAt` on can be replaced, and the cache that follows it. */
function followedChain() {
  const chain = { forkedAt: Infinity, reads: [] };
  const hashAt = (number) => `0x${number >= chain.forkedAt ? 'f' : 'a'}${number}`;
  const hashes = new CanonicalHashes(async (number) => {
    chain.reads.push(number);
    return hashAt(number);
  });
  const watchUnder = (number, watched) => {
    hashes.follow({ number, hash: hashAt(number), parentHash: hashAt(number - 1) });
    return Promise.all(watched.map((block) => hashes.at(block)));
  };
  return { chain, watchUnder };
}

test('a block that is watched for hours is read once', async () => {
  const { chain, watchUnder } = followedChain();
  for (let head = 20_000; head < 25_000; head++) await watchUnder(head, [10, 19_000]);
  expect(chain.reads.toSorted()).toEqual([10, 19_000]);
});

test('a node that lags costs one call, and not one for each watched block', async () => {
  const { chain, watchUnder } = followedChain();
  await watchUnder(100, [10, 20, 30]);
  expect(await watchUnder(95, [10, 20, 30])).toEqual(['0xa10', '0xa20', '0xa30']);
  expect(chain.reads.toSorted()).toEqual([10, 20, 30, 30]);
});

test.each([95, 99, 100, 101, 120])('a reorg is seen under a new head at %i', async (head) => {
  for (const forkedAt of [15, 30, 31, 90]) {
    const { chain, watchUnder } = followedChain();
    await watchUnder(100, [10, 30, 94]);
    chain.forkedAt = forkedAt;
    expect(await watchUnder(head, [10, 30, 94])).toEqual(['0xa10', forkedAt <= 30 ? '0xf30' : '0xa30', '0xf94']);
  }
});

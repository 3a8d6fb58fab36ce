import { expect, test } from 'vitest';
import { Ancestry, CanonicalHashes } from '../../src/infrastructure/evm/block-hashes.js';

/** Gives a chain whose blocks from `forkedAt` on can be replaced, and the cache that follows it. */
function followedChain() {
  const chain = { forkedAt: Infinity, lacksFrom: Infinity, reads: [] };
  const hashAt = (number) => `0x${number >= chain.forkedAt ? 'f' : 'a'}${number}`;
  const hashes = new CanonicalHashes(async (number) => {
    chain.reads.push(number);
    return number >= chain.lacksFrom ? null : hashAt(number);
  });
  const watchUnder = (number, watched) => {
    hashes.follow({ number, hash: hashAt(number), parentHash: hashAt(number - 1) });
    return Promise.all(watched.map((block) => hashes.at(block)));
  };
  return { chain, hashes, watchUnder };
}

test('a block that is watched for hours is read once', async () => {
  const { chain, watchUnder } = followedChain();
  for (let head = 20_000; head < 30_000; head += 100) await watchUnder(head, [10]);
  expect(chain.reads.filter((number) => number === 10)).toEqual([10]);
});

test('a node that lags costs one call, and not one for each watched block', async () => {
  const { chain, watchUnder } = followedChain();
  for (const head of [92, 100]) await watchUnder(head, [10, 20, 30]);
  chain.reads = [];
  expect(await watchUnder(95, [10, 20, 30])).toEqual(['0xa10', '0xa20', '0xa30']);
  expect(chain.reads).toEqual([92]);
});

test('a node that lacks the last head empties the cache only if that goes on', async () => {
  const { chain, watchUnder } = followedChain();
  await watchUnder(100, [10]);
  Object.assign(chain, { lacksFrom: 100, forkedAt: 5 });
  const answers = [];
  for (const head of [108, 116, 124, 132]) answers.push(...(await watchUnder(head, [10])));
  expect(answers).toEqual(['0xa10', '0xa10', '0xa10', '0xf10']);
});

test.each([95, 99, 100, 101, 120])('a reorg is seen under a new head at %i', async (head) => {
  for (const forkedAt of [15, 30, 31, 90]) {
    const { chain, hashes, watchUnder } = followedChain();
    await watchUnder(100, [10, 30, 94]);
    chain.forkedAt = forkedAt;
    // A receipt can name a block of the new branch before any head of it is seen.
    await hashes.at(98);
    expect(await watchUnder(head, [10, 30, 94])).toEqual(['0xa10', forkedAt <= 30 ? '0xf30' : '0xa30', '0xf94']);
  }
});

test("a walk stays on its own head's branch after a node has answered from a lost fork", async () => {
  const header = (branch, number) => ({ number, hash: `${branch}${number}`, parentHash: `${branch}${number - 1}` });
  const ancestry = new Ancestry(async (hash) => header(hash[0], Number(hash.slice(1))));
  ancestry.anchorAt(header('a', 101));
  expect([await ancestry.hashAt(100), await ancestry.hashAt(100, header('b', 110))]).toEqual(['a100', 'b100']);
});

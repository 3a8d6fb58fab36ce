import { getBytes, id, keccak256, toBeHex } from 'ethers';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { bloomTest, eventsIn, isLinked } from '../../../src/domain/chain/blocks.js';
import { commonAncestor } from '../../../src/domain/chain/cursor.js';
import { forAll } from '../sending/arbitraries.js';

/** The yellow paper's, byte by byte. */
function bloomOf(items) {
  const bloom = Buffer.alloc(256);
  for (const hash of items.map((item) => Buffer.from(getBytes(keccak256(item))))) {
    for (const bit of [0, 2, 4].map((at) => hash.readUInt16BE(at) % 2048)) bloom[255 - (bit >> 3)] |= 1 << (bit % 8);
  }
  return `0x${bloom.toString('hex')}`;
}

const [HERE, THERE, TOPIC, OTHER] = [toBeHex(1, 20), toBeHex(2, 20), id('a'), id('b')];
const filter = { address: HERE, topics: [TOPIC] };

describe('a bloom', () => {
  it('never hides a wanted log', () =>
    forAll(fc.nat(), fc.nat(), (a, t) => {
      const [address, topic] = [toBeHex(a, 20), toBeHex(t, 32)];
      return bloomTest([filter, { address, topics: [OTHER, topic] }])(bloomOf([THERE, address, topic]));
    }));

  it.each([
    ['the address alone', bloomOf([HERE, OTHER])],
    ['the topic alone', bloomOf([THERE, TOPIC])],
    ['no bytes', '0x'],
  ])('with %s promises nothing', (_name, bloom) => expect(bloomTest([filter])(bloom)).toBe(false));
});

it('gives each wanted log once, with its place among all the logs of its transaction', () => {
  const log = (address, topics, data = '0x') => ({ address, topics, data, index: 0 });
  const logs = [
    log(THERE, [TOPIC]),
    log(HERE, [TOPIC]),
    log(HERE, []),
    log(HERE, [OTHER, TOPIC]),
    log(HERE, [TOPIC], '0x01'),
  ];
  const positions = (...filters) => eventsIn([{ logs }], filters).map(({ position }) => position);
  expect(positions(filter, filter)).toEqual([1, 4]);
  expect(positions({ ...filter, accepts: ({ data }) => data === '0x01' })).toEqual([4]);
});

describe('two branches', () => {
  const branch = (name, shared, length) => {
    const hash = (number) => `${number < shared ? 'trunk' : name}${number}`;
    return Array.from({ length }, (_, number) => ({ number, hash: hash(number), parentHash: hash(number - 1) }));
  };

  it('have the last block of their trunk as common ancestor', () =>
    forAll(fc.nat(8), fc.nat(8), fc.nat(8), (shared, ourLength, theirLength) => {
      const ours = new Map(branch('a', shared, ourLength).map(({ number, hash }) => [number, hash]));
      const ancestor = commonAncestor(branch('b', shared, theirLength), ours);
      expect(ancestor?.number ?? -1).toBe(Math.min(shared, ourLength, theirLength) - 1);
    }));

  it('link only where one is left before they part', () =>
    forAll(fc.nat(8), fc.integer({ min: 1, max: 8 }), (shared, cut) => {
      const mixed = [...branch('a', shared, cut), ...branch('b', shared, 10).slice(cut)];
      expect(isLinked(mixed)).toBe(cut <= shared);
    }));
});

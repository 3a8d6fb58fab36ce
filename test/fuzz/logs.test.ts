import fc from 'fast-check';
import { expect } from 'vitest';
import { joined } from '../../src/domain/hex.js';
import * as hyperlane from '../../src/domain/hyperlane/events.js';
import * as interop from '../../src/domain/interop/events.js';
import { bytes, word } from '../domain/cctp/builders.js';
import { damagedBytes, fuzz, likelyWord } from './support.js';

const [A, B] = ['aa', 'bb'].map((byte) => `0x${byte.repeat(20)}`);
/** Between them, these have the shape of every event that is read. */
const SHAPES = [
  [32, 96, 1, 2, 3],
  [1, 64, 32, 7],
  [1, 2, 3, 128, 1, 9],
].map((words) => joined(...words.map(word)));

/** Any contract can emit a known topic, with anything after it. */
const logsOf = (filters) =>
  fc
    .tuple(
      fc.noBias(fc.constantFrom(...filters.flatMap(({ address, topics }) => topics.map((topic) => [address, topic])))),
      fc.oneof(
        { arbitrary: fc.constant([1, 2, 3].map(word)), weight: 2 },
        fc.array(fc.oneof({ arbitrary: likelyWord, weight: 9 }, bytes(0, 33)), { maxLength: 3 }),
      ),
      fc.oneof(fc.constantFrom(...SHAPES), damagedBytes(fc.constantFrom(...SHAPES))),
    )
    .map(([[address, topic], topics, data]) => ({ address, topics: [topic, ...topics], data, index: 0 }));

const WORD = /^0x[0-9a-f]{64}$/;

fuzz(
  'a Hyperlane log is undecodable, or has a whole id',
  logsOf(hyperlane.filtersFor({ mailbox: A, interchainGasPaymaster: A, merkleTreeHook: A })),
  ['dispatch', 'delivery', 'gas_payment', 'merkle_insertion', 'undecodable'],
  (log) => {
    const fact = hyperlane.decodeLog(log);
    if (fact) expect(fact.id).toMatch(WORD);
    return fact?.kind ?? 'undecodable';
  },
);

fuzz(
  'an interop log is undecodable, or gives facts that survive being stored as JSON',
  logsOf(interop.filtersFor({ gasTank: A, drippie: B })),
  ['sent', 'relayed', 'receipt', 'claimed', 'deposit', 'withdrawing', 'withdrawn', 'drip', 'undecodable'],
  (log) => {
    const transaction = { block: { number: 1, hash: word(1), time: 1 }, hash: word(2), from: A, logs: [log] };
    const facts = interop.decodeEvent(10, { transaction, log, position: 0 });
    expect(JSON.parse(JSON.stringify(facts))).toEqual(facts);
    for (const { messageHash = word(0), provider = A, amount = '0' } of facts ?? []) {
      expect(messageHash).toMatch(WORD);
      expect(`${provider} ${amount}`).toMatch(/^0x[0-9a-f]{40} \d+$/);
    }
    return facts?.[0]?.kind ?? 'undecodable';
  },
);

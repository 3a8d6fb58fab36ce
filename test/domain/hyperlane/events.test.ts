import { AbiCoder, id } from 'ethers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeLog } from '../../../src/domain/hyperlane/events.js';
import { describePublicData } from '../../support/public-data.js';

const TOPICS = [
  'Dispatch(address,uint32,bytes32,bytes)',
  'ProcessId(bytes32)',
  'GasPayment(bytes32,uint32,uint256,uint256)',
  'InsertedIntoTree(bytes32,uint32)',
].map((signature) => id(signature));

const dispatchData = (message) => AbiCoder.defaultAbiCoder().encode(['bytes'], [message]);

describePublicData('protocol-vectors.json', ({ hyperlaneMessages }) => {
  test.for(hyperlaneMessages)('the Dispatch of $name decodes to its id and fields', ({ message, id, fields }) => {
    expect(decodeLog({ topics: [TOPICS[0]], data: dispatchData(message) })).toEqual({
      kind: 'dispatch',
      id,
      message: { id, ...fields },
    });
  });
});

test('no log makes decodeLog throw', () => {
  const bytes = (maxLength) =>
    fc.uint8Array({ maxLength, size: 'max' }).map((array) => Buffer.from(array).toString('hex'));
  // Small words pass for offsets, lengths and domains, and so reach past the first check.
  const word = fc
    .oneof(fc.constantFrom(0n, 32n, 77n, 2n ** 32n), fc.bigInt(0n, 200n), fc.bigInt(0n, 2n ** 256n - 1n))
    .map((value) => value.toString(16).padStart(64, '0'));
  const topic = fc.oneof(word, word, bytes(40)).map((digits) => `0x${digits}`);
  const data = fc.oneof(
    fc.tuple(fc.array(word, { maxLength: 7 }), bytes(40)).map(([words, tail]) => `0x${words.join('')}${tail}`),
    fc.tuple(bytes(120), fc.nat(200)).map(([message, kept]) => dispatchData(`0x${message}`).slice(0, 2 + 2 * kept)),
  );
  const kinds = new Set();
  fc.assert(
    fc.property(fc.constantFrom(...TOPICS), fc.array(topic, { maxLength: 3 }), data, (first, rest, data) => {
      kinds.add(decodeLog({ topics: [first, ...rest], data })?.kind);
    }),
    { seed: 1, numRuns: 2000 },
  );
  expect(kinds).toEqual(new Set(['dispatch', 'delivery', 'gas_payment', 'merkle_insertion', undefined]));
});

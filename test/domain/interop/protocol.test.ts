import { encodeAccessList, encodeMessagePayload, hashCrossDomainMessage } from '@eth-optimism/viem/utils/interop';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeEvent, parentAt } from '../../../src/domain/interop/events.js';
import * as protocol from '../../../src/domain/interop/protocol.js';
import { messengerAbi, tankAbi } from '../../support/interop-contracts.js';
import { describePublicData } from '../../support/public-data.js';
import { bytes, check } from '../cctp/builders.js';

const { accessListFor, checksum, envelopeOf, INBOX, messageHash, MESSENGER, payloadOf } = protocol;
const uint = (bits) => fc.bigInt(0n, 2n ** BigInt(bits) - 1n);
const TANK = `0x${'7a'.repeat(20)}`;

const decode = (log) => {
  const block = { number: 1, hash: `0x${'01'.repeat(32)}`, time: 2 };
  return decodeEvent(901, { log, position: 0, transaction: { block, hash: block.hash, from: TANK, logs: [log] } });
};

describePublicData('protocol-vectors.json', ({ opChecksums, opAccessLists, opRelayedMessages }) => {
  const identifierOf = ({ origin, blockNumber, logIndex, timestamp, chainId }) => ({
    ...{ origin: origin.toLowerCase(), logIndex: Number(logIndex) },
    ...{ blockNumber: BigInt(blockNumber), timestamp: BigInt(timestamp), chainId: BigInt(chainId) },
  });

  it.each([...opChecksums, ...opRelayedMessages])('has checksum $checksum', (vector) => {
    expect(checksum(identifierOf(vector.identifier), vector.payloadHash)).toBe(vector.checksum);
  });

  it.each([...opAccessLists, ...opRelayedMessages])('has access list %#', ({ identifier, payload, storageKeys }) => {
    expect(accessListFor(identifierOf(identifier), payload)).toEqual([{ address: INBOX, storageKeys }]);
  });

  it.each(opRelayedMessages)('has message hash $messageHash', (vector) => {
    expect(messageHash(Number(vector.message.source), envelopeOf(vector.payload))).toBe(vector.messageHash);
  });
});

describe("OP's own library", () => {
  it('agrees on payloads and message hashes', () => {
    const envelopes = fc.record({
      destination: uint(256),
      nonce: uint(256),
      sender: bytes(20),
      target: bytes(20),
      data: bytes(0, 100),
    });
    check(
      fc.property(envelopes, fc.maxSafeNat(), (envelope, source) => {
        const { destination, target, nonce, sender, data } = envelope;
        const log = messengerAbi.encodeEventLog('SentMessage', [destination, target, nonce, sender, data]);
        expect(payloadOf(log)).toBe(encodeMessagePayload(log));
        expect(envelopeOf(payloadOf(log))).toEqual(envelope);
        expect(messageHash(source, envelope)).toBe(
          hashCrossDomainMessage({ ...envelope, source: BigInt(source), message: data }),
        );
      }),
    );
  });

  it('agrees on access lists, also for a chain id above 64 bits', () => {
    const chainId = fc.oneof(uint(64), uint(256));
    const identifiers = fc.record({
      origin: bytes(20),
      blockNumber: uint(64),
      logIndex: uint(32),
      timestamp: uint(64),
      chainId,
    });
    check(
      fc.property(identifiers, bytes(0, 300), (id, payload) => {
        expect(accessListFor({ ...id, logIndex: Number(id.logIndex) }, payload)).toEqual(encodeAccessList(id, payload));
      }),
    );
  });
});

describe('decodeEvent', () => {
  it("reads a receipt's terms", () => {
    const [hash, child, relayer, provider] = [32, 32, 20, 20].map((size, at) => `0x${`a${at}`.repeat(size)}`);
    const log = tankAbi.encodeEventLog('RelayedMessageGasReceipt', [hash, relayer, provider, 2n ** 255n, 9, [child]]);
    expect(decode({ ...log, address: TANK, index: 0 })).toMatchObject([
      { messageHash: hash, relayer, provider, providerChainId: String(2n ** 255n), amount: '9', nested: [child] },
    ]);
  });
});

describe('the parent of a message', () => {
  const EXECUTING = '0x5c37832d2e8d10e346e55ad62071a6a2f9fa5130614ef2ec6617555c6f467ba7';
  const OLDER_RELAYED = '0x5948076590932b9d173029c7df03fe386e755a61c86c7fe2671011a2faa2a379';
  const validates = (origin) => ({
    address: INBOX,
    topics: [EXECUTING],
    data: `0x${origin.slice(2).padStart(64, '0')}`,
  });
  const ends = (hash, address = MESSENGER) => ({ address, topics: [OLDER_RELAYED, '0x', '0x', hash], data: '0x' });
  const [begins, sent] = [validates(MESSENGER), { address: MESSENGER, topics: [], data: '0x' }];

  it.each([
    ['is the relay around it', [begins, ends('0x01'), begins, sent, ends('0x02')], '0x02'],
    ['is none between two relays', [begins, ends('0x01'), sent, begins, ends('0x02')], null],
    ['is not hidden by another use of the inbox', [begins, validates(TANK), sent, ends('0x01')], '0x01'],
    ["is not another contract's imitation", [begins, sent, ends('0x01', TANK), ends('0x02')], '0x02'],
  ])('%s', (_, logs, parent) => {
    expect(parentAt(logs, logs.indexOf(sent))).toBe(parent);
  });
});

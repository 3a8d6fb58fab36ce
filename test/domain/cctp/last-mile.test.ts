import { id, solidityPacked, zeroPadValue } from 'ethers';
import { describe, expect, test } from 'vitest';
import { afterAsking, attestationOf, depositNonce } from '../../../src/domain/cctp/last-mile.js';
import { depositIndexIn } from '../../../src/infrastructure/evm/cctp/find-deposit.js';

const word = (hex) => zeroPadValue(hex, 32);

/** A deposit to Cardano on Ethereum's mainnet, and what Circle's API answered for it. */
const TX_HASH = '0x9695d030fb33ac1267ca78847684331ec6a87b508fe51cfbc91d01d560504fa2';
const LOG_INDEX = 1578;
const NONCE = '0x1a2546a6091864db9d016e6588a48d31b706c8c8becb903b1aac6e811e7f70a9';
const FIELDS = [
  ['bytes4', '0x5a2e0acd'],
  ['uint32', 1],
  ['uint256', 1_899_991_033],
  ['uint32', 10_004],
  ['bytes32', '0x9ea9794d33dbcef3f77718e903816e877ab2577f4d7ee653638f1f60fc671dd6'],
  ['bytes32', '0x000000011c75c5b878c190e7861f938a23e8d1c6914fc23f5df9058d678363c9'],
  ['bytes32', word('0xa0b86991c6218b36c1d19d4a2e9eb0ce3606eb48')],
  ['bytes32', word('0xd0402a74d8d05e7c4a78e5e01fed14f94c0f4863')],
  ['uint256', 10_000_000],
  ['bytes32', NONCE],
  ['uint32', 95],
  ['bytes', new Uint8Array(95)],
];
const REAL = {
  payload: solidityPacked(
    FIELDS.map(([type]) => type),
    FIELDS.map(([, value]) => value),
  ),
  messageHash: '0x2630e4dcac36445673096a668c29fc06b0b0ec89f058dcbb5aa2097b3a752c69',
  attestation:
    '0x511b4362647330a3222f480b8e9cc4b3435241f006d039eb787423ee7e35751c466670f08add272632d703bff1f70fe9439d2494bf6da42953603be47cdacac31c',
};

describe('a real deposit', () => {
  test('has the nonce of its index in the block, and not of its place in the receipt', () => {
    expect(depositNonce(0, TX_HASH, LOG_INDEX)).toBe(NONCE);
    expect(attestationOf(depositNonce(0, TX_HASH, 1), [REAL])).toBeNull();
  });

  test("takes Circle's answer, and none that is cut short or whose payload has another hash", () => {
    const wrong = [`${REAL.payload}00`, REAL.payload.slice(0, 420), '0x'].map((payload) => ({ ...REAL, payload }));
    expect(attestationOf(NONCE, wrong)).toBeNull();
    expect(attestationOf(NONCE, [...wrong, REAL])).toBe(REAL);
  });
});

describe('a receipt with several deposits', () => {
  const [router, transmitter, xReserve, stranger] = ['11', '22', '33', '44'].map((byte) => `0x${byte.repeat(20)}`);
  const [first, second, third] = ['first', 'second', 'third'].map(id);
  const log = (address, signature, ...topics) => ({ address, topics: [id(signature), ...topics], data: word('0x01') });
  const received = (nonce) =>
    log(transmitter, 'MessageReceived(address,uint32,bytes32,bytes32,uint32,bytes)', word(router), nonce);
  const DEPOSITED = 'DepositedToRemote(address,uint256,address,bytes32,uint32,bytes32,uint256,bytes)';
  const deposit = (by = router, at = xReserve) => log(at, DEPOSITED, word('0x01'), word(by), word('0x02'));
  const relayed = (nonce) =>
    log(router, 'Relayed(uint32,bytes32,bytes32,uint256,uint256)', word('0x06'), word(stranger), nonce);
  const fellBack = log(router, 'FallbackTriggered(address,uint256,uint256)', word(stranger));

  /** Gives where each of the three transfers has its deposit, if the receipt's logs start at 100 in their block. */
  function indexesIn(logs) {
    const placed = logs.map((found, at) => ({ ...found, logIndex: 100 + at }));
    return [first, second, third].map((nonce) =>
      depositIndexIn(placed, { contract: router, nonce }, { transmitter, xReserve }),
    );
  }

  test('gives each forward its own, and a fallback none', () => {
    const forward = (nonce) => [received(nonce), deposit(), relayed(nonce)];
    expect(indexesIn([...forward(first), received(second), fellBack, ...forward(third)])).toEqual([101, null, 106]);
  });

  test("passes over another depositor's, and a look-alike from another contract", () => {
    const logs = [deposit(), received(first), deposit(stranger), deposit(router, stranger), deposit(), relayed(first)];
    expect(indexesIn(logs)).toEqual([104, null, null]);
  });

  test('tells a relay from one that is made inside it', () => {
    const logs = [received(first), received(second), deposit(), relayed(second), deposit(), relayed(first)];
    expect(indexesIn(logs)).toEqual([104, 102, null]);
  });
});

describe('asking Circle', () => {
  const [MINUTE, DAY] = [60_000, 86_400_000];
  const known = { since: 0, nonce: NONCE, dueAt: 0, attestation: null };
  const ask = (now, attestation = null) => afterAsking(known, { nonce: null, attestation }, now, 2000);

  test('grows rarer, to once in ten minutes, and stops after a week', () => {
    expect([0, 10 * MINUTE, DAY].map((now) => ask(now).dueAt - now)).toEqual([2000, MINUTE, 10 * MINUTE]);
    expect(ask(7 * DAY + 1)).toEqual({ ...known, dueAt: null });
  });

  test('stops at an attestation', () => {
    expect(ask(MINUTE, REAL)).toEqual({ ...known, dueAt: null, attestation: { ...REAL, at: MINUTE } });
  });
});

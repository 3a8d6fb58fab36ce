import { AbiCoder } from 'ethers';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { forwardHook } from '../../../sandbox/messages.js';
import { decodeForwardParams, relayFeeFor } from '../../../src/domain/cctp/xreserve.js';
import { bytes, check, uint256, uint32, word } from './builders.js';

const FIRST = 'address fallbackRecipient, uint32 remoteDomain, bytes32 remoteRecipient, uint256 maxFee';
const anyParams = fc.record({
  fallbackRecipient: bytes(20),
  remoteDomain: uint32,
  remoteRecipient: bytes(32),
  maxFee: uint256,
  relayMaxFee: uint256,
  hookData: bytes(0, 100),
});
const withWord = (data, index, value) =>
  data.slice(0, 2 + 64 * index) + word(value).slice(2) + data.slice(66 + 64 * index);

describe.each([
  ['forwarded', `(${FIRST}, bytes hookData)`, 5],
  ['spec', `(${FIRST}, bytes hookData)`, 5],
  ['relay-fee', `(${FIRST}, uint256 relayMaxFee, bytes hookData)`, 6],
])('forward params of the %s router', (variant, tuple, headWords) => {
  const coder = AbiCoder.defaultAbiCoder();
  const hook = forwardHook(variant, { hookData: `0x${'ee'.repeat(32)}` });

  it('reads back what the ABI coder wrote, whatever follows it', () => {
    check(
      fc.property(anyParams, bytes(0, 40), (params, trailing) => {
        const decoded = decodeForwardParams(coder.encode([tuple], [params]) + trailing.slice(2), variant);
        expect(decoded).toEqual({ ...params, ...(variant !== 'relay-fee' && { relayMaxFee: 0n }) });
      }),
      100,
    );
  });

  it.each([
    ['no hook data', '0x'],
    ['junk', '0xdeadbeef'],
    ['an address with high bits', withWord(hook, 1, 2n ** 160n)],
    ['a domain over 32 bits', withWord(hook, 2, 2n ** 32n)],
    ['inner data that runs past the end', withWord(hook, headWords + 1, 33)],
  ])('finds none in %s', (_name, data) => {
    expect(decodeForwardParams(data, variant)).toBeNull();
  });
});

describe('the relay fee', () => {
  it.each([
    ['ours', 10n, 50n, 1000n, 0n, 10n],
    ["the user's maximum", 100n, 50n, 1000n, 0n, 50n],
    ["one unit less than what Circle's fee leaves", 100n, 100n, 60n, 20n, 39n],
    ['zero when one unit is left', 100n, 100n, 21n, 20n, 0n],
    ['zero when nothing is left', 100n, 100n, 20n, 30n, 0n],
  ])('is %s', (_name, ours, relayMaxFee, amount, feeExecuted, fee) => {
    expect(relayFeeFor({ amount, feeExecuted }, { relayMaxFee }, ours)).toBe(fee);
  });

  it('is zero on the operator route', () => {
    expect(relayFeeFor({ amount: 1000n, feeExecuted: 0n }, null, 10n)).toBe(0n);
  });

  it('is the highest that we, the user and the router all allow', () => {
    const small = fc.bigInt({ min: 0n, max: 20n });
    check(
      fc.property(small, small, small, small, (ours, relayMaxFee, spare, feeExecuted) => {
        const net = spare + 1n;
        const allowed = (fee) => fee >= 0n && fee <= ours && fee <= relayMaxFee && net > fee;
        const fee = relayFeeFor({ amount: net + feeExecuted, feeExecuted }, { relayMaxFee }, ours);
        return allowed(fee) && !allowed(fee + 1n);
      }),
    );
  });
});

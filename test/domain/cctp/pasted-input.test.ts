import { expect, it } from 'vitest';
import { domainFault, hashesMeantBy, hashFault, unwrapped } from '../../../src/domain/cctp/pasted-input.js';

const DIGITS = 'ab'.repeat(32);
const HASH = `0x${DIGITS}`;

it.each([
  [' 6', 'Write the number 6, with no quotes or spaces'],
  [84532, '84532 is a chain id: the CCTP domain of Base is 6'],
  ['0xa4b1', '42161 is a chain id: the CCTP domain of Arbitrum is 3'],
  ['polygon', "Give the domain's number: Polygon PoS is 7"],
  [11155111, '11155111 is a chain id: the CCTP domain of Ethereum is 0'],
  [4, expect.stringContaining('CCTP v1')],
  ...[99, 6.5, '', 'mars', null, [6]].map((value) => [value, null]),
])('the domain %j is explained as %j', (value, fault) => {
  expect(domainFault(value)).toEqual(fault);
});

it.each([
  [6, `${HASH}\n`, 'txHash holds the unseen character \\u{a}'],
  [6, `\u200b${HASH}`, 'txHash holds the unseen character \\u{200b}'],
  [6, `“${HASH}”`, 'txHash has quotes inside its quotes'],
  [6, `https://basescan.org/tx/${HASH}`, 'txHash is a link: give only the hash in it'],
  [6, '0xabab…abab', 'txHash is shortened with dots: copy all of it'],
  [6, HASH.toUpperCase(), 'txHash must start with 0x, not 0X'],
  [25, DIGITS.slice(1), 'txHash must start with 0x'],
  [27, HASH, 'txHash must not start with 0x on Stellar'],
  [6, HASH.slice(0, 42), 'A hash on Base is 0x and 64 hex digits, and txHash has 40 hex digits'],
  [8, HASH, 'A hash on Sui is a 32-byte digest in base58, and txHash has 64 hex digits'],
  [6, 'nonsense', null],
])('on domain %d the hash %j is explained as %j', (domain, text, fault) => {
  expect(hashFault(domain, text)).toBe(fault);
});

it('finds the hash that an operator pasted, and takes no nonce for one', () => {
  for (const text of [`'${HASH}'\r\n`, DIGITS.toUpperCase(), `https://basescan.org/tx/${HASH}/?tab=logs`]) {
    expect(hashesMeantBy(unwrapped(text))).toEqual(expect.arrayContaining([HASH, DIGITS]));
  }
  expect(hashesMeantBy('12')).toEqual([]);
});

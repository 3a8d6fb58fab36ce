import { encodeBase58 } from 'ethers';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { normalizeAnyTxHash, normalizeTxHash, SOURCE_DOMAINS } from '../../../src/domain/cctp/domains.js';
import { bytes, check } from './builders.js';

const [SOLANA, STARKNET, STELLAR] = [5, 25, 27];
const EVM = [1, 2, 3, 6, 7, 10, 11, 12, 13, 14, 15, 16, 18, 19, 21, 22, 26, 28, 29, 30, 31, 32, 33, 37];
const MIXED = 'aB'.repeat(32);
const LOWER = 'ab'.repeat(32);
const SIGNATURE = encodeBase58(`0x${'c7'.repeat(64)}`);

it('knows every CCTP v2 domain but Ethereum and BNB Smart Chain', () => {
  expect(new Set(SOURCE_DOMAINS.keys())).toEqual(new Set([...EVM, SOLANA, STARKNET, STELLAR]));
});

it('stores the hashes of every EVM chain in lower case', () => {
  for (const domain of EVM) expect(normalizeTxHash(domain, `0x${MIXED}`)).toBe(`0x${LOWER}`);
});

it.each([
  ['Solana keeps its case', SOLANA, SIGNATURE, SIGNATURE],
  ['Starknet takes a whole felt', STARKNET, `0x${MIXED}`, `0x${LOWER}`],
  ['Starknet takes one with its zeros dropped', STARKNET, '0xAbC', '0xabc'],
  ['Stellar has no prefix', STELLAR, MIXED, LOWER],
])('%s, and its job is found without the domain', (_name, domain, text, stored) => {
  expect(normalizeTxHash(domain, text)).toBe(stored);
  expect(normalizeAnyTxHash(text)).toBe(stored);
});

it.each([
  ...[0, 4, 8, 9, 17, 99, -1, 6.5].map((domain) => [domain, `0x${LOWER}`]),
  ...['', LOWER, `0x${LOWER}a`, `0x${LOWER.slice(1)}`, `0x${LOWER}\n`, `0x${'g'.repeat(64)}`].map((text) => [6, text]),
  [6, SIGNATURE],
  [SOLANA, `0x${LOWER}`],
  [SOLANA, `0${SIGNATURE.slice(1)}`],
  [STARKNET, '0x'],
  [STARKNET, `0x${LOWER}a`],
  [STELLAR, `0x${LOWER}`],
])('domain %d has no hash %j', (domain, text) => {
  expect(normalizeTxHash(domain, text)).toBeNull();
});

it('takes base58 for Solana only if it holds 64 bytes, leading zeros included', () => {
  check(
    fc.property(bytes(60, 66), fc.nat(3), (rest, zeros) => {
      const raw = `0x${'00'.repeat(zeros)}${rest.slice(2)}`;
      const text = encodeBase58(raw);
      expect(normalizeTxHash(SOLANA, text)).toBe(raw.length === 130 ? text : null);
    }),
  );
});

it.each(['', '0x', 'hello', `0x${LOWER}00`, `${LOWER}\0`])('no chain has the hash %j', (text) => {
  expect(normalizeAnyTxHash(text)).toBeNull();
});

import { encodeBase58 } from 'ethers';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { normalizeTxHash, SOURCE_DOMAINS } from '../../../src/domain/cctp/domains.js';
import { normalizeAnyTxHash } from '../../../src/domain/cctp/tx-hash.js';
import { bytes, check } from './builders.js';

const [SOLANA, SUI, APTOS, STARKNET, STELLAR] = [5, 8, 9, 25, 27];
const DIGEST = encodeBase58(`0x00${'c7'.repeat(31)}`);
const EVM = [0, 1, 2, 3, 6, 7, 10, 11, 12, 13, 14, 15, 16, 18, 19, 21, 22, 26, 28, 29, 30, 31, 32, 33, 37];
const MIXED = 'aB'.repeat(32);
const LOWER = 'ab'.repeat(32);
const SIGNATURE = encodeBase58(`0x${'c7'.repeat(64)}`);

it('knows every CCTP v2 domain but BNB Smart Chain', () => {
  expect(new Set(SOURCE_DOMAINS.keys())).toEqual(new Set([...EVM, SOLANA, SUI, APTOS, STARKNET, STELLAR]));
});

it('stores the hashes of every EVM chain in lower case', () => {
  for (const domain of EVM) expect(normalizeTxHash(domain, `0x${MIXED}`)).toBe(`0x${LOWER}`);
});

it.each([
  ['Solana keeps its case', SOLANA, SIGNATURE, SIGNATURE],
  ['Sui keeps its case', SUI, DIGEST, DIGEST],
  ['Aptos is hex', APTOS, `0x${MIXED}`, `0x${LOWER}`],
  ['Starknet takes a whole felt', STARKNET, `0x${MIXED}`, `0x${LOWER}`],
  ['Starknet takes one with its zeros dropped', STARKNET, '0xAbC', '0xabc'],
  ['Stellar has no prefix', STELLAR, MIXED, LOWER],
])('%s, and its job is found without the domain', (_name, domain, text, stored) => {
  expect(normalizeTxHash(domain, text)).toBe(stored);
  expect(normalizeAnyTxHash(text)).toBe(stored);
});

it.each([
  ...[4, SUI, 17, 99, -1, 6.5].map((domain) => [domain, `0x${LOWER}`]),
  ...['', LOWER, `0x${LOWER}a`, `0x${LOWER.slice(1)}`, `0x${LOWER}\n`, `0x${'g'.repeat(64)}`].map((text) => [6, text]),
  [6, SIGNATURE],
  [SUI, SIGNATURE],
  [SOLANA, DIGEST],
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

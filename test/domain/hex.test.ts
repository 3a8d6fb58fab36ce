import { dataLength, getAddress, getBytes, hexlify, keccak256, zeroPadValue } from 'ethers';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import * as hex from '../../src/domain/hex.js';
import { bytes, check, uint256, word } from './cctp/builders.js';

it.each(['0x', '0x00', '0xAbCd'])('%j is hex', (text) => {
  expect(hex.isHex(text)).toBe(true);
});

it.each(['', '00', '0x0', '0xzz', '0x0\n', ' 0x0', '0x٠٠'])('%j is not hex', (text) => {
  expect(hex.isHex(text)).toBe(false);
});

it('measures, slices and hashes as ethers does', () => {
  check(
    fc.property(bytes(0, 200), fc.nat(220), fc.nat(220), (data, offset, length) => {
      expect(hex.byteLength(data)).toBe(dataLength(data));
      expect(hex.slice(data, offset, length)).toBe(hexlify(getBytes(data).slice(offset, offset + length)));
      expect(hex.slice(data, offset)).toBe(hexlify(getBytes(data).slice(offset)));
      expect(hex.keccak(data)).toBe(keccak256(data));
    }),
  );
});

it('reads a big-endian integer at any offset', () => {
  check(
    fc.property(bytes(0, 40), uint256, (before, value) => {
      expect(hex.readUint(`${before}${word(value).slice(2)}ff`, dataLength(before))).toBe(value);
    }),
  );
});

it('pads, unpads and checksums addresses as ethers does', () => {
  check(
    fc.property(bytes(20), (address) => {
      expect(hex.addressToWord(address)).toBe(zeroPadValue(address, 32));
      expect(hex.wordToAddress(zeroPadValue(address, 32))).toBe(address);
      expect(hex.checksummed(address)).toBe(getAddress(address));
    }),
  );
});

it.each([160n, 255n])('finds no address in a word with bit %d set', (bit) => {
  expect(hex.wordToAddress(word(1n << bit))).toBeNull();
});

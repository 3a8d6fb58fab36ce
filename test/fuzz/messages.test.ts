import { AbiCoder, decodeBase58, encodeBase58, keccak256, solidityPacked, toBeHex } from 'ethers';
import fc from 'fast-check';
import { expect } from 'vitest';
import { ROUTERS } from '../../sandbox/addresses.js';
import { burnMessage, forwardHook, genericMessage } from '../../sandbox/messages.js';
import { normalizeTxHash } from '../../src/domain/cctp/domains.js';
import { MessageError, parseMessage } from '../../src/domain/cctp/message.js';
import { normalizeAnyTxHash } from '../../src/domain/cctp/tx-hash.js';
import { decodeEitherLayout, decodeForwardParams } from '../../src/domain/cctp/xreserve.js';
import { parseMessage as parseHyperlane } from '../../src/domain/hyperlane/message.js';
import { recoverAttesters } from '../../src/infrastructure/evm/cctp/attesters.js';
import { decode } from '../../src/interfaces/cli/decode.js';
import { bytes, validate, word } from '../domain/cctp/builders.js';
import { attempt, damaged, damagedBytes, fuzz } from './support.js';

const BURN = burnMessage({ nonce: word(1) });
const burns = damagedBytes(fc.constant(BURN));

fuzz(
  'a CCTP message is refused, or packs to the same bytes and can be printed',
  fc.oneof(burns, damaged([BURN]), bytes(0, 400)),
  ['burn', 'other', 'refused'],
  (text) => {
    const { value: message } = attempt(MessageError, () => parseMessage(text));
    const printed = attempt(MessageError, () => decode(text, {}, recoverAttesters));
    if (!message) return 'refused';
    expect(printed.value).toContain(message.nonce);
    expect(
      genericMessage({ ...message, finalityThresholdExecuted: message.finalityExecuted }, message.messageBody),
    ).toBe(text.toLowerCase());
    if (!message.burn) return 'other';
    const types = ['uint32', 'bytes32', 'bytes32', 'uint256', 'bytes32', 'uint256', 'uint256', 'uint256', 'bytes'];
    expect(solidityPacked(types, Object.values(message.burn))).toBe(message.messageBody);
    return 'burn';
  },
);

fuzz('a message is valid only if it mints to the router', burns, ['valid', 'invalid'], (message) => {
  if (!validate(message).valid) return 'invalid';
  expect(`0x${message.slice(2 + 184 * 2, 2 + 216 * 2)}`).toBe(word(ROUTERS.forwarded));
  return 'valid';
});

const coder = AbiCoder.defaultAbiCoder();
for (const [variant, fee] of [
  ['forwarded', ''],
  ['relay-fee', 'uint256 relayMaxFee,'],
]) {
  // Solidity refuses a uint32 with high bits set, where ethers masks them.
  const tuple = `(address fallbackRecipient, uint256 remoteDomain, bytes32 remoteRecipient, uint256 maxFee, ${fee} bytes hookData)`;
  function oracle(data) {
    try {
      const params = coder.decode([tuple], data, true)[0].toObject();
      if (params.remoteDomain >= 2n ** 32n) return null;
      const fallbackRecipient = params.fallbackRecipient.toLowerCase();
      return { relayMaxFee: 0n, ...params, fallbackRecipient, remoteDomain: Number(params.remoteDomain) };
    } catch {
      return null;
    }
  }
  const hooks = damagedBytes(bytes(0, 70).map((hookData) => forwardHook(variant, { hookData })));
  fuzz(`forward params of the ${variant} router read as the ABI coder reads them`, hooks, ['read', 'null'], (data) => {
    const params = decodeForwardParams(data, variant);
    expect(params).toEqual(oracle(data));
    expect([null, ...['forwarded', 'relay-fee'].map((each) => decodeForwardParams(data, each))]).toContainEqual(
      decodeEitherLayout(data),
    );
    return params ? 'read' : 'null';
  });
}

fuzz('a Hyperlane message is too short, or packs to the same bytes', bytes(0, 160), ['read', 'short'], (data) => {
  const message = parseHyperlane(data);
  expect(message === null).toBe(data.length < 2 + 77 * 2);
  if (!message) return 'short';
  const { id, ...fields } = message;
  const types = ['uint8', 'uint32', 'uint32', 'bytes32', 'uint32', 'bytes32', 'bytes'];
  expect([id, solidityPacked(types, Object.values(fields))]).toEqual([keccak256(data), data]);
  return 'read';
});

const hashes = fc.oneof(
  fc.tuple(fc.nat(3), bytes(60, 66)).map(([zeros, hex]) => encodeBase58(`0x${'00'.repeat(zeros)}${hex.slice(2)}`)),
  damaged([word(0xabc), word(0xabc).slice(2), '0x4AB', encodeBase58(`0x${'ab'.repeat(64)}`)]),
);

fuzz(
  'a hash is refused, or stored in the form in which it is looked up',
  fc.tuple(fc.constantFrom(5, 6, 25, 27), hashes),
  ['5', '6', '25', '27', 'refused'],
  ([domain, text]) => {
    const stored = normalizeTxHash(domain, text);
    if (stored === null) return 'refused';
    expect([normalizeTxHash(domain, stored), normalizeAnyTxHash(text)]).toEqual([stored, stored]);
    expect(stored).toBe(domain === 5 ? encodeBase58(toBeHex(decodeBase58(text), 64)) : text.toLowerCase());
    return String(domain);
  },
);

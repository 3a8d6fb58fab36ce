import { solidityPacked, solidityPackedKeccak256 } from 'ethers';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CONTRACTS, ROUTERS } from '../../../sandbox/addresses.js';
import { burnMessage, bytesAt, genericMessage, v1BurnMessage } from '../../../sandbox/messages.js';
import { parseMessage, transferIdOf } from '../../../src/domain/cctp/message.js';
import { bytes, check, uint256, uint32, validate, word } from './builders.js';

const HEADER = {
  sourceDomain: 'uint32',
  destinationDomain: 'uint32',
  nonce: 'bytes32',
  sender: 'bytes32',
  recipient: 'bytes32',
  destinationCaller: 'bytes32',
  minFinalityThreshold: 'uint32',
  finalityExecuted: 'uint32',
};
const BURN = {
  version: 'uint32',
  burnToken: 'bytes32',
  mintRecipient: 'bytes32',
  amount: 'uint256',
  messageSender: 'bytes32',
  maxFee: 'uint256',
  feeExecuted: 'uint256',
  expirationBlock: 'uint256',
  hookData: 'bytes',
};
const VALUES = { uint32, uint256, bytes32: bytes(32), bytes: bytes(0, 300) };
const fieldsOf = (layout) =>
  fc.record(Object.fromEntries(Object.entries(layout).map(([name, type]) => [name, VALUES[type]])));
const pack = (layout, fields) =>
  solidityPacked(
    Object.values(layout),
    Object.keys(layout).map((name) => fields[name]),
  );

const anyBytes = fc.oneof(
  bytes(0, 600),
  bytes(0, 600).map((rest) => `0x00000001${rest.slice(2)}`),
);
const cut = (message, length) => bytesAt(message, 0, length);

describe('parseMessage', () => {
  it('reads back every field that Solidity packed, in either case', () => {
    check(
      fc.property(fieldsOf(HEADER), fieldsOf(BURN), fc.boolean(), (header, burn, upper) => {
        const messageBody = pack(BURN, burn);
        const digits = `00000001${pack(HEADER, header).slice(2)}${messageBody.slice(2)}`;
        const parsed = parseMessage(`0x${upper ? digits.toUpperCase() : digits}`);
        expect(parsed).toEqual({ version: 1, ...header, messageBody, burn });
      }),
    );
  });

  it.each([148, 180, 375])('reads a message of %i bytes as a header and a body that is no burn', (length) => {
    const message = cut(burnMessage(), length);
    expect(parseMessage(message)).toMatchObject({ sourceDomain: 6, messageBody: bytesAt(message, 148), burn: null });
  });

  it.each([
    ['empty text', '', /not hex/],
    ['no prefix', burnMessage().slice(2), /not hex/],
    ['half a byte', `${burnMessage()}0`, /not hex/],
    ['a final newline', `${burnMessage()}0\n`, /not hex/],
    ['no bytes', '0x', /too short/],
    ['a header less one byte', cut(burnMessage(), 147), /too short/],
    ['a v1 burn', v1BurnMessage(), /unsupported message version 0.*CCTP v1/],
    ['a v1 header', cut(v1BurnMessage(), 116), /CCTP v1/],
    ['a later version', burnMessage({ version: 2 }), /^unsupported message version 2$/],
  ])('refuses %s', (_name, text, reason) => {
    expect(() => parseMessage(text)).toThrow(reason);
  });
});

it("derives the router's transfer id from the packed domain and nonce", () => {
  check(
    fc.property(uint32, bytes(32), (sourceDomain, nonce) => {
      const expected = solidityPackedKeccak256(['uint32', 'bytes32'], [sourceDomain, nonce]);
      expect(transferIdOf({ sourceDomain, nonce })).toBe(expected);
    }),
  );
});

describe('the default route', () => {
  const STRANGER = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8';
  const dirty = (address) => `0x01${word(address).slice(4)}`;
  const mintingTo = (recipient) => `mintRecipient ${recipient} != router ${ROUTERS.forwarded}`;

  it.each([
    ['locked to the router', {}],
    ['open to any caller', { destinationCaller: word(0) }],
    ['of exactly 376 bytes', { hookData: '0x' }],
  ])('accepts a burn %s', (_name, fields) => {
    expect(validate(burnMessage(fields))).toMatchObject({
      valid: true,
      admitted: true,
      burn: { amount: 100_000_000n },
    });
  });

  // Each has every later fault too, so that only the order of the checks picks its reason.
  const recipient = { recipient: STRANGER };
  const mint = { ...recipient, mintRecipient: STRANGER };
  const caller = { ...mint, destinationCaller: STRANGER };
  const domain = { ...caller, destinationDomain: 3 };
  it.each([
    ['message too short', cut(burnMessage({ ...domain, version: 7 }), 247)],
    ['unsupported message version 7', cut(burnMessage({ ...domain, version: 7 }), 248)],
    ['message too short', cut(burnMessage(domain), 375)],
    ['destination domain 3 != 0 (Ethereum)', burnMessage(domain)],
    [`destinationCaller ${word(STRANGER)} != router or zero`, burnMessage(caller)],
    [mintingTo(STRANGER), burnMessage(mint)],
    [`recipient ${word(STRANGER)} is not the TokenMessenger`, burnMessage(recipient)],
  ])('checks in order: %s', (reason, message) => {
    expect(validate(message)).toEqual({ valid: false, reason });
  });

  it('names a v1 burn by its version, and a v2 message that is no burn by its length', () => {
    expect(validate(v1BurnMessage()).reason).toBe('unsupported message version 0');
    expect(validate(genericMessage()).reason).toBe('message too short');
  });

  it.each([
    ['destinationCaller', ROUTERS.forwarded, (value) => `destinationCaller ${value} != router or zero`],
    ['mintRecipient', ROUTERS.forwarded, mintingTo],
    ['recipient', CONTRACTS.tokenMessenger, (value) => `recipient ${value} is not the TokenMessenger`],
  ])('compares and prints all 32 bytes of %s', (field, address, reason) => {
    expect(validate(burnMessage({ [field]: dirty(address) })).reason).toBe(reason(dirty(address)));
  });

  it('refuses random bytes without throwing', () => {
    check(
      fc.property(anyBytes, (message) => !validate(message).valid),
      1000,
    );
  });
});

import { dataLength, getAddress, hexlify, ZeroAddress, ZeroHash } from 'ethers';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ACCOUNTS, CONTRACTS, ROUTER_VARIANTS, ROUTERS } from '../../sandbox/addresses.js';
import { sourceUsdc, tokenMessenger } from '../../sandbox/contracts.js';
import { forwardHook, toBytes32 } from '../../sandbox/messages.js';
import { buildDeposit, DepositError, encodeHookData } from '../../sdk/src/index.js';
import { thrownBy } from './support.js';

const QUOTE = {
  sourceDomain: 6,
  remoteDomain: 10001,
  amount: '1000',
  router: ROUTERS['relay-fee'],
  routerVariant: 'relay-fee',
  sourceTokenMessenger: CONTRACTS.tokenMessenger,
  minFinalityThreshold: 1000,
  fees: { cctp: '100', relay: '200' },
  accepting: true,
  reason: null,
};
const OPTIONS = { usdc: CONTRACTS.sourceUsdc, fallbackRecipient: ACCOUNTS.user, remoteRecipient: ACCOUNTS.outsider };

const bytes = (minLength, maxLength = minLength) => fc.uint8Array({ minLength, maxLength });
const nonZero = (length) => bytes(length).filter((value) => value.some(Boolean));
const fee = fc.bigInt(0n, 2n ** 250n);

describe('buildDeposit', () => {
  test.each(ROUTER_VARIANTS)('encodes what ethers does for the %s router', (routerVariant) => {
    const inputs = fc.record({
      fallbackRecipient: nonZero(20).map((value) => getAddress(hexlify(value))),
      remoteRecipient: fc.oneof(nonZero(20), nonZero(32)).map(hexlify),
      remoteDomain: fc.nat(2 ** 32 - 1),
      hookData: bytes(0, 100).map(hexlify),
      maxFee: fee,
      relayMaxFee: fee,
      cctp: fee,
    });
    const property = fc.property(inputs, (given) => {
      const { fallbackRecipient, remoteRecipient, remoteDomain, maxFee, relayMaxFee, cctp } = given;
      const amount = cctp + relayMaxFee + maxFee + 1n;
      const fees = { cctp: String(cctp), relay: String(relayMaxFee) };
      const built = buildDeposit(
        { ...QUOTE, routerVariant, remoteDomain, fees, amount: String(amount) },
        { ...OPTIONS, fallbackRecipient, remoteRecipient, xReserveMaxFee: maxFee, xReserveHookData: given.hookData },
      );
      const hookData = forwardHook(routerVariant, given);
      const router = toBytes32(QUOTE.router);
      expect(built).toEqual({
        approve: sourceUsdc.call('approve', CONTRACTS.tokenMessenger, amount),
        burn: tokenMessenger.call(
          'depositForBurnWithHook',
          amount,
          0,
          router,
          OPTIONS.usdc,
          router,
          cctp,
          1000,
          hookData,
        ),
        hookData,
      });
    });
    fc.assert(property, { numRuns: 30 });
  });

  test('takes an address in one case, which has no checksum', () => {
    for (const fallbackRecipient of [ACCOUNTS.user.toLowerCase(), `0x${ACCOUNTS.user.slice(2).toUpperCase()}`]) {
      expect(buildDeposit(QUOTE, { ...OPTIONS, fallbackRecipient })).toEqual(buildDeposit(QUOTE, OPTIONS));
    }
  });

  test.each([
    ['forwarded', 7712],
    ['relay-fee', 7680],
  ])('on the %s router, a hook of %i bytes is the longest that fits in a burn', (routerVariant, length) => {
    const build = (bytes) =>
      buildDeposit({ ...QUOTE, routerVariant }, { ...OPTIONS, xReserveHookData: `0x${'ab'.repeat(bytes)}` });
    expect(228 + dataLength(build(length).hookData)).toBe(8164);
    expect(thrownBy(() => build(length + 1))).toMatchObject({
      code: 'invalid_hook_data',
      message: expect.stringMatching(/too long.* 8196 bytes/),
    });
  });

  test.each(ROUTER_VARIANTS)('shares its hookData with a burn on Solana, for the %s router', (routerVariant) => {
    const solana = { ...QUOTE, routerVariant, sourceDomain: 5, sourceTokenMessenger: null };
    expect(encodeHookData(solana, OPTIONS)).toBe(buildDeposit({ ...QUOTE, routerVariant }, OPTIONS).hookData);
  });

  const mistyped = ACCOUNTS.user.replace('0997', '0998');
  test.each([
    ['invalid_fallback', /zero address/, {}, { fallbackRecipient: ZeroAddress }],
    ['invalid_fallback', /not an address/, {}, { fallbackRecipient: undefined }],
    ['invalid_fallback', /not an address/, {}, { fallbackRecipient: ACCOUNTS.user.slice(0, -2) }],
    ['invalid_fallback', /not an address/, {}, { fallbackRecipient: 'alice.eth' }],
    ['invalid_fallback', /checksum/, {}, { fallbackRecipient: mistyped }],
    ['invalid_fallback', /is the router/, {}, { fallbackRecipient: QUOTE.router.toLowerCase() }],
    ['invalid_recipient', /zero/, {}, { remoteRecipient: ZeroHash }],
    ['invalid_recipient', /zero/, {}, { remoteRecipient: ZeroAddress }],
    ['invalid_recipient', /checksum/, {}, { remoteRecipient: mistyped }],
    ['invalid_recipient', /malformed/, {}, { remoteRecipient: `0x${'ab'.repeat(31)}` }],
    ['invalid_recipient', /malformed/, {}, { remoteRecipient: 'ab'.repeat(32) }],
    ['invalid_hook_data', /too long/, {}, { xReserveHookData: `0x${'00'.repeat(8192)}` }],
    ['invalid_fallback', /whitespace/, {}, { fallbackRecipient: `${ACCOUNTS.user} ` }],
    ['invalid_usdc', /not an address/, {}, { usdc: 'USDC' }],
    ['invalid_max_fee', /whole number/, {}, { xReserveMaxFee: -1n }],
    ['invalid_max_fee', /whole number/, {}, { xReserveMaxFee: '0.5' }],
    ['invalid_hook_data', /whole bytes/, {}, { xReserveHookData: '0x123' }],
    ['fees_exceed_amount', /leave nothing of 300/, { amount: '300' }, {}],
    ['fees_exceed_amount', /xReserve 700/, {}, { xReserveMaxFee: 700n }],
    ['not_accepting', /xreserve_paused/, { accepting: false, reason: 'xreserve_paused' }, {}],
    ['unknown_variant', /"v4"/, { routerVariant: 'v4' }, {}],
    ['unknown_variant', /"constructor"/, { routerVariant: 'constructor' }, {}],
    ['unsupported_source', /5 is not an EVM/, { sourceDomain: 5, sourceTokenMessenger: null }, {}],
    ['invalid_quote', /router is the zero/, { router: ZeroAddress }, {}],
    ['invalid_quote', /amount is too large/, { amount: String(2n ** 256n) }, {}],
    ['invalid_quote', /remoteDomain is too large/, { remoteDomain: 2 ** 32 }, {}],
  ])('refuses with %s: %s', (code, message, quote, options) => {
    const error = thrownBy(() => buildDeposit({ ...QUOTE, ...quote }, { ...OPTIONS, ...options }));
    expect(error).toBeInstanceOf(DepositError);
    expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
    if (code === 'invalid_usdc' || code === 'unsupported_source') return;
    expect(thrownBy(() => encodeHookData({ ...QUOTE, ...quote }, { ...OPTIONS, ...options }))).toEqual(error);
  });
});

import { dataLength, ZeroAddress, ZeroHash } from 'ethers';
import { describe, expect, test } from 'vitest';
import { ACCOUNTS, CANTON_PARTY, CONTRACTS, ROUTERS } from '../../sandbox/addresses.js';
import { sourceUsdc, tokenMessenger } from '../../sandbox/contracts.js';
import { FORWARD_HOOK, hookFor } from '../../sandbox/destination.js';
import { toBytes32 } from '../../sandbox/messages.js';
import { buildDeposit, buildTransfer, DepositError } from '../../sdk/src/index.js';
import { thrownBy } from './support.js';

const MINT = {
  route: 'payouts',
  kind: 'mint',
  contract: null,
  sourceDomain: 6,
  destinationDomain: 3,
  amount: '1000',
  sourceTokenMessenger: CONTRACTS.tokenMessenger,
  sourceUsdc: CONTRACTS.sourceUsdc,
  minFinalityThreshold: 1000,
  fees: { cctp: '100', relay: '0' },
  accepting: true,
  reason: null,
};
const WRAPPER = { ...MINT, kind: 'wrapper', contract: CONTRACTS.vault };
const HOOKS = { ...MINT, kind: 'hook-wrapper', contract: CONTRACTS.hookWrapper };
const ROUTER = { ...MINT, kind: 'xreserve', router: ROUTERS.spec, routerVariant: 'spec', remoteDomain: 10001 };

const { payee: recipient } = ACCOUNTS;
const { hookTarget: target, hookWrapper, vault } = CONTRACTS;
const bytes = (length) => `0x${'ab'.repeat(length)}`;

describe('buildTransfer', () => {
  const packed = hookFor(ZeroHash);
  test.each([
    ['a mint', MINT, { recipient }, recipient, ZeroAddress, '0x'],
    [
      'a mint that Circle may forward',
      MINT,
      { recipient, hookData: FORWARD_HOOK },
      recipient,
      ZeroAddress,
      FORWARD_HOOK,
    ],
    ['a wrapper that reads nothing', WRAPPER, { hookData: '0x' }, vault, vault, '0x'],
    ['the longest body', WRAPPER, { recipient: vault, hookData: bytes(7964) }, vault, vault, bytes(7964)],
    ['a hook with no calldata', HOOKS, { recipient, hook: { target } }, recipient, hookWrapper, target],
    ['a packed hook', HOOKS, { recipient, hookData: packed }, recipient, hookWrapper, packed],
    ['a hook wrapper with no hook', HOOKS, { recipient }, recipient, hookWrapper, '0x'],
  ])('encodes %s as ethers does', (_name, quote, options, mintRecipient, caller, hookData) => {
    const values = [1000, 3, toBytes32(mintRecipient), CONTRACTS.sourceUsdc, toBytes32(caller), 100, 1000];
    expect(buildTransfer(quote, options)).toEqual({
      approve: sourceUsdc.call('approve', CONTRACTS.tokenMessenger, 1000),
      burn:
        dataLength(hookData) === 0
          ? tokenMessenger.call('depositForBurn', ...values)
          : tokenMessenger.call('depositForBurnWithHook', ...values, hookData),
      hookData,
    });
  });

  test("the usdc option overrides the quote's", () => {
    expect(buildTransfer(MINT, { recipient, usdc: CONTRACTS.usdc }).approve.to).toBe(CONTRACTS.usdc);
  });

  test.each([
    ['not_accepting', /not_allowed/, { ...MINT, accepting: false, reason: 'not_allowed' }, { recipient }],
    ['wrong_kind', /use buildDeposit/, ROUTER, { recipient }],
    ['wrong_kind', /use buildDeposit/, { ...ROUTER, kind: undefined }, { recipient }],
    ['unknown_kind', /"constructor"/, { ...MINT, kind: 'constructor' }, { recipient }],
    ['unsupported_source', /5 is not an EVM/, { ...MINT, sourceDomain: 5, sourceTokenMessenger: null }, { recipient }],
    ['invalid_usdc', /is missing/, { ...MINT, sourceUsdc: null }, { recipient }],
    ['invalid_quote', /is the source domain/, { ...MINT, destinationDomain: 6 }, { recipient }],
    ['invalid_quote', /contract is not an address/, { ...WRAPPER, contract: null }, { hookData: '0x' }],
    ['fees_exceed_amount', /nothing of 100/, { ...MINT, amount: '100' }, { recipient }],
    ['invalid_recipient', /not an address/, MINT, {}],
    ['invalid_recipient', /zero address/, MINT, { recipient: ZeroAddress }],
    ['invalid_recipient', /checksum/, HOOKS, { recipient: ACCOUNTS.user.replace('0997', '0998') }],
    ['invalid_recipient', /cannot give money back/, MINT, { recipient: CONTRACTS.sourceUsdc }],
    ['invalid_recipient', /would not be paid/, WRAPPER, { recipient, hookData: '0x' }],
    ['invalid_recipient', /anyone's next hook/, HOOKS, { recipient: hookWrapper, hook: { target } }],
    ['invalid_hook_data', /asks for an action/, MINT, { recipient, hookData: packed }],
    ['invalid_hook_data', /asks for an action/, MINT, { recipient, hookData: `${FORWARD_HOOK}00` }],
    ['invalid_hook_data', /only for a hook-wrapper/, MINT, { recipient, hook: { target } }],
    ['invalid_hook_data', /is missing/, WRAPPER, {}],
    ['invalid_hook_data', /whole bytes/, WRAPPER, { hookData: '0x123' }],
    ['invalid_hook_data', /too long.* 8193 bytes/, WRAPPER, { hookData: bytes(7965) }],
    ['invalid_hook_data', /too long/, HOOKS, { recipient, hook: { target, calldata: bytes(7945) } }],
    ['invalid_hook_data', /no hook would run/, HOOKS, { recipient, hookData: bytes(19) }],
    ['invalid_hook_data', /pass only one/, HOOKS, { recipient, hook: { target }, hookData: packed }],
    ['invalid_hook_data', /target is the zero/, HOOKS, { recipient, hookData: toBytes32('0x01') }],
    ['invalid_hook_data', /target is the hook wrapper/, HOOKS, { recipient, hook: { target: hookWrapper } }],
  ])('refuses with %s: %s', (code, message, quote, options) => {
    const error = thrownBy(() => buildTransfer(quote, options));
    expect(error).toBeInstanceOf(DepositError);
    expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
  });
});

describe("buildDeposit, with a route's quote,", () => {
  const options = { recipient: CANTON_PARTY, fallbackRecipient: recipient };

  test('burns to the domain of the router', () => {
    const { args } = tokenMessenger.abi.parseTransaction(buildDeposit(ROUTER, options).burn);
    expect(args.toArray().slice(1, 4)).toEqual([3n, toBytes32(ROUTERS.spec), CONTRACTS.sourceUsdc]);
  });

  test('refuses another kind of route', () => {
    expect(thrownBy(() => buildDeposit(MINT, options))).toMatchObject({ code: 'wrong_kind' });
  });
});

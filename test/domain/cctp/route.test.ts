import { concat, toUtf8Bytes, zeroPadBytes } from 'ethers';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ACCOUNTS, ROUTERS } from '../../../sandbox/addresses.js';
import { FORWARD_HOOK } from '../../../sandbox/destination.js';
import { burnMessage } from '../../../sandbox/messages.js';
import { backstopOf } from '../../../src/domain/cctp/backstop.js';
import { asksForAction } from '../../../src/domain/cctp/hook-data.js';
import { isForAnotherRoute } from '../../../src/domain/cctp/quote.js';
import { reroute, routeMessage } from '../../../src/domain/cctp/route.js';
import { uint } from '../../../src/domain/hex.js';
import { aTransfer, bytes, check, MINUTE, ROUTE, T0, word } from './builders.js';

const [VAULT, TRANSMITTER, WALLET, FRIEND, STRANGER] = [1, 2, 3, 4, 5].map((digit) => `0x${String(digit).repeat(40)}`);
const route = (name, kind, keys = {}) => ({
  ...ROUTE,
  name,
  kind,
  chainId: 42161,
  domain: 3,
  contract: TRANSMITTER,
  ...keys,
});
const ROUTES = [
  ROUTE,
  route('staff', 'mint', { allow: { senders: [word(FRIEND)], recipients: [] } }),
  route('shop', 'mint', { allow: { senders: [], recipients: [word(FRIEND)] } }),
  route('vault', 'wrapper', { contract: VAULT, from: [6] }),
];
const PAYOUT = { destinationDomain: 3, mintRecipient: STRANGER, destinationCaller: word(0), hookData: '0x' };
const payout = (fields = {}) => burnMessage({ ...PAYOUT, ...fields });
const frame = (name, version, payload = '0x', length = payload.length / 2 - 1) =>
  concat([zeroPadBytes(toUtf8Bytes(name), 24), uint(version, 4), uint(length, 4), payload]);

describe('a message', () => {
  it.each([
    ['from a listed sender', { messageSender: FRIEND }, 'staff', true],
    ['to a listed recipient', { mintRecipient: FRIEND }, 'shop', true],
    ['that two routes admit', { messageSender: FRIEND, mintRecipient: FRIEND }, 'staff', true],
    ['that none admits', {}, 'staff', false],
    ['that names one of our wallets', { messageSender: FRIEND, destinationCaller: WALLET }, 'staff', true],
    ['that only asks Circle to forward it', { messageSender: FRIEND, hookData: FORWARD_HOOK }, 'staff', true],
    ['that names a wrapper as its caller', { messageSender: FRIEND, destinationCaller: VAULT }, 'vault', true],
    ['to a wrapper, with an open caller', { messageSender: FRIEND, mintRecipient: VAULT }, 'vault', true],
    ['to the router', { destinationDomain: 0, mintRecipient: ROUTERS.forwarded }, 'default', true],
  ])('%s finds its route', (_name, fields, name, admitted) => {
    expect(routeMessage(payout(fields), ROUTES, [WALLET])).toMatchObject({ valid: true, route: { name }, admitted });
  });

  it.each([
    [{ destinationDomain: 7 }, 'destination domain 7 has no route'],
    [{ destinationDomain: 0 }, 'mintRecipient 0x5555555555555555555555555555555555555555 != router'],
    [{ hookData: '0x01' }, 'hookData asks for an action'],
    [{ destinationCaller: STRANGER }, 'a relayer wallet or zero'],
    [{ mintRecipient: VAULT, destinationCaller: WALLET }, '!= wrapper or zero'],
    [{ mintRecipient: VAULT, sourceDomain: 2 }, 'route vault does not serve source domain 2'],
    [{ recipient: STRANGER }, 'is not the TokenMessenger'],
  ])('with %j has none', (fields, reason) => {
    const routed = routeMessage(payout({ messageSender: FRIEND, ...fields }), ROUTES, [WALLET]);
    expect(routed).toEqual({ valid: false, reason: expect.stringContaining(reason) });
  });

  it('that names a wrapper is never minted plainly, even by a route that ignores hooks', () => {
    const routes = [route('all', 'mint', { ignoreHooks: true }), ...ROUTES];
    const party = fc.constantFrom(word(0), VAULT, WALLET, STRANGER);
    const fields = {
      mintRecipient: party,
      destinationCaller: party,
      hookData: bytes(0, 40),
      sourceDomain: fc.constantFrom(2, 6),
    };
    check(
      fc.property(fc.record(fields), (burn) => {
        const namesWrapper = [burn.mintRecipient, burn.destinationCaller].includes(VAULT);
        const isMinted = routeMessage(payout(burn), routes, [WALLET]).route?.kind === 'mint';
        expect(isMinted).toBe(!namesWrapper && burn.destinationCaller !== STRANGER);
      }),
    );
  });

  it("to a router is admitted by its deposit's recipient", () => {
    const listing = (recipient) => [
      { ...ROUTE, name: 'previous', allow: { senders: [], recipients: [word(recipient)] } },
    ];
    expect([ACCOUNTS.user, STRANGER].map((to) => routeMessage(burnMessage(), listing(to), []).admitted)).toEqual([
      true,
      false,
    ]);
  });
});

describe("a client's post, beside a later route that admits anyone,", () => {
  const NOBODY = { senders: [], recipients: [] };
  const shop = { name: 'shop', routes: ['payouts'] };
  const withPolicy = (name, allow, policy) => route(name, 'mint', { allow, policy: { ...ROUTE.policy, ...policy } });

  it.each([
    ['takes the first in the file', {}, {}, 'payouts'],
    [
      "escapes the other's minimum, at the client's cost alone",
      { delayMs: MINUTE },
      { minAmount: 100n },
      'payouts',
      ['shop'],
    ],
    ["escapes the other's delay", { minAmount: 5n }, { delayMs: MINUTE }, 'payouts'],
    ['adds no minimum', { minAmount: 6n }, {}, 'backstop'],
    ['adds no delay', { delayMs: MINUTE }, {}, 'backstop'],
    ['lowers no gas limit', { maxGas: 1n }, {}, 'backstop'],
  ])('%s', (_name, own, other, name, payers = ['shop', '']) => {
    const routes = [withPolicy('payouts', NOBODY, own), withPolicy('backstop', 'anyone', other)];
    const placed = routeMessage(payout({ amount: 5n }), routes, [], [shop]);
    expect(placed).toMatchObject({ route: { name }, payers });
  });
});

it("a quote for a client's second route knows the minimum of its first", () => {
  const allow = { senders: [], recipients: [] };
  const large = route('large', 'mint', { allow, policy: { ...ROUTE.policy, minAmount: 100n } });
  const small = route('small', 'mint', { allow });
  const isRefused = (routes, amount) =>
    isForAnotherRoute(small, [large, small], { sourceDomain: 6, amount, client: { name: 'shop', routes } });
  expect([isRefused(null, 99n), isRefused(null, 100n), isRefused(['small'], 99n)]).toEqual([true, false, false]);
});

it("a wrapper's held burn is not minted when a client posts it to a replica that lacks the wrapper", () => {
  const message = payout({ mintRecipient: VAULT });
  const row = { route: 'vault', routeKind: 'wrapper', admitted: false, clients: ['shop'], contract: VAULT };
  const serving = { routes: [route('payouts', 'mint')], clients: [{ name: 'shop', routes: null }] };
  expect(reroute(aTransfer({ ...row, chainId: 42161, message }), serving, [])).toMatchObject({ valid: false });
});

it.each([
  [
    'one that was held is admitted by a new list',
    { route: 'staff', admitted: false },
    { mintRecipient: FRIEND },
    { admitted: true },
  ],
  ['one whose sender was taken off the list is held', { route: 'staff' }, {}, { admitted: false }],
  ['one that an operator released stays admitted', { route: 'staff', approved: true }, {}, { admitted: true }],
  ['one whose route is gone waits for it', { route: 'gone' }, {}, { valid: false }],
  [
    'one whose route was renamed follows it',
    { route: 'gone' },
    { messageSender: FRIEND },
    { route: { name: 'staff' } },
  ],
])('of the stored transfers, %s', (_name, row, fields, expected) => {
  const transfer = aTransfer({
    ...row,
    routeKind: 'mint',
    chainId: 42161,
    contract: TRANSMITTER,
    message: payout(fields),
  });
  expect(reroute(transfer, { routes: ROUTES, clients: [] }, [WALLET])).toMatchObject(expected);
});

it.each([
  ['0x', false],
  [FORWARD_HOOK, false],
  [frame('cctp-forward', 1), false],
  ['0x00', true],
  [`${FORWARD_HOOK}00`, true],
  [frame('cctp-forward', 0, '0x01'), true],
  [frame('cctp-forward', 0, '0x', 20), true],
  [frame('cctp-forwarded', 0), true],
])('hookData %s asks for an action: %s', (hookData, asks) => {
  expect(asksForAction(hookData)).toBe(asks);
});

it.each([
  ['that asks nothing of Circle', {}, {}, 0],
  ['that Circle is forwarding', { hookData: FORWARD_HOOK }, { forwardState: 'pending' }, 10 * MINUTE],
  ['that Circle says it has sent', { hookData: FORWARD_HOOK }, { forwardState: 'sent' }, 10 * MINUTE],
  ['that Circle has failed', { hookData: FORWARD_HOOK }, { forwardState: 'failed' }, 0],
  ['of which Circle says nothing', { hookData: FORWARD_HOOK }, {}, 2 * MINUTE],
  [
    'whose frame comes second',
    { hookData: concat([frame('other', 1, '0xabcd'), frame('cctp-forward', 1)]) },
    {},
    2 * MINUTE,
  ],
  ['whose first frame runs past the end', { hookData: concat([frame('other', 1, '0x', 99), FORWARD_HOOK]) }, {}, 0],
  ['with a version 0 frame and a caller', { hookData: FORWARD_HOOK, destinationCaller: VAULT }, {}, 0],
  ['to a chain that Circle leaves out', { hookData: FORWARD_HOOK, destinationDomain: 30 }, {}, 0],
  ['that an operator has released', { hookData: FORWARD_HOOK }, { forwardState: 'pending', approved: true }, 0],
])('a burn %s is left to Circle for as long as it may deliver', (_name, fields, row, waitMs) => {
  const backstop = backstopOf(aTransfer({ ...row, message: payout(fields) }), {
    delayMs: 0,
    forwardingGraceMs: 10 * MINUTE,
  });
  expect((backstop?.until ?? T0) - T0).toBe(waitMs);
});

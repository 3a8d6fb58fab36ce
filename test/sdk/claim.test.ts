import { solidityPackedKeccak256, ZeroHash } from 'ethers';
import { describe, expect, test } from 'vitest';
import { ACCOUNTS, CONTRACTS, ROUTER_VARIANTS, ROUTERS } from '../../sandbox/addresses.js';
import { ATTESTERS } from '../../sandbox/attesters.js';
import { routerCall, transmitter, vault } from '../../sandbox/contracts.js';
import { completeJson, pendingJson } from '../../sandbox/iris/entries.js';
import { burnMessage, genericMessage, v1BurnMessage } from '../../sandbox/messages.js';
import { buildClaim, ClaimError } from '../../sdk/src/index.js';
import { thrownBy } from './support.js';

const complete = (message) => completeJson({ message }, ATTESTERS);
const idOf = ({ eventNonce }) => solidityPackedKeccak256(['uint32', 'bytes32'], [6, eventNonce]);

const OURS = { router: ROUTERS.forwarded, routerVariant: 'forwarded' };
const [first, second] = [burnMessage(), burnMessage({ destinationCaller: ZeroHash })].map(complete);
const pending = pendingJson({ message: burnMessage() }, null);
const foreign = [
  burnMessage({ mintRecipient: ACCOUNTS.user }),
  burnMessage({ mintRecipient: `0x01${'00'.repeat(11)}${ROUTERS.forwarded.slice(2)}` }),
  burnMessage({ destinationCaller: ACCOUNTS.user }),
  burnMessage({ destinationDomain: 3 }),
  burnMessage({ version: 2 }),
  v1BurnMessage(),
  genericMessage(),
].map(complete);

describe('buildClaim', () => {
  test.each(ROUTER_VARIANTS)(
    'finds the burn among other messages, and calls the %s router as ethers would',
    (variant) => {
      const ours = complete(burnMessage({ router: variant }));
      const reply = { messages: [...foreign, pending, ours, null] };
      expect(buildClaim(reply, { router: ROUTERS[variant], routerVariant: variant })).toEqual(
        routerCall(variant, ours),
      );
    },
  );

  test('picks one of several burns by its transferId', () => {
    for (const entry of [first, second]) {
      const claim = buildClaim({ messages: [first, second] }, { ...OURS, transferId: idOf(entry) });
      expect(claim).toEqual(routerCall('forwarded', entry));
    }
  });

  test.each([
    ['pending', 'not attested', { messages: [...foreign, pending] }],
    ['pending', 'not attested', { messages: [{ ...first, message: null, attestation: null }] }],
    ['pending', 'not attested', { messages: [first, pending] }, { transferId: idOf(second) }],
    ['not_ours', ROUTERS.forwarded, { messages: foreign }],
    ['not_ours', 'with transferId', { messages: [first] }, { transferId: idOf(second) }],
    ['ambiguous', `${idOf(first)}, ${idOf(second)}`, { messages: [first, second] }],
    ['not_found', 'does not know', { error: 'Message not found for provided parameters' }],
    ['not_found', 'does not know', { messages: [] }],
    ['invalid_reply', 'Too many requests', { error: 'Too many requests' }],
    ['invalid_reply', 'messages', null],
    ['invalid_router', 'not an address', { messages: [first] }, { router: '0x12' }],
    ['unknown_variant', 'v4', { messages: [first] }, { routerVariant: 'v4' }],
  ])('refuses with %s (%#)', (code, message, reply, options = {}) => {
    const error = thrownBy(() => buildClaim(reply, { ...OURS, ...options }));
    expect(error).toBeInstanceOf(ClaimError);
    expect(error).toMatchObject({ code, message: expect.stringContaining(message) });
  });
});

describe('buildClaim with routes', () => {
  const chains = [{ chainId: 1, domain: 0, transmitter: CONTRACTS.transmitter }];
  const mint = { name: 'payouts', kind: 'mint', contract: null, selector: null, chains };
  const { selector } = vault.abi.getFunction('settle');
  const wrapper = { name: 'vault', kind: 'wrapper', contract: CONTRACTS.vault, selector, chains };
  const routes = [mint, wrapper, { name: 'default', kind: 'xreserve', contract: ROUTERS.forwarded, chains }];
  const burnTo = (fields) =>
    complete(burnMessage({ mintRecipient: ACCOUNTS.payee, destinationCaller: ZeroHash, hookData: '0x', ...fields }));

  test('names the destinationCaller of a plain mint as its only sender', () => {
    const entry = burnTo({ destinationCaller: ACCOUNTS.user });
    const call = transmitter.call('receiveMessage', entry.message, entry.attestation);
    expect(buildClaim({ messages: [entry] }, { routes })).toEqual({ ...call, chainId: 1, onlySender: ACCOUNTS.user });
  });

  test('never mints plainly to a wrapper, even with an open caller and no hookData', () => {
    const entry = burnTo({ mintRecipient: CONTRACTS.vault });
    const call = vault.call('settle', entry.message, entry.attestation);
    expect(buildClaim({ messages: [entry] }, { routes })).toEqual({ ...call, chainId: 1, onlySender: null });
  });

  const toVault = burnTo({ mintRecipient: CONTRACTS.vault });
  test.each([
    ['not_ours', [burnTo({ hookData: '0x01' })], routes],
    ['not_ours', [burnTo({ destinationDomain: 3 })], routes],
    ['not_ours', [burnTo({ destinationCaller: `0x${'ab'.repeat(32)}` })], routes],
    ['not_ours', [burnTo({ mintRecipient: CONTRACTS.vault, destinationCaller: ACCOUNTS.user })], routes],
    ['ambiguous', [burnTo({}), toVault], routes],
    ['unknown_variant', [first], routes],
    ['unknown_kind', [toVault], [mint, { ...wrapper, kind: 'swap' }]],
    ['invalid_route', [toVault], [{ ...wrapper, selector: null }]],
    ['invalid_route', [toVault], { items: routes }],
  ])('refuses with %s (%#)', (code, messages, given) => {
    expect(thrownBy(() => buildClaim({ messages }, { routes: given }))).toMatchObject({ name: 'ClaimError', code });
  });
});

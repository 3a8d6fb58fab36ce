import fc from 'fast-check';
import { expect, test } from 'vitest';
import { POOL_PAYS } from '../../../src/domain/sending/intent.js';
import { costOf, reportOf } from '../../../src/domain/sending/slot.js';
import { forAll } from './arbitraries.js';
import { anAttempt, anInclusion, anIntent, aReceipt, aSlot, aTry, fees } from './builders.js';

const waitingFor = { code: 'fee_cap', detail: null, since: 1 };
const intent = anIntent('key', { waitingFor });
const attempts = [
  anAttempt({ hash: '0xc1' }),
  anAttempt({ hash: '0xc2', ...fees(300n, 20n) }),
  anAttempt({ hash: '0x00', kind: 'noop', gasLimit: 21_000n, ...fees(400n, 30n) }),
];
const open = aSlot(5, { attempts });
const usedBy = (txHash, stage, receipt = null) => ({ ...open, stage, inclusion: anInclusion(txHash), receipt });
const logs = [{ address: '0xc0', topics: [], data: '0x' }];
const success = { state: 'succeeded', txHash: '0xc1', blockNumber: 101, logs, cost: 7n, payer: POOL_PAYS };
const sent = { state: 'sent', txHash: '0xc2', waitingFor };
const mined = { state: 'sent', txHash: '0xc1', waitingFor: null };

test.each([
  ['no nonce', undefined, { state: 'queued', waitingFor }],
  ['an open nonce, by its latest call', open, sent],
  ['a no-op that is not final', usedBy('0x00', 'confirmed', aReceipt()), sent],
  ["another's transaction that is not final", usedBy('0xff', 'confirmed'), sent],
  ['a call that lacks confirmations', usedBy('0xc1', 'mined', aReceipt()), mined],
  ['a call that lacks its receipt', usedBy('0xc1', 'confirmed'), mined],
  ['a confirmed call', usedBy('0xc1', 'confirmed', aReceipt({ logs })), { ...success, final: false }],
  ['a final call', usedBy('0xc1', 'final', aReceipt({ logs })), { ...success, final: true }],
  [
    'a mined revert, before finality',
    usedBy('0xc1', 'confirmed', aReceipt({ success: false, revertData: '0xdead' })),
    { state: 'reverted', txHash: '0xc1', data: '0xdead' },
  ],
])('the report of %s', (_, slot, report) => expect(reportOf(intent, slot)).toEqual({ ...aTry('key'), ...report }));

test('an ending is reported as it is', () => {
  const ending = { state: 'dropped', cause: 'expired' };
  expect(reportOf({ ...intent, ending }, undefined)).toEqual({ ...aTry('key'), ...ending });
});

const abandoned = { state: 'dropped', cause: 'stranded' };
test.each([
  ['with no nonce', undefined, abandoned],
  ['while its nonce is open', open, abandoned],
  ['once its no-op is mined', usedBy('0x00', 'confirmed', aReceipt()), abandoned],
  ['whose call is mined after all', usedBy('0xc1', 'final', aReceipt({ logs })), { ...success, final: true }],
])('the report of an abandoned intent %s', (_, slot, report) => {
  expect(reportOf({ ...intent, abandoned }, slot)).toEqual({ ...aTry('key'), ...report });
});

test('a report names only calls, and a result only with a confirmed receipt of one', () => {
  const slots = fc
    .tuple(
      fc.constantFrom('0xc1', '0xc2', '0x00', '0xff', null),
      fc.constantFrom('mined', 'confirmed', 'final'),
      fc.option(fc.boolean().map((success) => aReceipt({ success }))),
    )
    .map((parts) => usedBy(...parts));
  forAll(slots, fc.constantFrom(null, 'withdrawn'), (slot, stop) => {
    const { state, txHash } = reportOf({ ...intent, stop }, slot);
    const hasResult = txHash === slot.inclusion.txHash && slot.receipt !== null && slot.stage !== 'mined';
    expect(['0xc1', '0xc2']).toContain(txHash);
    expect(state).toBe(hasResult ? (slot.receipt.success ? 'succeeded' : 'reverted') : 'sent');
  });
});

test.each([
  ['its dearest attempt while any may be mined', open, 30_000_000n],
  ['the mined attempt until the receipt comes', usedBy('0xc1', 'mined'), 21_000_000n],
  ['what the receipt says', usedBy('0xc1', 'mined', aReceipt()), 7n],
  ['nothing if another used the nonce', usedBy('0xff', 'mined'), 0n],
])('a slot costs %s', (_, slot, cost) => expect(costOf(slot)).toBe(cost));

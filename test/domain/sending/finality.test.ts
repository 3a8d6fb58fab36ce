import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyVerdict, isReleased, judgeBlock } from '../../../src/domain/sending/slot.js';
import { forAll } from './arbitraries.js';
import { anAttempt, anInclusion, aReceipt, aSlot } from './builders.js';

const BLOCK = { number: 100, hash: '0xb1', confirmed: false };
const CHAIN = { canonicalHash: '0xb1', headNumber: 102, finalNumber: null };

test.each([
  ['waits for its confirmations', { headNumber: 101 }, null],
  ['is confirmed by the third block', {}, 'confirmed'],
  ['is not final just above the final height', { finalNumber: 99 }, 'confirmed'],
  ['is final at the final height', { finalNumber: 100 }, 'final'],
  ['is reorged when another stands at its height', { canonicalHash: '0xb2', finalNumber: 100 }, 'reorged'],
  ['is left alone by a node that lacks its height', { canonicalHash: null, finalNumber: 100 }, null],
])('a block %s', (_, chain, verdict) => expect(judgeBlock(BLOCK, { ...CHAIN, ...chain }, 3)).toBe(verdict));

test('a block is confirmed only once', () => expect(judgeBlock({ ...BLOCK, confirmed: true }, CHAIN, 3)).toBeNull());

test('only a canonical block at or below the final height is ever final', () => {
  const height = fc.integer({ min: 95, max: 105 });
  const canonicalHash = fc.constantFrom('0xb1', '0xb2', null);
  const chains = fc.record({ canonicalHash, headNumber: height, finalNumber: fc.option(height) });
  forAll(chains, fc.integer({ min: 1, max: 5 }), (chain, confirmations) => {
    const isFinal = chain.canonicalHash === BLOCK.hash && (chain.finalNumber ?? -1) >= BLOCK.number;
    return judgeBlock(BLOCK, chain, confirmations) !== 'final' || isFinal;
  });
});

const attempts = [anAttempt({ hash: '0xc1' }), anAttempt({ hash: '0xc2' }), anAttempt({ hash: '0x00', kind: 'noop' })];
const usedBy = (txHash, receipt) => aSlot(5, { attempts, stage: 'mined', inclusion: anInclusion(txHash), receipt });

test.each([
  ['our earlier call', usedBy('0xc1', aReceipt()), 'final', false],
  ['our call, which reverted', usedBy('0xc2', aReceipt({ success: false })), 'final', false],
  ['our call, whose receipt is missing', usedBy('0xc1', null), 'confirmed', false],
  ['our no-op', usedBy('0x00', aReceipt()), 'final', true],
  ['a transaction sent elsewhere', usedBy('0xff', null), 'final', true],
  ['an authorization', usedBy(null, null), 'final', true],
])('in a final block, a nonce used by %s', (_, slot, stage, released) => {
  expect(isReleased(applyVerdict(slot, 'confirmed'))).toBe(false);
  expect(applyVerdict(slot, 'final').stage).toBe(stage);
  expect(isReleased(applyVerdict(slot, 'final'))).toBe(released);
});

test('a reorg puts the same nonce back in flight, due at once', () => {
  const mined = { ...usedBy('0xc1', aReceipt()), lastSend: { result: 'accepted', at: 1 } };
  expect(applyVerdict(mined, 'reorged')).toEqual(aSlot(5, { attempts }));
});

test('a verdict that is no news changes nothing', () => {
  expect(applyVerdict({ ...usedBy('0xc1', null), stage: 'confirmed' }, 'final')).toBeNull();
});

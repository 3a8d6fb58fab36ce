import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isBelowMarket } from '../../../src/domain/sending/fees.js';
import { stopCause } from '../../../src/domain/sending/intent.js';
import {
  hasHoles,
  isCountExplained,
  planWallet,
  spendable,
  strandedSlots,
} from '../../../src/domain/sending/plan-wallet.js';
import { outbids } from '../../simulation/chain/geth-pool.js';
import { forAll, views } from './arbitraries.js';
import { anAttempt, anInclusion, anIntent, aSlot, aView, fees, NOW, POLICY } from './builders.js';

const sent = (nonce, result = 'accepted', changes = {}) => aSlot(nonce, { lastSend: { result, at: NOW }, ...changes });
const priced = (maxFee, tip = 10n) => ({ attempts: [anAttempt(fees(maxFee, tip))] });
const withdrawn = { intent: anIntent('gone', { stop: 'withdrawn' }) };
const minedAs = (stage) => ({ stage, inclusion: anInclusion('0x01') });
const after = (ms) => ({ now: NOW + ms });
const PASSED_OVER = { ...after(POLICY.bumpAfterMs), headNumber: 101 };

function inWords({ kind, slot, nonce, fees, reason }) {
  if (kind === 'explain') return `explain ${reason}`;
  return `${kind} ${nonce ?? slot.nonce}${fees ? ` at ${fees.maxFeePerGas}/${fees.maxPriorityFeePerGas}` : ''}`;
}

const plans = (_, slots, chain, expected) => expect(planWallet(aView(slots, chain)).map(inWords)).toEqual(expected);

describe('rebroadcasting', () => {
  test.each([
    ['sends what was never sent, in order', [aSlot(4), aSlot(5), aSlot(6)], {}, ['broadcast 5', 'broadcast 6']],
    ['leaves what the node holds', [sent(5)], after(11_999), []],
    ['has its own clock', [sent(5)], after(12_000), ['broadcast 5']],
    ['retries a refusal after one interval', [sent(5, 'pool_full')], after(1000), ['broadcast 5']],
    ['names an outage', [sent(5, 'unknown')], {}, ['explain node_unavailable']],
    ['takes a used nonce as a hint only', [sent(5, 'nonce_used')], after(12_000), ['broadcast 5']],
    ['repeats what was seen mined to a node that lacks it', [aSlot(5, minedAs('mined'))], PASSED_OVER, ['broadcast 5']],
    ['skips a withdrawn call even then', [aSlot(5, { ...minedAs('mined'), ...withdrawn })], PASSED_OVER, []],
    ['skips a final nonce, however far the node lags', [aSlot(5, minedAs('final'))], PASSED_OVER, []],
  ])('%s', plans);
});

describe('bumping', () => {
  const dearer = { ...PASSED_OVER, market: { baseFee: 300n, tip: 10n } };
  const overCap = { ...PASSED_OVER, market: { baseFee: 1001n, tip: 10n } };
  test.each([
    ['waits for a block, however long', [sent(5)], after(10 ** 7), ['broadcast 5']],
    ['waits for its time, however many blocks', [sent(5)], { ...after(35_999), headNumber: 200 }, ['broadcast 5']],
    ['takes only the lowest nonce', [sent(5), sent(6)], PASSED_OVER, ['bump 5 at 231/11', 'broadcast 6']],
    ['takes all below the market', [sent(5), sent(6)], dearer, ['bump 5 at 610/11', 'bump 6 at 610/11']],
    ['stops at the cap', [sent(5, 'accepted', priced(1000n))], PASSED_OVER, ['broadcast 5', 'explain fee_cap']],
    ['waits while the base fee is over the cap', [sent(5)], overCap, ['broadcast 5', 'explain fee_cap']],
    ["stops at the node's own ceiling", [sent(5, 'fee_ceiling')], PASSED_OVER, ['broadcast 5', 'explain fee_cap']],
    [
      'is no cure for a node that takes nothing',
      [sent(5, 'unknown')],
      PASSED_OVER,
      ['broadcast 5', 'explain node_unavailable'],
    ],
    ['is no cure for a full pool at the market price', [sent(5, 'pool_full')], PASSED_OVER, ['broadcast 5']],
    ['follows the market into a full pool', [sent(5, 'pool_full')], dearer, ['bump 5 at 610/11']],
    ['is no cure for an empty wallet', [sent(5, 'no_funds')], PASSED_OVER, ['broadcast 5', 'explain funds']],
    [
      'spends spare funds on the lowest nonce first',
      [sent(5), sent(6)],
      { ...dearer, balance: 61_000_000n },
      ['bump 5 at 400/11', 'broadcast 6', 'explain funds'],
    ],
  ])('%s', plans);
});

describe('cancelling', () => {
  const expiring = { intent: anIntent('late', { notAfter: NOW + 5 }) };
  const cancelled = (maxFee) => ({
    ...withdrawn,
    attempts: [anAttempt(), anAttempt({ kind: 'noop', gasLimit: 21_000n, ...fees(maxFee, 11n) })],
  });
  test.each([
    ['needs no block', [aSlot(5, withdrawn)], {}, ['cancel 5 at 231/11']],
    ['leaves the neighbours', [sent(5), sent(6, 'accepted', withdrawn), sent(7)], {}, ['cancel 6 at 231/11']],
    ['waits for the deadline', [sent(5, 'accepted', expiring)], after(4), []],
    ['starts at the deadline', [sent(5, 'accepted', expiring)], after(5), ['cancel 5 at 231/11']],
    ['may pass the cap', [aSlot(5, { ...withdrawn, ...priced(1000n) })], {}, ['cancel 5 at 1100/11']],
    ['bumps its no-op', [sent(5, 'accepted', cancelled(231n))], PASSED_OVER, ['bump 5 at 255/13']],
    ['only up to the cap', [sent(5, 'accepted', cancelled(1000n))], PASSED_OVER, ['broadcast 5', 'explain fee_cap']],
    [
      'frees funds for the next nonce',
      [sent(5, 'accepted', withdrawn), sent(6)],
      { ...PASSED_OVER, market: { baseFee: 300n, tip: 10n }, balance: 42_000_000n },
      ['cancel 5 at 610/11', 'bump 6 at 291/11'],
    ],
  ])('%s', plans);
});

describe('challenging', () => {
  const refusals = { count: 2, since: NOW, words: 'denied' };
  const refused = (nonce, changes = {}) =>
    aSlot(nonce, { lastSend: { result: 'invalid', at: NOW, refusals }, ...changes });
  const challenged = { attempts: [anAttempt(), anAttempt({ kind: 'noop', gasLimit: 21_000n, ...fees(231n, 11n) })] };
  const dearer = { market: { baseFee: 300n, tip: 10n } };
  test.each([
    [
      'takes only the lowest nonce',
      [refused(5), refused(6)],
      {},
      ['challenge 5 at 231/11', 'explain refused', 'explain refused'],
    ],
    ['leaves the call room to outbid its no-op', [refused(5)], dearer, ['challenge 5 at 231/11', 'explain refused']],
    ['may pass the cap', [refused(5, priced(1000n))], {}, ['challenge 5 at 1100/11', 'explain refused']],
    ['signs one no-op only', [refused(5, challenged)], PASSED_OVER, ['broadcast 5', 'explain refused']],
    ['still bumps the call, over the no-op', [sent(5, 'accepted', challenged)], PASSED_OVER, ['bump 5 at 255/13']],
  ])('%s', plans);

  test("only shows the node's words during a pause", () => {
    expect(planWallet({ ...aView([refused(5)]), paused: true })).toMatchObject([{ kind: 'explain', detail: 'denied' }]);
  });
});

describe('stranding', () => {
  const marked = { stranded: true };
  test.each([
    ['spares a hole as wide as the depth', [sent(9)], []],
    ['takes all beyond a wider one', [sent(5), sent(11), sent(12)], [11, 12]],
    ['adds holes up', [sent(8), sent(11)], [11]],
    ['counts the no-ops that already fill a hole', [sent(6, 'accepted', { intent: null }), sent(10)], [10]],
    ['sees no hole below a mined slot', [sent(50, 'accepted', minedAs('final')), sent(51)], []],
    ['lasts while any nonce is missing', [sent(6, 'accepted', marked)], [6]],
    ['ends when none is', [sent(5), sent(6, 'accepted', marked)], []],
  ])('%s', (_, slots, nonces) => expect(strandedSlots(aView(slots)).map(({ nonce }) => nonce)).toEqual(nonces));

  test('leaves a stranded slot alone, and its hole unfilled', () => {
    expect(planWallet(aView([aSlot(1_000_000_001)]), 5)).toEqual([]);
  });

  test.each([
    [4, {}, false],
    [5, {}, true],
    [6, {}, true],
    [7, {}, false],
    [5, marked, false],
  ])('a count of %i follows from a slot at 5 with %j: %s', (count, changes, expected) => {
    expect(isCountExplained(count, [aSlot(5, changes)])).toBe(expected);
  });
});

describe('holes', () => {
  test.each([
    ['none in a run from the count', [sent(5), sent(6)], false],
    ['one at the count', [sent(6)], true],
    ['one between slots', [sent(5), sent(7)], true],
    ['none believed of a node that lags', [sent(7, 'accepted', minedAs('mined'))], false],
  ])('%s', (_, slots, expected) => expect(hasHoles(aView(slots))).toBe(expected));

  test.each([
    ['the first gets a no-op', 5, ['fill 5 at 210/10']],
    ["one that the node's pool holds is skipped", 6, ['fill 6 at 210/10']],
    ['a slot is no hole', 7, []],
    ['nor is the nonce above our highest', 8, []],
  ])('%s', (_, pending, expected) => expect(planWallet(aView([sent(7)]), pending).map(inWords)).toEqual(expected));

  test('none is filled during a pause', () => {
    expect(planWallet({ ...aView([sent(7)]), paused: true }, 5)).toEqual([]);
  });
});

describe('any plan', () => {
  const forAllActions = (check) =>
    forAll(views, fc.integer({ min: 3, max: 12 }), (view, pending) => {
      for (const action of planWallet(view, pending)) if (action.kind !== 'explain') check(action, view);
    });

  test('acts only on unmined nonces, and fills only holes', () => {
    forAllActions(({ kind, slot, nonce = slot.nonce }, { slots, chain }) => {
      expect(nonce).toBeGreaterThanOrEqual(chain.account.nonce);
      expect(nonce).toBeLessThanOrEqual(slots.at(-1).nonce);
      expect(slots.some((slot) => slot.nonce === nonce)).toBe(kind !== 'fill');
    });
  });

  test('cancels stopped intents and no others', () => {
    forAllActions(({ kind, slot }, { now }) => {
      if (slot) expect(kind === 'cancel').toBe(stopCause(slot.intent, now) !== null);
    });
  });

  test('outbids what it replaces, within the cap', () => {
    forAllActions(({ kind, slot, fees }) => {
      if (fees) expect(fees.maxFeePerGas).toBeLessThanOrEqual(kind === 'cancel' ? 1100n : 1000n);
      if (fees && slot) expect(outbids(fees, slot.attempts[0])).toBe(true);
    });
  });

  test('bumps only what was passed over, and is the lowest or below the market', () => {
    forAllActions(({ kind, slot }, { chain, now }) => {
      if (kind !== 'bump') return;
      expect(chain.headNumber > 100 && now >= NOW + POLICY.bumpAfterMs).toBe(true);
      expect(slot.nonce === chain.account.nonce || isBelowMarket(slot.attempts[0], chain.market)).toBe(true);
    });
  });

  test('never bumps the wallet into an overdraft', () => {
    forAll(views, (view) => {
      const actions = planWallet(view).filter(({ fees }) => fees);
      const slots = view.slots.map((slot) => {
        const action = actions.find((action) => action.slot === slot);
        const gasLimit = action?.kind === 'cancel' ? 21_000n : 100_000n;
        return action ? { ...slot, attempts: [anAttempt({ ...action.fees, gasLimit })] } : slot;
      });
      return actions.at(-1)?.kind !== 'bump' || spendable({ ...view, slots }) >= 0n;
    });
  });
});

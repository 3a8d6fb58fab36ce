import fc from 'fast-check';
import { expect, it } from 'vitest';
import { classifyOutcome } from '../../../src/domain/cctp/xreserve.js';
import { check, word } from './builders.js';

const [OURS, OTHER] = [word(1), word(2)];
const received = (nonce) => ({ kind: 'received', nonce });
const recovered = (nonce) => ({ kind: 'recovered', nonce });
const ended = (outcome) => ({ kind: 'outcome', outcome });

it.each([
  ['the outcome after the mint', [received(OURS), ended('fallback')], 'fallback', false],
  ['the outcome after a recovery', [recovered(OURS), ended('forwarded')], 'forwarded', true],
  ['the only outcome when nothing names the nonce', [ended('operator_routed')], 'operator_routed', false],
  ['none of two when nothing names the nonce', [ended('forwarded'), ended('fallback')], null, false],
  ['none that came before the mint', [received(OTHER), ended('forwarded'), received(OURS)], null, false],
  ['none from a receipt that names only another nonce', [received(OTHER), ended('forwarded')], null, false],
  [
    'none from an outcome that names another nonce',
    [received(OURS), { ...ended('forwarded'), nonce: OTHER }],
    null,
    false,
  ],
  [
    'the outer outcome when a hook settles another transfer',
    [received(OURS), received(OTHER), ended('fallback'), ended('forwarded')],
    'forwarded',
    false,
  ],
  ['none from an empty receipt', [], null, false],
])('takes %s', (_name, events, outcome, wasRecovered) => {
  expect(classifyOutcome(events, OURS)).toEqual({ outcome, recovered: wasRecovered, received: null });
});

it('gives each settlement of a batch its own outcome', () => {
  const outcome = fc.constantFrom('forwarded', 'fallback', 'operator_routed');
  check(
    fc.property(fc.array(fc.record({ outcome, recovered: fc.boolean() })), (batch) => {
      const events = batch.flatMap((one, at) => [(one.recovered ? recovered : received)(word(at)), ended(one.outcome)]);
      expect(batch.map((_, at) => classifyOutcome(events, word(at)))).toMatchObject(batch);
    }),
  );
});

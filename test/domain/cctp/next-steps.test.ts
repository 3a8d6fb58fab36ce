import { expect, it } from 'vitest';
import { CONTRACTS } from '../../../sandbox/addresses.js';
import { burnMessage } from '../../../sandbox/messages.js';
import { ATTESTATION_TIMEOUT } from '../../../src/domain/cctp/job.js';
import { nextStepAfter } from '../../../src/domain/cctp/next-steps.js';
import { CANCELLED } from '../../../src/domain/cctp/transfer.js';
import { T0, validate } from './builders.js';

const otherMessenger = validate(burnMessage({ recipient: CONTRACTS.usdc })).reason;

it.each([
  [{ status: 'confirmed', outcome: 'forwarded' }, /^None\.$/],
  [{ status: 'confirmed', outcome: 'fallback' }, /fallback recipient has the USDC/],
  [{ status: 'confirmed', outcome: 'operator_routed' }, /should return it/],
  [{ error: ATTESTATION_TIMEOUT }, /Posting it again/],
  [{ error: CANCELLED }, /To undo that/],
  [{ error: otherMessenger }, /TOKEN_MESSENGER_ADDRESS/],
  [{ error: 'message too short' }, /No route takes/],
  [{ error: 'reverted', attestedAt: T0 }, /still valid/],
])('the next step after %j', (job, step) => {
  expect(nextStepAfter({ status: 'failed', outcome: null, error: null, attestedAt: null, ...job })).toMatch(step);
});

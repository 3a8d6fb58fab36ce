import { expect, it } from 'vitest';
import { CONTRACTS } from '../../../sandbox/addresses.js';
import { burnMessage } from '../../../sandbox/messages.js';
import { ATTESTATION_TIMEOUT, CANCELLED } from '../../../src/domain/cctp/job.js';
import { nextStepAfter } from '../../../src/domain/cctp/next-steps.js';
import { validateMessage } from '../../../src/domain/cctp/validation.js';
import { DEPLOYMENT, T0 } from './builders.js';

const otherMessenger = validateMessage(burnMessage(), { ...DEPLOYMENT, tokenMessenger: CONTRACTS.usdc }).reason;

it.each([
  [{ status: 'confirmed', outcome: 'forwarded' }, /^None\.$/],
  [{ status: 'confirmed', outcome: 'fallback' }, /fallback recipient has the USDC/],
  [{ status: 'confirmed', outcome: 'operator_routed' }, /should return it/],
  [{ error: ATTESTATION_TIMEOUT }, /Posting it again/],
  [{ error: CANCELLED }, /To undo that/],
  [{ error: otherMessenger }, /TOKEN_MESSENGER_ADDRESS/],
  [{ error: 'message too short' }, /holds no burn/],
  [{ error: 'reverted', attestedAt: T0 }, /still valid/],
])('the next step after %j', (job, step) => {
  expect(nextStepAfter({ status: 'failed', outcome: null, error: null, attestedAt: null, ...job })).toMatch(step);
});

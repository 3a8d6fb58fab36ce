import fc from 'fast-check';
import { ROUTERS } from '../../../sandbox/addresses.js';
import { burnMessage, toBytes32 } from '../../../sandbox/messages.js';
import { parseMessage } from '../../../src/domain/cctp/message.js';
import { newTransfer } from '../../../src/domain/cctp/transfer.js';

export const T0 = Date.UTC(2026, 0, 1);
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const DEPLOYMENT = { chainId: 1, router: ROUTERS.forwarded.toLowerCase() };
export const OTHER_ROUTER = { chainId: 1, router: ROUTERS.spec.toLowerCase() };
export const OTHER_CHAIN = { ...DEPLOYMENT, chainId: 11_155_111 };
export const POLLING = { intervalMs: 2000, timeoutMs: 30 * MINUTE, pendingTimeoutMs: 7 * DAY };

/** A hash, a nonce or any other 32 bytes. */
export const word = toBytes32;

/** Seeded, so that a failure repeats. */
export const check = (property, numRuns = 300) => fc.assert(property, { seed: 20_260_101, numRuns });

export const bytes = (minLength, maxLength = minLength) =>
  fc.uint8Array({ minLength, maxLength, size: 'max' }).map((array) => `0x${Buffer.from(array).toString('hex')}`);
export const uint32 = fc.integer({ min: 0, max: 2 ** 32 - 1 });
export const uint256 = fc.bigInt({ min: 0n, max: 2n ** 256n - 1n });

/** As it is when just posted. */
export const aJob = (changes = {}) => ({
  id: '1',
  sourceDomain: 6,
  txHash: word(0xb0b),
  traceparent: null,
  ...DEPLOYMENT,
  createdAt: T0,
  incomplete: true,
  pollingSince: T0,
  polls: 0,
  nextPollAt: T0,
  seenAt: null,
  pollError: null,
  pollWait: null,
  status: 'pending',
  outcome: null,
  error: null,
  ethTxHash: null,
  attestedAt: null,
  submittedAt: null,
  confirmedAt: null,
  ...changes,
});

/** As it is when just attested. */
export function aTransfer(changes = {}, nonce = 1) {
  const attested = { message: burnMessage({ nonce: word(nonce) }), attestation: '0xa77e57' };
  const message = parseMessage(attested.message);
  return { ...newTransfer(aJob(), attested, { message, burn: message.burn }, T0), ...changes };
}

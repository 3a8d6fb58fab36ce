import fc from 'fast-check';
import { CONTRACTS, ROUTERS } from '../../../sandbox/addresses.js';
import { burnMessage, toBytes32 } from '../../../sandbox/messages.js';
import { defaultRule, routeMessage } from '../../../src/domain/cctp/route.js';
import { newTransfer } from '../../../src/domain/cctp/transfer.js';
import { fromRow, toRow } from '../../../src/infrastructure/postgres/cctp/transfer-row.js';

export const T0 = Date.UTC(2026, 0, 1);
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const DEPLOYMENT = { chainId: 1, contract: ROUTERS.forwarded.toLowerCase() };
export const OTHER_ROUTER = { chainId: 1, contract: ROUTERS.spec.toLowerCase() };
export const ROUTE = {
  ...defaultRule(DEPLOYMENT, CONTRACTS.tokenMessenger.toLowerCase()),
  policy: {
    ...{ intervalMs: 2000, maxRetries: 3, confirmations: 1, relayFee: 0n, minAmount: 0n, maxGas: 10n ** 6n },
    ...{ fallbackHoldMs: 10 * MINUTE, delayMs: 0, forwardingGraceMs: 0, followsLastMile: false },
    fee: { priceFeed: null, markupPercent: 20, required: false, typicalGas: 300_000n },
  },
};
/** A replica that has only the default route. */
export const SERVING = { home: DEPLOYMENT, routesVersion: '', routes: [ROUTE], clients: [] };
export const validate = (message) => routeMessage(message, [ROUTE], []);
export const OTHER_CHAIN = { ...DEPLOYMENT, chainId: 11_155_111 };
export const POLLING = { intervalMs: 2000, requestsPerSecond: 30, timeoutMs: 30 * MINUTE, pendingTimeoutMs: 7 * DAY };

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
  speed: null,
  pollError: null,
  pollWait: null,
  recheckAt: null,
  routedUnder: null,
  unadmitted: false,
  held: false,
  poster: null,
  claims: [],
  transferCount: 0,
  announced: null,
  status: 'pending',
  outcome: null,
  error: null,
  ethTxHash: null,
  attestedAt: null,
  submittedAt: null,
  confirmedAt: null,
  ...changes,
});

/** As it is when just attested. `changes` are in the words of the stored row. */
export function aTransfer(changes = {}, nonce = 1) {
  const attested = { message: burnMessage({ nonce: word(nonce) }), attestation: '0xa77e57' };

  return fromRow({ ...toRow(newTransfer(aJob(), attested, validate(attested.message), T0)), ...changes });
}

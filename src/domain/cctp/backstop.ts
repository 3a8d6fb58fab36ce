import { asksForForwarding } from './hook-data.js';
import { parseMessage } from './message.js';
import type { RelayPolicy, Transfer } from './transfer.js';

/** Iris may say nothing of a burn that Circle will never forward, such as an unpaid one, so that wait is short. */
const SILENT_GRACE_MS = 120_000;

type Patience = Pick<RelayPolicy, 'delayMs' | 'forwardingGraceMs'>;

/** Says whether Circle may still deliver a transfer itself. */
export function isLeftToCircle({ forwardState, message }: Transfer): boolean {
  return forwardState === null ? asksForForwarding(parseMessage(message)) : forwardState !== 'failed';
}

/** Gives the time until which a transfer is left to others, and to whom. A race with them would only waste gas. */
export function backstopOf(transfer: Transfer, { delayMs, forwardingGraceMs }: Patience) {
  const patienceMs = transfer.forwardState ? forwardingGraceMs : Math.min(forwardingGraceMs, SILENT_GRACE_MS);
  const graceMs = patienceMs > 0 && isLeftToCircle(transfer) ? patienceMs : 0;
  const reason = graceMs > delayMs ? 'Circle was asked to forward it' : `the route gives others ${delayMs / 1000} s`;
  const waitMs = Math.max(graceMs, delayMs);
  return waitMs === 0 || transfer.approved ? null : { until: transfer.attestedAt + waitMs, reason };
}

import { waitOf } from '../delivery/delivery.js';
import type { InteropMessage, InteropWait } from './message.js';
import type { Refund } from './refund.js';

/** A notice is what a webhook is told about a message. The lane keeps the word "event" for the logs of a chain. */
export const NOTICE_TYPES = [
  'interop.pending',
  'interop.submitted',
  'interop.relayed',
  'interop.failed',
  'interop.expired',
  'interop.skipped',
  'interop.orphaned',
  'interop.held',
  'interop.refund_pending',
  'interop.refund_claimed',
  'interop.refund_failed',
] as const;
export type NoticeType = (typeof NOTICE_TYPES)[number];

/** These waits last until someone pays or raises a limit. */
const HOLDS: (InteropWait | undefined)[] = ['tank_funds', 'funds', 'budget'];

/** Lists the notices for a change to a message: its new status, and a new wait that needs someone to act. */
export function messageNotices(before: InteropMessage | null, after: InteropMessage): NoticeType[] {
  const wait = waitOf(after.delivery)?.code;
  const isNewlyHeld = HOLDS.includes(wait) && wait !== (before && waitOf(before.delivery)?.code);
  const ofStatus: NoticeType[] = before?.status === after.status ? [] : [`interop.${after.status}`];
  return isNewlyHeld ? [...ofStatus, 'interop.held'] : ofStatus;
}

/** A refund is hidden while it has no receipt, so it is announced again when it gets a new one. */
export function refundNotices(before: Refund | null, after: Refund): NoticeType[] {
  const isSame = before?.receipt && before.status === after.status;
  return after.receipt && !isSame ? [`interop.refund_${after.status}`] : [];
}

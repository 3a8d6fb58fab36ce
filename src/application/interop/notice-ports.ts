import type { Hex } from '../../domain/hex.js';
import type { NoticeType } from '../../domain/interop/notices.js';
import type { Page } from '../listing.js';
import type { OutboxItem, WebhookOutbox } from '../webhooks/outbox.js';
import type { PublicMessage } from './public-views.js';

export const WEBHOOK_LOOP = 'interop:webhooks';

interface Notice {
  messageHash: Hex;
  type: NoticeType;
  at: number;
  /** The message as it was after the change. */
  data: PublicMessage;
  traceparent: string | null;
}

export interface UndeliveredNotice extends OutboxItem {
  event: Notice & { sequence: number };
}

export interface FailedNotice extends Pick<Notice, 'messageHash' | 'type' | 'at'> {
  /** The id is the notice's sequence number, as text. */
  id: string;
  problem: string;
  /** The next try's time is null once the delivery has been given up. */
  nextTryAt: number | null;
}

/** The outbox of the lane's webhook. A notice leaves it when the receiver has taken it. */
export interface NoticeStore extends WebhookOutbox<UndeliveredNotice> {
  /** Adds notices, and numbers them in the order given. */
  append(notices: Notice[]): Promise<void>;
  /** Lists those whose last try failed, newest first. */
  failures(page: { cursor?: string; limit: number }): Promise<Page<FailedNotice>>;
  /** Makes a failed one due now, with those of its message that wait beside it. Gives null if there is none. */
  resend(id: string, now: number): Promise<FailedNotice | null>;
  backlog(): Promise<{ notices: number; oldestAt: number | null }>;
  /** Gives up what no webhook has tried for a week, and removes what has been given up for a month. */
  prune(now: number): Promise<void>;
}

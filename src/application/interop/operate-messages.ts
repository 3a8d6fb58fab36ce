import type { Hex } from '../../domain/hex.js';
import { CANCELLED, ended, isOpen, requeued, type InteropMessage } from '../../domain/interop/message.js';
import { OUTSIDE_THE_SET } from '../../domain/interop/reconcile.js';
import { RECEIPT_EXPIRED, reopened, type Refund } from '../../domain/interop/refund.js';
import { Conflict, NotFound } from '../errors.js';
import type { InteropContext } from './context.js';
import { saveMessages, saveRefunds } from './save-changes.js';

export const MESSAGE_ACTIONS = ['retry', 'cancel', 'retry_refund'] as const;
export type MessageAction = (typeof MESSAGE_ACTIONS)[number];

export function allowedActions(message: InteropMessage, refund: Refund | null): MessageAction[] {
  const allows = {
    retry: message.status === 'failed' || (message.status === 'skipped' && message.error !== OUTSIDE_THE_SET),
    cancel: isOpen(message),
    retry_refund: refund?.status === 'failed' && refund.error !== RECEIPT_EXPIRED,
  };
  return MESSAGE_ACTIONS.filter((action) => allows[action]);
}

/** An operator's retry or cancel. */
export class OperateMessages {
  constructor(private readonly context: InteropContext) {}

  /** Throws Conflict, and changes nothing, if the state does not allow it. */
  async run(action: MessageAction, hash: Hex, from: string): Promise<void> {
    const { context } = this;
    const now = context.clock.now();
    await context.unitOfWork.run(async (tx) => {
      await tx.lockLane();
      const [message] = await tx.messages.find([hash]);
      const [refund = null] = await tx.refunds.find([hash]);
      if (!message) throw new NotFound('Message not found');
      if (!allowedActions(message, refund).includes(action)) {
        if (action === 'retry_refund')
          throw new Conflict(
            `Cannot retry the refund: ${refund ? (refund.error ?? `it is ${refund.status}`) : 'there is none'}`,
          );
        throw new Conflict(
          `Cannot ${action}: the message is ${message.status}${message.error ? `, as ${message.error}` : ''}`,
        );
      }
      if (refund && action === 'retry_refund') {
        await saveRefunds(context, tx, [{ before: refund, after: { ...reopened(refund, now), retries: 0 } }]);
      } else {
        const after =
          action === 'cancel' ? ended(message, 'failed', CANCELLED) : { ...requeued(message, now), retries: 0 };
        await saveMessages(context, tx, [{ before: message, after }]);
      }
      await tx.adminLog.record({ at: now, action, target: hash, detail: 'interop message', from });
    });
    context.log.warn(`Admin: ${action} on interop message ${hash}`);
  }
}

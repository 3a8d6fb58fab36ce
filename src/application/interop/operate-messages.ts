import type { Hex } from '../../domain/hex.js';
import {
  CANCELLED,
  ended,
  type InteropMessage,
  type InteropPolicy,
  isOpen,
  messageExpired,
  requeued,
  withRetriesRestored,
} from '../../domain/interop/message.js';
import { OUTSIDE_THE_SET } from '../../domain/interop/reconcile.js';
import { receiptExpired, type Refund, reopened } from '../../domain/interop/refund.js';
import { Conflict, NotFound } from '../errors.js';
import type { InteropContext } from './ports.js';
import { saveMessages, saveRefunds, type SavingPorts } from './save-changes.js';

export const MESSAGE_ACTIONS = ['retry', 'cancel', 'retry_refund'] as const;
export type MessageAction = (typeof MESSAGE_ACTIONS)[number];

/** What has expired can be retried only if the expiry window has been changed since, which its error shows. */
export function allowedActions(message: InteropMessage, refund: Refund | null, policy: InteropPolicy): MessageAction[] {
  const { status, error } = message;
  const allows = {
    retry:
      status === 'failed' ||
      (status === 'skipped' && error !== OUTSIDE_THE_SET) ||
      (status === 'expired' && error !== messageExpired(policy.expirySeconds)),
    cancel: isOpen(message),
    retry_refund: refund?.status === 'failed' && refund.error !== receiptExpired(policy.expirySeconds),
  };
  return MESSAGE_ACTIONS.filter((action) => allows[action]);
}

function refusalOf(action: MessageAction, { status, error }: InteropMessage, refund: Refund | null): string {
  if (action !== 'retry_refund') return `Cannot ${action}: the message is ${status}${error ? `, as ${error}` : ''}`;
  return `Cannot retry the refund: ${refund ? (refund.error ?? `it is ${refund.status}`) : 'there is none'}`;
}

/** Carries out an operator's retry or cancel of a message, or retry of its refund. */
export class OperateMessages {
  constructor(private readonly context: SavingPorts & Pick<InteropContext, 'unitOfWork' | 'policy'>) {}

  /** Throws Conflict, and changes nothing, if the message's state does not allow the action. */
  async run(action: MessageAction, hash: Hex, from: string): Promise<void> {
    const { context } = this;
    const now = context.clock.now();
    await context.unitOfWork.run(async (tx) => {
      await tx.locks.enter();
      await tx.locks.forIndexing([hash], []);
      const [message] = await tx.messages.find([hash]);
      const [refund = null] = await tx.refunds.find([hash]);
      if (!message) throw new NotFound('Message not found');
      if (!allowedActions(message, refund, context.policy).includes(action))
        throw new Conflict(refusalOf(action, message, refund));
      if (refund && action === 'retry_refund') {
        await saveRefunds(context, tx, [{ before: refund, after: withRetriesRestored(reopened(refund, now)) }]);
      } else {
        const after =
          action === 'cancel' ? ended(message, 'failed', CANCELLED) : withRetriesRestored(requeued(message, now));
        await saveMessages(context, tx, [{ before: message, after }]);
      }
      await tx.adminLog.record({ at: now, action, target: hash, detail: 'interop message', from });
    });
    context.log.warn({ action, messageHash: hash }, `Admin: ${action} on interop message ${hash}`);
  }
}

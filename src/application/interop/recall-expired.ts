import { requeued } from '../../domain/interop/message.js';
import { msUntilExpiry } from '../../domain/interop/protocol.js';
import type { NextPass } from '../runtime.js';
import type { InteropContext } from './ports.js';
import { saveMessages, type SavingPorts } from './save-changes.js';

const BATCH = 1000;

/**
 * A try is queued with a deadline from the expiry window of that time. If the window has been shortened since, this takes
 * back the tries that are now too old, and the next check of each message ends it as expired.
 */
export class RecallExpired {
  constructor(private readonly context: SavingPorts & Pick<InteropContext, 'unitOfWork' | 'policy'>) {}

  run(): Promise<NextPass> {
    const { context } = this;
    const now = context.clock.now();
    const oldestValid = (now - msUntilExpiry(0, 0, context.policy.expirySeconds)) / 1000;
    return context.unitOfWork.run(async (tx) => {
      await tx.locks.enter();
      const messages = await tx.messages.lockQueuedFromBefore(oldestValid, BATCH);
      await saveMessages(
        context,
        tx,
        messages.map((before) => ({ before, after: requeued(before, now) })),
      );
      return messages.length < BATCH ? null : 0;
    });
  }
}

import { startTry, tryOf } from '../../domain/delivery/delivery.js';
import type { InteropWait } from '../../domain/interop/message.js';
import { msUntilExpiry } from '../../domain/interop/protocol.js';
import { claimSubject, failedRefund, receiptExpired, type Refund } from '../../domain/interop/refund.js';
import type { IntentRequest } from '../../domain/sending/intent.js';
import { LOCKED_RETRY_MS } from '../delivery/follow-reports.js';
import type { NextPass } from '../runtime.js';
import { senderLoop } from '../sending/intents.js';
import { attemptOf, CLAIM_POOL, type InteropChain, type InteropContext } from './ports.js';
import { saveRefunds, type SavingPorts } from './save-changes.js';
import type { Change } from './telemetry.js';

const BATCH = 128;

/** Hands the due claims on one chain's gas tank to the sender, which simulates each before it costs anything. */
export class ClaimRefunds {
  constructor(
    private readonly context: SavingPorts & Pick<InteropContext, 'refunds' | 'unitOfWork' | 'policy'>,
    private readonly chain: InteropChain,
  ) {}

  async run(): Promise<NextPass> {
    const { context, chain } = this;
    const { chainId } = chain;
    const { expirySeconds } = context.policy;
    const due = await context.refunds.due(chainId, context.clock.now(), BATCH);
    if (due.length === 0) return null;
    const { time } = await chain.latestBlock();
    const now = context.clock.now();
    return context.unitOfWork.run(async (tx) => {
      await tx.locks.enter();
      const locked = await tx.locks.freeMessages(due.map(({ id }) => id));
      const changes: Change<Refund>[] = [];
      const requests: IntentRequest[] = [];

      for (const before of await tx.refunds.due(chainId, now, BATCH)) {
        if (!locked.has(before.id)) continue;
        const { receipt } = before;
        const msLeft = receipt ? msUntilExpiry(receipt.place.time, time, expirySeconds) : 0;
        if (!receipt || msLeft <= 0) {
          changes.push({ before, after: failedRefund(before, receiptExpired(expirySeconds)) });
          continue;
        }
        const subject = claimSubject(before);
        const delivery = startTry<InteropWait>(before.delivery, subject);
        const { blockNumber, blockHash } = receipt.place;
        changes.push({ before, after: { ...before, delivery } });
        requests.push({
          ...chain.claimCall(receipt),
          ...tryOf(delivery, subject),
          chainId,
          pool: CLAIM_POOL,
          priority: 0n,
          notAfter: now + msLeft,
          maxGas: null,
          unbudgeted: false,
          basis: { chainId: receipt.place.chainId, blockNumber, blockHash },
        });
      }
      await saveRefunds(context, tx, changes);
      await tx.attempts.record(requests.map((request) => attemptOf(request, now, 'queued')));
      await tx.intents.submit(requests, now);
      tx.wakeups.wake(senderLoop(chainId));
      return changes.length > 0 ? 0 : LOCKED_RETRY_MS;
    });
  }
}

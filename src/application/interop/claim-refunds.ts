import { msUntilExpiry } from '../../domain/interop/plan-message.js';
import { claiming, failedRefund, RECEIPT_EXPIRED, type Refund } from '../../domain/interop/refund.js';
import type { IntentRequest } from '../../domain/sending/intent.js';
import type { NextPass } from '../runtime.js';
import { senderLoop } from '../sending/intents.js';
import { CLAIM_POOL, type InteropContext } from './context.js';
import type { InteropChain } from './interop-chain.js';
import type { Change } from './report-change.js';
import { saveRefunds } from './save-changes.js';
import type { Attempt } from './stores.js';

const BATCH = 128;

/** Hands the claims on one chain's tank to the sender, which simulates each before it costs anything. */
export class ClaimRefunds {
  constructor(
    private readonly context: InteropContext,
    private readonly chain: InteropChain,
  ) {}

  async run(): Promise<NextPass> {
    const { context, chain } = this;
    const { chainId } = chain;
    if ((await context.refunds.due(chainId, context.clock.now(), 1)).length === 0) return null;
    const { time } = await chain.moment();
    const now = context.clock.now();
    await context.unitOfWork.run(async (tx) => {
      await tx.lockLane();
      const changes: Change<Refund>[] = [];
      const requests: IntentRequest[] = [];
      const attempts: Attempt[] = [];
      for (const before of await tx.refunds.due(chainId, now, BATCH)) {
        const { receipt } = before;
        const msLeft = receipt ? msUntilExpiry(receipt.place.time, time) : 0;
        if (!receipt || msLeft <= 0) {
          changes.push({ before, after: failedRefund(before, RECEIPT_EXPIRED) });
          continue;
        }
        const after = claiming(before);
        const { blockNumber, blockHash } = receipt.place;
        changes.push({ before, after });
        attempts.push({
          messageHash: after.id,
          kind: 'claim',
          number: after.tries,
          at: now,
          result: 'queued',
          txHash: null,
          error: null,
        });
        requests.push({
          ...chain.claimCall(receipt),
          key: after.intentKey,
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
      await tx.attempts.record(attempts);
      await tx.intents.submit(requests, now);
      tx.wakeups.wake(senderLoop(chainId));
    });
    return 0;
  }
}

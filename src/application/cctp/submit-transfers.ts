import {
  holdForPause,
  isOnlyWatched,
  planTransfer,
  postponed,
  recheckSettlement,
  watchForClaim,
} from '../../domain/cctp/plan-transfer.js';
import type { Transfer } from '../../domain/cctp/transfer.js';
import type { Call, IntentRequest } from '../../domain/sending/intent.js';
import { allEnded } from '../all-ended.js';
import { Unavailable } from '../errors.js';
import type { NextPass } from '../runtime.js';
import { senderLoop } from '../sending/intents.js';
import { CCTP_POOL, POLL_LOOP, type CctpContext } from './context.js';
import { Examiner } from './examine-transfer.js';
import { reportChange } from './report-change.js';
import { lockAndChange, saveChanges, type TransferChange } from './save-changes.js';

const BATCH = 64;

interface Decision extends TransferChange {
  call?: Call;
}

/** Hands due transfers to the sender, or holds, fails or settles them. */
export class SubmitTransfers {
  private lastPauseWatch: number | null = null;

  constructor(private readonly context: CctpContext) {}

  async run(): Promise<NextPass> {
    const { transfers, deployment, clock, relaying } = this.context;
    const now = clock.now();
    // The limits that hold a transfer can only have changed with a start.
    if (this.lastPauseWatch === null) await transfers.wakeHeld(deployment, now);

    const examiner = new Examiner(this.context);
    const due = await transfers.due(deployment, now, BATCH);
    await this.commit(await allEnded(due.map((transfer) => this.decide(examiner, transfer))));

    if (this.lastPauseWatch === null || now - this.lastPauseWatch >= relaying.intervalMs) {
      this.lastPauseWatch = now;
      await this.commit(await this.recallFromPause(examiner, now));
    }
    return due.length === BATCH ? 0 : null;
  }

  private async decide(examiner: Examiner, before: Transfer): Promise<Decision> {
    const { clock, relaying } = this.context;
    try {
      if (before.status === 'confirmed') {
        return { before, after: recheckSettlement(before, await examiner.settlementOf(before), clock.now(), relaying) };
      }
      if (isOnlyWatched(before)) {
        const claimed = await examiner.ifSettled(before);
        const settlement = claimed?.kind === 'settled' ? claimed.settlement : null;
        return { before, after: watchForClaim(before, settlement, clock.now(), relaying) };
      }
      const { finding, call } = await examiner.examine(before);
      return { before, after: planTransfer(before, finding, clock.now(), relaying), call };
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      return { before, after: postponed(before, error.message, clock.now(), relaying) };
    }
  }

  /** A pause can begin while a try waits for gas or for a block. Mined then, it would fall back for good. */
  private async recallFromPause(examiner: Examiner, now: number): Promise<Decision[]> {
    const { transfers, deployment, relaying, router } = this.context;
    const pausedAfter = now - relaying.fallbackHoldMs;
    const decisions: Decision[] = [];
    for (const remoteDomain of await transfers.exposedDomains(deployment, pausedAfter)) {
      if (!(await examiner.isPaused(remoteDomain))) continue;
      for (const before of await transfers.exposedTo(deployment, remoteDomain, pausedAfter)) {
        const after = holdForPause(before, now, relaying);
        if (after && !(before.ethTxHash && (await router.isSettled(before)))) decisions.push({ before, after });
      }
    }
    return decisions;
  }

  /** The chain was read outside the transaction, so a decision holds only if its transfer has not changed since. */
  private async commit(decisions: Decision[]): Promise<void> {
    if (decisions.length === 0) return;
    const { unitOfWork, clock, wakeups, deployment } = this.context;
    const byId = new Map(decisions.map((decision) => [decision.before.id, decision]));
    const now = clock.now();

    const changes = await unitOfWork.run(async (tx) => {
      const changes = await lockAndChange(tx, [...byId.keys()], (current) => {
        const decision = byId.get(current.id);
        return decision?.before.version === current.version ? decision.after : current;
      });
      await tx.intents.withdraw(
        changes.flatMap(({ before, after }) => (after.intentKey ? [] : (before.intentKey ?? []))),
      );
      await tx.intents.submit(
        changes.flatMap(({ after }) => this.intentFor(after, byId.get(after.id)?.call)),
        now,
      );
      await saveChanges(tx, { transfers: changes }, now);
      return changes;
    });

    if (changes.some(({ before, after }) => before.intentKey !== after.intentKey))
      wakeups.wake(senderLoop(deployment.chainId));
    if (changes.some(({ before, after }) => after.stale && !before.stale)) wakeups.wake(POLL_LOOP);
    for (const change of changes) reportChange(this.context, change);
  }

  private intentFor({ intentKey: key, chainId, amount, released }: Transfer, call: Call | undefined): IntentRequest[] {
    const spending = { priority: amount, maxGas: released ? null : this.context.relaying.maxGas, unbudgeted: released };
    return key && call ? [{ ...call, ...spending, key, chainId, pool: CCTP_POOL, notAfter: null }] : [];
  }
}

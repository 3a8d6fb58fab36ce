import { actOnJob, harmOfRelease, type JobAction, objectionTo } from '../../domain/cctp/job-actions.js';
import { type Job, visibleTransfers } from '../../domain/cctp/job.js';
import { tryKeyOf } from '../../domain/cctp/transfer.js';
import { transition } from '../../domain/cctp/transition.js';
import type { ActionSubject } from '../admin-log.js';
import { Conflict, NotFound } from '../errors.js';
import { senderLoop } from '../sending/intents.js';
import { type FailedDelivery, webhookLoop } from './event-ports.js';
import { type CctpContext, loopOf, POLL_LOOP, SUBMIT_LOOP } from './ports.js';
import { lockWhole, saveChanges } from './save-changes.js';
import { type Observers, reportChange } from './telemetry.js';

/**
 * Selects what `OperateJobs` has logged about one job. Its hash alone is not enough: a job of another domain, an
 * interop message or an earlier job that was pruned can have the same one.
 */
export const actionsOn = ({ txHash, sourceDomain, createdAt }: Job): ActionSubject => ({
  target: txHash,
  detailPattern: `^(event [0-9]+ of )?domain ${sourceDomain}(,|$)`,
  since: createdAt,
});

/** Carries out an operator's retry, release or cancel, and sends a failed webhook again. */
export class OperateJobs {
  constructor(
    private readonly context: Observers & Pick<CctpContext, 'unitOfWork' | 'clock' | 'serving' | 'relaying'>,
  ) {}

  /** Applies an operator's action to a job. Throws Conflict, and changes nothing, if the job's state forbids it. */
  async run(action: JobAction, target: Job, from: string, { fallBack = false } = {}): Promise<Job> {
    const { id, txHash, sourceDomain } = target;
    const { unitOfWork, clock, serving, log, relaying } = this.context;
    const now = clock.now();
    const { job, changes } = await unitOfWork.run(async (tx) => {
      const whole = await lockWhole(tx, id);
      if (!whole) throw new Conflict('The job has just changed: try again');
      const { job: locked, transfers: all } = whole;
      // An action is for the transfers that the operator sees, and must not admit a stranger's burn beside them.
      const transfers = visibleTransfers(all);
      const objection = objectionTo(action, locked, transfers, serving);
      if (objection) throw new Conflict(objection);
      const harm = action === 'release' && !fallBack && harmOfRelease(transfers);
      if (harm) throw new Conflict(`Cannot release: ${harm}. To let it, add ?fallBack=true`);

      const changes = transfers
        .map((before) => ({ before, after: transition(before, { kind: action }, now, relaying) }))
        .filter(({ before, after }) => before !== after);
      await tx.intents.withdraw(changes.flatMap(({ before }) => tryKeyOf(before) ?? []));
      await tx.adminLog.record({ at: now, action, target: txHash, detail: `domain ${sourceDomain}`, from });
      const loops = changes.flatMap(({ after }) => [loopOf(SUBMIT_LOOP, after), senderLoop(after.chainId)]);
      for (const loop of [POLL_LOOP, ...loops]) tx.wakeups.wake(loop);
      const edit = (current: Job) => actOnJob(action, current, serving, now);
      const saved = await saveChanges(tx, { transfers: changes, jobs: new Map([[id, edit]]) }, now);
      return { job: saved.find((changed) => changed.id === id) ?? locked, changes };
    });
    log.warn({ txHash, sourceDomain, action }, `Admin: ${action} on ${txHash}`);
    for (const change of changes) reportChange(this.context, change);
    return job;
  }

  async resend(failureId: string, from: string): Promise<FailedDelivery> {
    const now = this.context.clock.now();
    return this.context.unitOfWork.run(async (tx) => {
      const failure = await tx.failedDeliveries.resend(failureId, now);
      if (!failure) throw new NotFound('Failed delivery not found');
      const detail = `event ${failure.sequence} of domain ${failure.sourceDomain}, to ${failure.client ?? 'the operator'}`;
      await tx.adminLog.record({ at: now, action: 'resend', target: failure.txHash, detail, from });
      tx.wakeups.wake(webhookLoop(failure.client));
      return failure;
    });
  }
}

import type { Job } from '../../domain/cctp/job.js';
import {
  actOnJob,
  actOnTransfer,
  objectionTo,
  releaseFallsBack,
  type JobAction,
} from '../../domain/cctp/operator-actions.js';
import { Conflict } from '../errors.js';
import { senderLoop } from '../sending/intents.js';
import { POLL_LOOP, SUBMIT_LOOP, type CctpContext } from './context.js';
import { reportChange } from './report-change.js';
import { saveChanges } from './save-changes.js';

/** An operator's retry, release or cancel. */
export class OperateJobs {
  constructor(private readonly context: CctpContext) {}

  /** Throws Conflict, and changes nothing, if the job's state does not allow it. */
  async run(
    action: JobAction,
    { id, txHash, sourceDomain }: Job,
    from: string,
    { fallBack = false } = {},
  ): Promise<Job> {
    const { unitOfWork, clock, deployment, log } = this.context;
    const now = clock.now();
    const { job, changes } = await unitOfWork.run(async (tx) => {
      const idsOf = async () => ((await tx.transfers.ofJobs([id])).get(id) ?? []).map((transfer) => transfer.id);
      const transfers = await tx.transfers.lock(await idsOf());
      const [locked] = await tx.jobs.lock([id]);
      if (!locked || (await idsOf()).length !== transfers.length)
        throw new Conflict('The job has just changed: try again');
      const objection = objectionTo(action, locked, transfers, deployment);
      if (objection) throw new Conflict(objection);
      if (action === 'release' && !fallBack && releaseFallsBack(transfers)) {
        throw new Conflict('Cannot release: xReserve is paused, so it would fall back. To let it, add ?fallBack=true');
      }

      const changes = transfers
        .map((before) => ({ before, after: actOnTransfer(action, before, now) }))
        .filter(({ before, after }) => before !== after);
      await tx.intents.withdraw(changes.flatMap(({ before }) => before.intentKey ?? []));
      await tx.adminLog.record({ at: now, action, target: txHash, detail: `domain ${sourceDomain}`, from });
      for (const loop of [POLL_LOOP, SUBMIT_LOOP, senderLoop(deployment.chainId)]) tx.wakeups.wake(loop);
      const edit = (current: Job) => actOnJob(action, current, deployment, now);
      const saved = await saveChanges(tx, { transfers: changes, jobs: new Map([[id, edit]]) }, now);
      return { job: saved.find((changed) => changed.id === id) ?? locked, changes };
    });
    log.warn(`Admin: ${action} on ${txHash}`);
    for (const change of changes) reportChange(this.context, change);
    return job;
  }
}

import { canRestart, chooseJob, restarted, type BurnTx, type Job, type JobStatus } from '../../domain/cctp/job.js';
import { POLL_LOOP, type CctpContext } from './context.js';
import { saveChanges } from './save-changes.js';

export class RequestRelay {
  constructor(private readonly context: CctpContext) {}

  /** `burn` is already normalized. The job is stored before this returns. */
  async run(burn: BurnTx): Promise<{ created: boolean; status: JobStatus }> {
    const { jobs, deployment, clock, wakeups, unitOfWork } = this.context;
    const now = clock.now();
    if (await jobs.create(burn, deployment, now)) {
      wakeups.wake(POLL_LOOP);
      return { created: true, status: 'pending' };
    }

    const existing = chooseJob(await jobs.withHash(burn.txHash), burn.sourceDomain);
    if (!existing) throw new Error(`The job for ${burn.txHash} was removed while it was posted again`);
    if (!canRestart(existing, deployment)) return { created: false, status: existing.status };

    const restart = (job: Job) => (canRestart(job, deployment) ? restarted(job, deployment, now) : job);
    const [job] = await unitOfWork.run((tx) => saveChanges(tx, { jobs: new Map([[existing.id, restart]]) }, now));
    wakeups.wake(POLL_LOOP);
    return { created: false, status: (job ?? existing).status };
  }
}

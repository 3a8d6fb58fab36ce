import { canRestart, chooseJob, restarted, type BurnTx, type Job, type JobStatus } from '../../domain/cctp/job.js';
import { TryLater } from '../errors.js';
import { POLL_LOOP, type CctpContext } from './context.js';
import type { OpenJobs } from './open-jobs.js';
import { saveChanges } from './save-changes.js';

export class RequestRelay {
  constructor(
    private readonly context: CctpContext,
    private readonly openJobs: OpenJobs,
  ) {}

  /** `burn` is already normalized. The job is stored before this returns. */
  async run(burn: BurnTx): Promise<{ created: boolean; status: JobStatus }> {
    const { jobs, deployment, clock, wakeups, unitOfWork, limits, tracer } = this.context;
    const now = clock.now();
    const created = await this.openJobs.admit(() => jobs.create(burn, deployment, now, tracer.current()));
    if (created) {
      wakeups.wake(POLL_LOOP);
      return { created, status: 'pending' };
    }

    const existing = chooseJob(await jobs.withHash(burn.txHash), burn.sourceDomain);
    if (existing && !canRestart(existing, deployment)) return { created: false, status: existing.status };
    if (created === null) throw new TryLater(`Too many open jobs (the limit is ${limits.openJobs})`, 30);
    // Retention can take a junk job at any moment, and the post then makes a new one.
    if (!existing) return this.run(burn);

    const restart = (job: Job) => (canRestart(job, deployment) ? restarted(job, deployment, now) : job);
    const [job] = await unitOfWork.run((tx) => saveChanges(tx, { jobs: new Map([[existing.id, restart]]) }, now));
    wakeups.wake(POLL_LOOP);
    return job ? { created: false, status: job.status } : this.run(burn);
  }
}

import { normalizeAnyTxHash } from '../../domain/cctp/domains.js';
import { chooseJob, type Job, type JobStatus } from '../../domain/cctp/job.js';
import type { Transfer } from '../../domain/cctp/transfer.js';
import { jobWaiting, transferWaiting, type WaitingView } from '../../domain/cctp/waiting-view.js';
import type { CctpContext } from './context.js';

export interface JobProgress {
  job: Job;
  waitingFor: WaitingView | null;
  transfers: { transfer: Transfer; waitingFor: WaitingView | null }[];
}

export class ReadRelays {
  constructor(
    private readonly context: Pick<
      CctpContext,
      'jobs' | 'transfers' | 'cooldown' | 'clock' | 'deployment' | 'relaying'
    >,
  ) {}

  /** `txHash` is as the caller wrote it. */
  async job(txHash: string, sourceDomain?: number): Promise<Job | undefined> {
    const normalized = normalizeAnyTxHash(txHash);
    return normalized === null ? undefined : chooseJob(await this.context.jobs.withHash(normalized), sourceDomain);
  }

  async progress(job: Job): Promise<JobProgress> {
    return (await this.progressReader([job]))(job);
  }

  async progressOfAll(jobs: Job[]): Promise<JobProgress[]> {
    return jobs.map(await this.progressReader(jobs));
  }

  counts(): Promise<Partial<Record<JobStatus, number>>> {
    return this.context.jobs.countByStatus();
  }

  private async progressReader(jobs: Job[]): Promise<(job: Job) => JobProgress> {
    const { cooldown, clock, deployment, relaying } = this.context;
    const transfersOf = await this.context.transfers.ofJobs(jobs.map(({ id }) => id));
    const irisBlocked = jobs.some((job) => job.incomplete) ? await cooldown.current(clock.now()) : null;
    const context = { deployment, fallbackHoldMs: relaying.fallbackHoldMs, irisBlocked };
    return (job) => {
      const transfers = transfersOf.get(job.id) ?? [];
      return {
        job,
        waitingFor: jobWaiting(job, transfers, context),
        transfers: transfers.map((transfer) => ({ transfer, waitingFor: transferWaiting(transfer, context) })),
      };
    };
  }
}

import { normalizeAnyTxHash } from '../../domain/cctp/domains.js';
import type { JobStatus, JobView } from '../../domain/cctp/job.js';
import type { Transfer } from '../../domain/cctp/transfer.js';
import { jobWaiting, transferWaiting, type WaitingView } from '../../domain/cctp/waiting-view.js';
import type { CctpContext } from './context.js';

export interface JobProgress {
  waitingFor: WaitingView | null;
  transfers: { transfer: Transfer; waitingFor: WaitingView | null }[];
}

export class ReadRelays {
  constructor(private readonly context: CctpContext) {}

  /** `txHash` is as the caller wrote it. */
  async job(txHash: string, sourceDomain?: number): Promise<JobView | null> {
    const normalized = normalizeAnyTxHash(txHash);
    return normalized === null ? null : this.context.jobs.find(normalized, sourceDomain);
  }

  async progress(jobId: string): Promise<JobProgress | null> {
    const { jobs, cooldown, clock, deployment, relaying } = this.context;
    const job = await jobs.get(jobId);
    if (!job) return null;
    const transfers = (await this.context.transfers.ofJobs([jobId])).get(jobId) ?? [];
    const irisBlocked = job.incomplete ? await cooldown.current(clock.now()) : null;
    const context = { deployment, fallbackHoldMs: relaying.fallbackHoldMs, irisBlocked };
    return {
      waitingFor: jobWaiting(job, transfers, context),
      transfers: transfers.map((transfer) => ({ transfer, waitingFor: transferWaiting(transfer, context) })),
    };
  }

  counts(): Promise<Partial<Record<JobStatus, number>>> {
    return this.context.jobs.countByStatus();
  }
}

import { chooseJob, type Job, type JobStatus, shownTransfer, visibleTransfers } from '../../domain/cctp/job.js';
import { describeBudgets, type Transfer } from '../../domain/cctp/transfer.js';
import { normalizeAnyTxHash } from '../../domain/cctp/tx-hash.js';
import { jobWaiting, transferWaiting, type WaitingView } from '../../domain/cctp/waiting-view.js';
import type { Page } from '../listing.js';
import type { CctpContext, HistoryFilter } from './ports.js';

export interface JobProgress {
  job: Job;
  waitingFor: WaitingView | null;
  transfers: { transfer: Transfer; waitingFor: WaitingView | null }[];
}

/** Names the clients whose budgets a job waits for. Only an operator may see that, since anyone can read a wait. */
export function namingPayers({ job, waitingFor, transfers }: JobProgress): JobProgress {
  const named = (waiting: WaitingView | null, transfer?: Transfer) =>
    transfer && waiting?.code === 'budget'
      ? { ...waiting, detail: describeBudgets(transfer, { named: true }) }
      : waiting;
  return {
    job,
    waitingFor: named(waitingFor, shownTransfer(transfers.map(({ transfer }) => transfer))),
    transfers: transfers.map(({ transfer, waitingFor }) => ({ transfer, waitingFor: named(waitingFor, transfer) })),
  };
}

type ReadPorts = Pick<CctpContext, 'jobs' | 'transfers' | 'cooldown' | 'clock' | 'serving' | 'index'>;

export class ReadRelays {
  constructor(private readonly context: ReadPorts) {}

  /** Finds the job for a hash, which is taken as the caller wrote it. */
  async job(txHash: string, sourceDomain?: number): Promise<Job | undefined> {
    const normalized = normalizeAnyTxHash(txHash);
    if (normalized === null) return undefined;
    return chooseJob(await this.context.jobs.withHash(normalized), { txHash: normalized, sourceDomain });
  }

  async progress(job: Job): Promise<JobProgress> {
    return (await this.progressReader([job]))(job);
  }

  async progressOfAll(jobs: Job[]): Promise<JobProgress[]> {
    return jobs.map(await this.progressReader(jobs));
  }

  /** Lists one client's jobs, newest first. */
  async history(filter: HistoryFilter): Promise<Page<JobProgress>> {
    const { items, nextCursor } = await this.context.index.history(filter);
    return { items: await this.progressOfAll(items), nextCursor };
  }

  counts(): Promise<Partial<Record<JobStatus, number>>> {
    return this.context.jobs.countByStatus();
  }

  private async progressReader(jobs: Job[]): Promise<(job: Job) => JobProgress> {
    const { cooldown, clock, serving } = this.context;
    const transfersOf = await this.context.transfers.ofJobs(jobs.map(({ id }) => id));
    const irisBlocked = jobs.some((job) => job.incomplete) ? await cooldown.current(clock.now()) : null;
    return (job) => {
      const transfers = visibleTransfers(transfersOf.get(job.id) ?? []);
      return {
        job,
        waitingFor: jobWaiting(job, transfers, serving, irisBlocked, clock.now()),
        transfers: transfers.map((transfer) => ({ transfer, waitingFor: transferWaiting(transfer, serving) })),
      };
    };
  }
}

import type { Claim } from '../../domain/cctp/client.js';
import {
  type BurnTx,
  canRestart,
  chooseJob,
  type Job,
  mayHaveNewRoute,
  restarted,
  routedAnew,
} from '../../domain/cctp/job.js';
import { TryLater } from '../errors.js';
import type { Runtime } from '../runtime.js';
import { claimJob, type ClaimPorts } from './claim-job.js';
import type { OpenJobs } from './open-jobs.js';
import { type CctpContext, POLL_LOOP } from './ports.js';
import { type JobEdit, saveChanges } from './save-changes.js';

/** The answer to `POST /relay` spells the hash as the job stores it, which may differ from what was posted. */
type Receipt = Pick<Job, 'txHash' | 'status'> & { created: boolean };

type RequestPorts = Runtime & ClaimPorts & Pick<CctpContext, 'jobs' | 'limits'>;

export class RequestRelay {
  constructor(
    private readonly context: RequestPorts,
    private readonly openJobs: OpenJobs,
  ) {}

  /** Stores a job for the burn before returning. The caller must have normalized the burn's hash. */
  async run(burn: BurnTx, poster: number, claim: Claim | null = null): Promise<Receipt> {
    const { jobs, serving, clock, wakeups, tracer, log } = this.context;
    const post = { poster, traceparent: tracer.current(), claims: claim ? [claim] : [] };
    const created = await this.openJobs.admit(() => jobs.create(burn, serving.home, clock.now(), post), claim?.client);
    if (created) {
      log.info({ txHash: burn.txHash, sourceDomain: burn.sourceDomain, client: claim?.client }, 'Relay requested');
      wakeups.wake(POLL_LOOP);
      return { created, txHash: burn.txHash, status: 'pending' };
    }

    const found = chooseJob(await jobs.withHash(burn.txHash), burn);
    if (!found && created === null) throw this.noRoom();
    tracer.link(found?.traceparent ?? null);
    // The job is restarted first, or a client would be told of a failure that its own post has ended.
    const existing = found && canRestart(found, serving) ? await this.restart(found, poster, claim?.client) : found;
    const job = existing && claim ? await claimJob(this.context, existing, claim) : existing;
    if (job && mayHaveNewRoute(job, serving)) await this.routeAnew(job);
    log.debug({ ...burn, status: job?.status }, 'A post named a job that already exists');
    // Pruning can take a junk job at any moment, and the post then makes a new one.
    return job ? { created: false, txHash: job.txHash, status: job.status } : this.run(burn, poster, claim);
  }

  private async restart({ id }: Job, poster: number, client?: string): Promise<Job | undefined> {
    const { serving, clock, wakeups, unitOfWork } = this.context;
    const now = clock.now();
    let job: Job | undefined;
    const admitted = await this.openJobs.admit(async () => {
      let opened = false;
      const edit = (current: Job) => {
        opened = canRestart(current, serving);
        return opened ? { ...restarted(current, serving, now), poster } : current;
      };
      [job] = await unitOfWork.run((tx) => saveChanges(tx, { jobs: new Map([[id, edit]]) }, now));
      return opened;
    }, client);
    if (admitted === null) throw this.noRoom();
    wakeups.wake(POLL_LOOP);
    return job;
  }

  private async routeAnew({ id }: Job): Promise<void> {
    const { serving, clock, wakeups, unitOfWork } = this.context;
    const now = clock.now();
    const edit: JobEdit = (job, transfers) => routedAnew(job, transfers, serving, now);
    await unitOfWork.run((tx) => saveChanges(tx, { jobs: new Map([[id, edit]]) }, now));
    wakeups.wake(POLL_LOOP);
  }

  private noRoom(): TryLater {
    return new TryLater(`Too many open jobs (the limit is ${this.context.limits.openJobs})`, 30);
  }
}

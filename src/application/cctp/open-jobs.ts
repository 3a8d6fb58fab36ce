import { displaced, DISPLACED, type Job } from '../../domain/cctp/job.js';
import { messageOf } from '../errors.js';
import { TtlCache } from '../ttl-cache.js';
import type { CctpContext } from './ports.js';
import { saveChanges } from './save-changes.js';

const RECOUNT_MS = 1000;
const JOBS_RECOUNTED_PER_MS = 20;
/** An ordinary caller has up to this many burns that are too new for Iris to know. */
const FEW_UNKNOWN = 4;

/**
 * Bounds the open jobs, without counting them on every post.
 *
 * - Under the limit, a post costs only its insert.
 * - At the limit, a new job displaces the oldest hash that neither Iris nor the follower has seen, or whose burns
 *   nothing admits. A flooding poster's go first, so that a flood displaces itself and not someone else's new burn.
 * - When burns that have been seen take every place, a new job is refused.
 * - A client's job is never displaced, and is refused only when that client's own jobs would take every place.
 *
 * The job is stored first and room is made after, so a post that repeats a known hash displaces nothing.
 */
export class OpenJobs {
  private readonly tally: TtlCache<null, { open: number }>;
  private readonly full: TtlCache<null, boolean>;
  private readonly floodingPosters: TtlCache<null, Job['poster'][]>;
  private readonly openOf: TtlCache<string, number>;
  private placesOwed = 0;
  private lastRound = Promise.resolve();

  constructor(private readonly context: Pick<CctpContext, 'clock' | 'jobs' | 'limits' | 'log' | 'unitOfWork'>) {
    const { clock, jobs, limits } = context;
    // A failed read is not cached, or posts would be refused for a moment after the database is back.
    const options = { keepsFailures: false };
    this.tally = new TtlCache(clock, RECOUNT_MS, async () => ({ open: await jobs.countOpen() }), options);
    this.full = new TtlCache(clock, 0, () => jobs.hasUndisplaceable(limits.openJobs), options);
    this.openOf = new TtlCache(clock, RECOUNT_MS, (client) => jobs.countOpenOf(client), options);
    // A small limit on open jobs is recounted sooner, because a flood fills it quickly and counting it is cheap.
    const floodRecountMs = Math.floor(limits.openJobs / JOBS_RECOUNTED_PER_MS);
    this.floodingPosters = new TtlCache(clock, floodRecountMs, () => jobs.floodingPosters(FEW_UNKNOWN), options);
  }

  /** Says whether a new job, of this client or of a stranger, would be refused. */
  async isFull(client?: string): Promise<boolean> {
    if (!(await this.full.get(null))) return false;
    return client === undefined || (await this.openOf.get(client)) >= this.context.limits.openJobs;
  }

  /** Runs `open`, which says whether it opened a job, and makes room for that job. Returns null if there is no room. */
  async admit(open: () => Promise<boolean>, client?: string): Promise<boolean | null> {
    const limit = this.context.limits.openJobs;
    const tally = await this.tally.get(null);
    if (tally.open >= limit && (await this.isFull(client))) return null;
    if (!(await open())) return false;
    tally.open += 1;
    if (tally.open > limit) await this.freeOnePlace();
    return true;
  }

  private freeOnePlace(): Promise<void> {
    this.placesOwed += 1;
    // Posts that arrive during one round of displacing share the next. A failed round fails no post: its job is stored.
    if (this.placesOwed === 1) {
      this.lastRound = this.lastRound
        .then(() => this.displace())
        .catch((error: unknown) =>
          this.context.log.error({ err: error }, `Could not displace jobs: ${messageOf(error)}`),
        );
    }
    return this.lastRound;
  }

  private async displace(): Promise<void> {
    const places = this.placesOwed;
    this.placesOwed = 0;
    const { clock, jobs, limits, log, unitOfWork } = this.context;
    // Jobs may have ended since the tally was read.
    const excess = Math.min(places, (await jobs.countOpen()) - limits.openJobs);
    if (excess <= 0) return;
    const posters = await this.floodingPosters.get(null);
    const now = clock.now();
    const ended = await unitOfWork.run(async (tx) => {
      const ids = await tx.jobs.lockDisplaceable(excess, posters);
      return saveChanges(tx, { jobs: new Map(ids.map((id) => [id, (job: Job) => displaced(job, now)])) }, now);
    });
    for (const { txHash, sourceDomain } of ended) {
      const fields = { txHash, sourceDomain, reason: DISPLACED, limit: 'MAX_OPEN_JOBS' };
      log.warn(fields, `Job ${txHash} failed: ${DISPLACED}`);
    }
  }
}

import { Recent } from '../recent.js';
import type { CctpContext } from './context.js';

const RECOUNT_MS = 1000;

/** Bounds the unfinished jobs, without counting them on every post. */
export class OpenJobs {
  private readonly tally: Recent<null, { open: number }>;

  constructor(private readonly context: Pick<CctpContext, 'clock' | 'jobs' | 'limits'>) {
    const count = async () => ({ open: await context.jobs.countOpen() });
    // A failure that was kept would refuse posts for a moment after the database is back.
    this.tally = new Recent(context.clock, RECOUNT_MS, count, { keepsFailures: false });
  }

  async isFull(): Promise<boolean> {
    return (await this.tally.get(null)).open >= this.context.limits.openJobs;
  }

  /** Runs `create` if there is room, and returns null if not. The place is taken first, so a burst cannot overshoot. */
  async admit(create: () => Promise<boolean>): Promise<boolean | null> {
    const tally = await this.tally.get(null);
    if (tally.open >= this.context.limits.openJobs) return null;
    tally.open += 1;
    const created = await create();
    if (!created) tally.open -= 1;
    return created;
  }
}

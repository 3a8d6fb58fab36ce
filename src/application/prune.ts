import type { NextPass, Runtime } from './runtime.js';

/** These rows may be removed once they are old. */
export interface Prunable {
  /** The log calls the rows by this name, which is a plural. */
  what: string;
  /** Removes at most `limit` rows from before that time, and returns how many. */
  prune(before: number, limit: number): Promise<number>;
}

const BATCH = 1000;
const DAY_MS = 86_400_000;

/** Removes old rows in small batches, so that it never holds many locks. */
export class Prune {
  constructor(
    private readonly runtime: Pick<Runtime, 'clock' | 'log'>,
    private readonly days: number,
    private readonly rows: Prunable,
  ) {}

  async run(): Promise<NextPass> {
    const pruned = await this.rows.prune(this.runtime.clock.now() - this.days * DAY_MS, BATCH);
    if (pruned > 0) this.runtime.log.info(`Pruned ${this.rows.what} older than ${this.days} days: ${pruned}`);
    return pruned >= BATCH ? 0 : null;
  }
}

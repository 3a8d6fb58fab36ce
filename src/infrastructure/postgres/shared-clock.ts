import type { Logger } from '../../application/runtime.js';
import { MAX_LEAD_MS, type SteadyClock } from '../system-clock.js';
import type { Database } from './database.js';
import { epochMs, rows } from './sql.js';

const NOTABLE_LEAD_MS = 5000;

/** The mark moves no faster than the database's own clock, so one replica that is ahead cannot move the others. */
const EXCHANGE = `
  INSERT INTO clock_mark AS mark (at) VALUES (least($1, now()))
  ON CONFLICT (only_row) DO UPDATE SET written_at = now(), at = CASE WHEN mark.at > $2 THEN least($1, now())
    ELSE greatest(mark.at, least($1, greatest(now(), mark.at + (now() - mark.written_at)))) END
  RETURNING ${epochMs('at')}::float8 AS at`;

/**
 * Due times are stored by one process and read by another: a later one, or another replica. Each therefore keeps its
 * clock no earlier than the latest time that any of them has used.
 */
export class SharedClock {
  private isAhead = false;

  constructor(
    private readonly database: Database,
    private readonly clock: SteadyClock,
    private readonly log: Logger,
  ) {}

  async exchange(): Promise<void> {
    const now = this.clock.now();
    // The bound is set from the machine's time, so that the replicas' leads over it cannot add up.
    const bound = Date.now() + MAX_LEAD_MS;
    const [mark] = await rows<{ at: number }>(this.database.manager, EXCHANGE, [new Date(now), new Date(bound)]);
    if (mark) this.clock.advanceTo(mark.at);

    const leadMs = this.clock.now() - Date.now();
    if (leadMs > NOTABLE_LEAD_MS && !this.isAhead) {
      this.log.warn(
        { leadMs },
        `This machine's clock is ${Math.round(leadMs / 1000)} s behind a time already used: keeping the later time until it catches up`,
      );
    }
    this.isAhead = leadMs > (this.isAhead ? 0 : NOTABLE_LEAD_MS);
  }
}

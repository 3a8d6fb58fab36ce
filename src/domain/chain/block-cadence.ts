const KEPT_SIGHTINGS = 16;
/** A few sightings can look regular by chance, so they must agree closely. Many may vary by half of the period. */
const SIGHTINGS = { few: 4, many: 8 };
/** A prediction is not carried over more blocks than this without a new sighting. */
const MOST_BLOCKS_UNSEEN = 3;
/** The head is asked for at least this often, which bounds the cost of a wrong prediction. */
const LONGEST_QUIET_MS = 3000;

/**
 * Learns when a chain's blocks reach a node, so that its head is asked for only when the next one is due.
 *
 * A sighting is the time of the poll that first showed a block. The sightings give the chain's period, and the one that
 * came earliest for its number says how soon a block can be there. A chain whose blocks come irregularly gets no
 * prediction, and is polled at every interval.
 */
export class BlockCadence {
  private sightings: { number: number; at: number }[] = [];
  private last: { number: number; at: number } | null = null;
  private dueAt: number | null = null;

  constructor(private readonly pollMs: number) {}

  /** Notes the head that a poll showed. `at` is when that poll was sent. */
  note(number: number, at: number): void {
    const { last, dueAt } = this;
    this.last = { number, at };
    if (!last || number === last.number) return;
    // A poll that came long after the block could have says nothing of when it did.
    const wasPrompt = at - Math.max(last.at, dueAt ?? -Infinity) <= 3 * this.pollMs;
    if (number < last.number) this.sightings = [];
    else if (wasPrompt) this.sightings = [...this.sightings, { number, at }].slice(-KEPT_SIGHTINGS);
    this.dueAt = this.predict(number + 1);
  }

  get isRegular(): boolean {
    return this.dueAt !== null;
  }

  /** Says for how long no new block is expected. */
  quietMs(now: number): number {
    const until = Math.min(this.dueAt ?? now, (this.last?.at ?? now) + LONGEST_QUIET_MS);
    return Math.max(0, Math.ceil(until - now));
  }

  private predict(next: number): number | null {
    const { sightings, pollMs } = this;
    const [first, newest] = [sightings[0], sightings.at(-1)];
    if (!first || !newest || sightings.length < SIGHTINGS.few || next - newest.number > MOST_BLOCKS_UNSEEN) return null;
    const periodMs = (newest.at - first.at) / (newest.number - first.number);
    const guesses = sightings.map(({ number, at }) => at + (next - number) * periodMs);
    const soonest = Math.min(...guesses);
    const toleranceMs = sightings.length < SIGHTINGS.many ? Math.min(2 * pollMs, periodMs / 4) : periodMs / 2;
    if (periodMs < 3 * pollMs || Math.max(...guesses) - soonest > toleranceMs) return null;
    // A poll that finds its block cannot tell how long it was there, so every other block is asked for a little early.
    return next % 2 === 0 ? soonest - pollMs / 2 : soonest;
  }
}

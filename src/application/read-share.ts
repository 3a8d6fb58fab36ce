import { TryLater } from './errors.js';
import type { Clock } from './runtime.js';

interface TurnLimits {
  atOnce: number;
  waiting: number;
  /** With Infinity, a task waits for as long as it takes. */
  waitMs: number;
}

/** Runs a few tasks at once, in order of arrival, and refuses those that would wait too long. */
export class Turns {
  private running = 0;
  private readonly queue = new Set<() => void>();

  constructor(
    private readonly limits: TurnLimits,
    private readonly clock: Pick<Clock, 'sleep'>,
  ) {}

  async take<Result>(task: () => Promise<Result>): Promise<Result> {
    if (this.running < this.limits.atOnce) this.running++;
    else await this.wait();
    try {
      return await task();
    } finally {
      // The turn passes straight on, so that a newcomer cannot take it first.
      const [next] = this.queue;
      if (next) next();
      else this.running--;
    }
  }

  private wait(): Promise<void> {
    return new Promise((resolve, reject) => {
      const refuse = () => reject(new TryLater('Too many queries are waiting: try again', 1));
      if (this.queue.size >= this.limits.waiting) return refuse();
      const start = () => {
        this.queue.delete(start);
        resolve();
      };
      this.queue.add(start);
      if (this.limits.waitMs === Infinity) return;
      void this.clock.sleep(this.limits.waitMs).then(() => this.queue.delete(start) && refuse());
    });
  }
}

interface ShareLimits {
  /** All readers together may use this part of each second. */
  share: number;
  /** An address may owe this much rest before it has to take it. That lets a page's few queries run at once. */
  creditMs: number;
  /** A request waits at most this long to begin. */
  waitMs: number;
  /** At most this many requests of one address may wait. */
  waiting: number;
}

const READ_LIMITS: ShareLimits = { share: 1 / 5, creditMs: 2000, waitMs: 5000, waiting: 50 };
/** A query that was stuck behind a lock must not shut its address out for minutes. */
const MAX_REST_MS = 30_000;

/** Runs one step of a request, such as a root field, when the address may go on. */
type Pace = <Result>(step: () => Promise<Result>) => Promise<Result>;

interface Reader {
  turns: Turns;
  requests: number;
  restUntil: number;
}

/**
 * Keeps readers to a share of the time, because their queries use the event loop and the database that relays need.
 *
 * An address has one request served at a time, one step at a time, and each step earns it a rest in proportion to the
 * time that it took. The rest is longer the more addresses are reading, so that together they keep to the share. A
 * wide query thus delays its own address, and leaves gaps in which relays and other readers go at full speed.
 */
export class ReadShare {
  private readonly readers = new Map<string, Reader>();

  /**
   * `time` must never step back, and its `sleep` must always yield to the event loop.
   * Null limits let every request run at once, for a replica that relays nothing.
   */
  constructor(
    private readonly time: Clock,
    private readonly limits: ShareLimits | null = READ_LIMITS,
  ) {}

  /** Throws `TryLater` if the request would wait too long to begin. */
  async run<Result>(address: string, request: (pace: Pace) => Promise<Result>): Promise<Result> {
    const { limits } = this;
    if (!limits) return request((step) => step());
    const reader = this.readers.get(address) ?? {
      turns: new Turns({ ...limits, atOnce: 1 }, this.time),
      requests: 0,
      restUntil: -Infinity,
    };
    this.readers.set(address, reader);
    reader.requests++;
    try {
      return await reader.turns.take(() => this.serve(reader, limits, request));
    } finally {
      reader.requests--;
    }
  }

  private async serve<Result>(reader: Reader, limits: ShareLimits, request: (pace: Pace) => Promise<Result>) {
    const { time } = this;
    const restMs = () => Math.max(0, reader.restUntil - limits.creditMs - time.now());
    if (restMs() > limits.waitMs)
      throw new TryLater('This address has used its share of query time: try again', Math.ceil(restMs() / 1000));

    let startedAt = time.now();
    const charge = () => {
      const earnedMs = ((time.now() - startedAt) * this.countReaders()) / limits.share;
      reader.restUntil = Math.min(Math.max(reader.restUntil, startedAt) + earnedMs, time.now() + MAX_REST_MS);
    };
    const rest = async () => {
      // The caller is still shaping the last step's rows, and that time counts too.
      await time.sleep(0);
      charge();
      await time.sleep(restMs());
      startedAt = time.now();
    };

    await rest();
    // After a failed step the request is lost, so the later ones fail with it and cost nothing.
    let last: Promise<unknown> = Promise.resolve();
    return request((step) => {
      const result = last.then(rest).then(step);
      last = result;
      return result;
    }).finally(charge);
  }

  /** Forgets the addresses that are idle and rested, and counts the others. */
  private countReaders(): number {
    const now = this.time.now();
    for (const [address, { requests, restUntil }] of this.readers) {
      if (requests === 0 && restUntil <= now) this.readers.delete(address);
    }
    return this.readers.size;
  }
}

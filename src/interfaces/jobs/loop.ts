import { messageOf } from '../../application/errors.js';
import type { Leases, Logger, NextPass } from '../../application/runtime.js';
import { backoff } from '../../domain/waiting.js';

/** A loop's work is a use case that runs in passes. */
export interface LoopWork {
  run(): Promise<NextPass>;
  /** Asks a long pass to end early, because the service is stopping. */
  interrupt?(): void;
  /** Finishes whatever the passes have left running in the background. */
  drain?(): Promise<void>;
}

export interface LoopSpec {
  /** `Wakeups.wake` knows the loop by this name. */
  name: string;
  /** The metrics know the loop by its name, unless it shares this label with others of its kind. */
  label?: string;
  /** The loop's errors begin with these words in the log. */
  title: string;
  intervalMs: number;
  /** A loop that is scheduled elsewhere has no timer of its own, and runs only when it is woken. */
  isScheduledElsewhere?: boolean;
  /** Only the replica that holds the lease runs the loop. A loop with no lease runs on every replica. */
  lease?: {
    name: string;
    /** Nobody may take the lease for this long after its release. The default is no time at all. */
    handoverMs?: number;
    /** Other replicas can read this while the lease is held. */
    note?: object;
    /** The leases of a group are dealt out among the replicas, by position. */
    share?: { group: string; position: number };
  };
  work: LoopWork;
}

const MAX_FAILURE_BACKOFF_MS = 15_000;
const MAX_REST_MS = 50;

/** Runs passes one at a time: on each tick, on a wake-up, and when a pass asks for the next one sooner. */
export class Loop {
  /** The ticker restarts after each pass, so that what a pass puts off by one interval is due at the next tick. */
  private readonly ticker: NodeJS.Timeout | undefined;
  private early: NodeJS.Timeout | undefined;
  private running: Promise<void> | null = null;
  private woken = false;
  private stopped = false;
  private place: string | null = null;
  private notBefore = 0;
  private failure: { since: number; message: string } | null = null;

  constructor(
    private readonly spec: LoopSpec,
    private readonly leases: Leases,
    private readonly log: Logger,
    private readonly onPass: (seconds: number) => void,
  ) {
    if (!spec.isScheduledElsewhere) this.ticker = setInterval(() => this.wake(), spec.intervalMs);
  }

  wake(): void {
    if (this.stopped) return;
    if (this.running) this.woken = true;
    else if (performance.now() < this.notBefore) this.wakeIn(this.notBefore - performance.now());
    else this.running = this.pass();
  }

  /** Lets the current pass end, and hands the lease over. */
  async stop(): Promise<void> {
    this.stopped = true;
    clearInterval(this.ticker);
    clearTimeout(this.early);
    this.spec.work.interrupt?.();
    await this.running;
    await this.spec.work.drain?.().catch((error: unknown) => this.report(error));
    await this.release();
  }

  private async pass(): Promise<void> {
    const { work, intervalMs } = this.spec;
    const startedAt = performance.now();
    clearTimeout(this.early);
    this.woken = false;
    let next: NextPass = null;
    try {
      if (await this.mayRun()) {
        next = await work.run().finally(() => this.onPass((performance.now() - startedAt) / 1000));
        this.failure = null;
      }
      // A short rest lets wake-ups gather into one batch, and leaves the API its share of the process.
      this.notBefore = performance.now() + Math.min(performance.now() - startedAt, MAX_REST_MS);
    } catch (error) {
      const since = this.report(error);
      this.notBefore = performance.now() + backoff(performance.now() - since, intervalMs, MAX_FAILURE_BACKOFF_MS);
      // The lease is given up, because the fault may be this replica's alone and another may succeed.
      const { lease } = this.spec;
      await (lease?.share ? this.leases.abandon(lease.name).catch(() => undefined) : this.release());
    }
    this.running = null;
    this.schedule(next);
  }

  private async mayRun(): Promise<boolean> {
    const { lease } = this.spec;
    if (!lease) return true;
    if (!lease.share) return this.leases.hold(lease.name, lease.note);
    const { index, of } = await this.leases.rank(lease.share.group);
    const isOurs = lease.share.position % of === index;
    // When replicas have come or gone, a lease that now falls to another replica is released.
    if (!isOurs && this.place !== `${index}/${of}`) await this.release();
    this.place = `${index}/${of}`;
    return isOurs ? this.leases.hold(lease.name) : this.leases.standIn(lease.name);
  }

  private schedule(next: NextPass): void {
    if (this.stopped) return;
    this.ticker?.refresh();
    if (this.woken) this.wakeIn(0);
    else if (next !== null) this.wakeIn(next);
  }

  private wakeIn(ms: number): void {
    clearTimeout(this.early);
    this.early = setTimeout(() => this.wake(), ms);
  }

  /** Logs a failure once, however long it lasts, and returns the time at which it began. */
  private report(error: unknown): number {
    const message = messageOf(error);
    const { name, title } = this.spec;
    if (message !== this.failure?.message) this.log.error({ loop: name, err: error }, `${title} error: ${message}`);
    this.failure = { since: this.failure?.since ?? performance.now(), message };
    return this.failure.since;
  }

  /** A failure to release the lease is ignored, because the lease then runs out by itself. */
  private async release(): Promise<void> {
    const { lease } = this.spec;
    if (lease) await this.leases.release(lease.name, lease.handoverMs ?? 0).catch(() => undefined);
  }
}

import { messageOf } from '../../application/errors.js';
import type { Leases } from '../../application/leases.js';
import type { Logger, NextPass } from '../../application/runtime.js';
import { backoff } from '../../domain/waiting.js';

export interface LoopSpec {
  /** What `Wakeups.wake` calls it. */
  name: string;
  /** What its errors are logged under. */
  title: string;
  intervalMs: number;
  /** Without one, every replica runs it. */
  lease?: {
    name: string;
    handoverMs: number;
    /** The leases of a group are dealt out among the replicas, by position. */
    share?: { group: string; position: number };
  };
  /** `interrupt` asks a long pass to end early. */
  work: { run(): Promise<NextPass>; interrupt?(): void; drain?(): Promise<void> };
}

const MAX_FAILURE_BACKOFF_MS = 15_000;
const MAX_REST_MS = 50;

/** Runs passes one at a time: on each tick, on a wake-up, and when a pass asks for the next one sooner. */
export class Loop {
  /** Restarted after each pass, so that what a pass puts off by one interval is due at the next tick. */
  readonly ticker: NodeJS.Timeout;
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
    this.ticker = setInterval(() => this.wake(), spec.intervalMs);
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
      // The fault may be this replica's alone.
      const { lease } = this.spec;
      await (lease?.share ? this.leases.abandon(lease.name).catch(() => undefined) : this.release());
    }
    this.running = null;
    this.schedule(next);
  }

  private async mayRun(): Promise<boolean> {
    const { lease } = this.spec;
    if (!lease) return true;
    if (!lease.share) return this.leases.hold(lease.name);
    const { index, of } = await this.leases.rank(lease.share.group);
    const isOurs = lease.share.position % of === index;
    // Replicas have come or gone, so the leases are dealt anew.
    if (!isOurs && this.place !== `${index}/${of}`) await this.release();
    this.place = `${index}/${of}`;
    return isOurs ? this.leases.hold(lease.name) : this.leases.standIn(lease.name);
  }

  private schedule(next: NextPass): void {
    if (this.stopped) return;
    this.ticker.refresh();
    if (this.woken) this.wakeIn(0);
    else if (next !== null) this.wakeIn(next);
  }

  private wakeIn(ms: number): void {
    clearTimeout(this.early);
    this.early = setTimeout(() => this.wake(), ms);
  }

  /** Logs a failure once, however long it lasts. Returns when it began. */
  private report(error: unknown): number {
    const message = messageOf(error);
    if (message !== this.failure?.message) this.log.error(`${this.spec.title} error: ${message}`);
    this.failure = { since: this.failure?.since ?? performance.now(), message };
    return this.failure.since;
  }

  /** If this fails the lease runs out by itself. */
  private async release(): Promise<void> {
    const { lease } = this.spec;
    if (lease) await this.leases.release(lease.name, lease.handoverMs).catch(() => undefined);
  }
}

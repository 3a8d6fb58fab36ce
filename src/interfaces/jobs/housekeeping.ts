import { Interval } from '@nestjs/schedule';
import { type Prunable, Prune } from '../../application/prune.js';
import type { Runtime } from '../../application/runtime.js';
import type { LoopSpec, LoopWork } from './loop.js';
import { LoopSource } from './loops.js';

const EVERY_MS = 60_000;

/** Runs chores such as pruning, at the start and then every minute. Each has a lease, so one replica does it. */
export class Housekeeping extends LoopSource {
  private readonly chores = new Map<string, LoopWork>();

  constructor(
    private readonly ports: Pick<Runtime, 'clock' | 'log'> & { wakeups: { wakeHere(loop: string): void } },
    private readonly retentionDays: number | null,
  ) {
    super();
  }

  /** Prunes these rows when they are older than `days`, by default RETENTION_DAYS. With null they are kept. */
  retain(rows: Prunable, days = this.retentionDays): void {
    if (days !== null) this.prune(rows.what, new Prune(this.ports, days, rows));
  }

  /** Prunes rows by a rule of their own, whatever RETENTION_DAYS says. */
  prune(what: string, work: LoopWork): void {
    this.repeat(`prune:${what.replaceAll(' ', '-')}`, work);
  }

  /** Runs any other chore, as the loop of this name. */
  repeat(name: string, work: LoopWork): void {
    this.chores.set(name, work);
  }

  @Interval('housekeeping', EVERY_MS)
  sweep(): void {
    for (const name of this.chores.keys()) this.ports.wakeups.wakeHere(name);
  }

  loops(): LoopSpec[] {
    const shared = { title: 'Housekeeping', intervalMs: EVERY_MS, isScheduledElsewhere: true };
    return [...this.chores].map(([name, work]) => ({ ...shared, name, lease: { name }, work }));
  }
}

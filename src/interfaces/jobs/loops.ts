import { AsyncResource } from 'node:async_hooks';
import type { SchedulerRegistry } from '@nestjs/schedule';
import type { Leases } from '../../application/leases.js';
import type { Logger } from '../../application/runtime.js';
import type { Meter } from '../../application/telemetry.js';
import { Loop, type LoopSpec } from './loop.js';

export interface WakeupSource {
  onWake(loop: string, handler: () => void): void;
}

/** Every background loop of the service. Modules add theirs; none runs until the service has started. */
export class Loops {
  private readonly specs: LoopSpec[] = [];
  private running: Loop[] = [];

  constructor(
    private readonly scheduler: SchedulerRegistry,
    private readonly wakeups: WakeupSource,
    private readonly leases: Leases,
    private readonly log: Logger,
    private readonly meter: Meter,
  ) {}

  add(...specs: LoopSpec[]): void {
    this.specs.push(...specs);
  }

  start(): void {
    const observe = this.meter.histogram(
      'xrelay_loop_pass_seconds',
      'How long a pass of a background loop takes',
      { loop: this.specs.map(({ name }) => name) },
      [0.01, 0.1, 1, 10],
    );
    this.running = this.specs.map((spec) => {
      const loop = new Loop(spec, this.leases, this.log, (seconds) => observe({ loop: spec.name }, seconds));
      this.scheduler.addInterval(spec.name, loop.ticker);
      // Bound here, or a pass would run in the trace of whichever request woke it.
      this.wakeups.onWake(
        spec.name,
        AsyncResource.bind(() => loop.wake()),
      );
      loop.wake();
      return loop;
    });
  }

  async stop(): Promise<void> {
    await Promise.all(this.running.map((loop) => loop.stop()));
  }
}

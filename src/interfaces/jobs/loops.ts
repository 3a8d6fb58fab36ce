import { AsyncResource } from 'node:async_hooks';
import type { DiscoveryService } from '@nestjs/core';
import type { Leases, Logger } from '../../application/runtime.js';
import type { Meter } from '../../application/telemetry.js';
import { Loop, type LoopSpec } from './loop.js';

/** A Nest provider extends this class to have its loops run. `loops` is called once, after all modules are wired. */
export abstract class LoopSource {
  abstract loops(): LoopSpec[];
}

interface LoopPorts {
  wakeups: { onWake(loop: string, handler: () => void): void };
  leases: Leases;
  log: Logger;
  meter: Meter;
}

/** Finds every background loop among Nest's providers, and starts and stops them together. */
export class Loops {
  private running: Loop[] = [];

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly ports: LoopPorts,
  ) {}

  start(): void {
    const { wakeups, leases, log, meter } = this.ports;
    const providers = new Set(this.discovery.getProviders().map(({ instance }): unknown => instance));
    const specs = [...providers].flatMap((provider) => (provider instanceof LoopSource ? provider.loops() : []));
    const names = specs.map(({ name }) => name);
    const repeated = names.find((name, index) => names.indexOf(name) !== index);
    if (repeated) throw new Error(`Two loops are named ${repeated}`);
    const help = 'How long a pass of a background loop takes';
    const labelOf = ({ label, name }: LoopSpec) => label ?? name;
    const observe = meter.histogram('xrelay_loop_pass_seconds', help, { loop: specs.map(labelOf) }, [0.01, 0.1, 1, 10]);
    this.running = specs.map((spec) => {
      log.debug({ loop: spec.name, intervalMs: spec.intervalMs, lease: spec.lease?.name }, 'Starting a loop');
      const loop = new Loop(spec, leases, log, (seconds) => observe({ loop: labelOf(spec) }, seconds));
      // The handler is bound to this context, or a pass would run in the trace of whichever request woke it.
      const wake = AsyncResource.bind(() => loop.wake());
      wakeups.onWake(spec.name, wake);
      loop.wake();
      return loop;
    });
  }

  async stop(): Promise<void> {
    await Promise.all(this.running.map((loop) => loop.stop()));
  }
}

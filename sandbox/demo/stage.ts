import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Environment, type Service, spawnService } from '../service.js';
import { startWorld, type World, type WorldOptions } from '../world.js';
import { dim } from './terminal.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface Demo {
  subject: string;
  /** The last line, if all was right. */
  success: string;
  /** Resolves to whether the chains bear out what the service said. */
  play(stage: Stage): Promise<boolean>;
}

/** What a demo has started. It turns Ctrl-C into an abort, so that `close` can stop all of it in order. */
export class Stage {
  private readonly interruption = new AbortController();
  readonly signal = this.interruption.signal;
  readonly interrupted = new Promise<void>((resolve) => this.signal.addEventListener('abort', () => resolve()));
  private readonly interrupt = () => this.interruption.abort();
  private readonly stops: (() => Promise<unknown>)[] = [];
  private service: Service | undefined;

  constructor() {
    for (const name of SIGNALS) process.on(name, this.interrupt);
  }

  /** Has it stopped by `close`, before whatever was started earlier. */
  keep<T extends { stop(): Promise<unknown> }>(part: T): T {
    this.stops.unshift(() => part.stop());
    this.signal.throwIfAborted();
    return part;
  }

  async startWorld(options: WorldOptions): Promise<World> {
    return this.keep(await startWorld(options));
  }

  /** The real service, on a PostgreSQL that goes with it. `config` is its xrelay.yaml. */
  async startService(env: Environment, config?: object): Promise<Service> {
    const dataDir = await mkdtemp(join(tmpdir(), 'xrelay-demo-'));
    this.keep({ stop: () => rm(dataDir, { recursive: true, force: true, maxRetries: 5 }) });
    const file = config && { CONFIG_FILE: join(dataDir, 'xrelay.yaml') };
    if (file) await writeFile(file.CONFIG_FILE, JSON.stringify(config));
    const intervals = { POLL_CYCLE_INTERVAL_MS: '200', SUBMITTER_POLL_INTERVAL_MS: '200' };
    const service = this.keep(await spawnService({ ...intervals, ...env, ...file, DATA_DIR: dataDir }));
    this.service = service;
    await Promise.race([service.ready(), this.interrupted]);
    this.signal.throwIfAborted();
    return service;
  }

  /** The error's message, with the service's last lines unless it already has them. */
  explain(error: unknown): string {
    const message = error instanceof Error ? error.message : String(error);
    const output = this.service?.output() ?? '';
    if (message.includes(output)) return message;
    return `${message}\n\nThe service’s last lines:\n${dim(output.split('\n').slice(-20).join('\n'))}`;
  }

  async close(): Promise<void> {
    for (const stop of this.stops) await stop();
    for (const name of SIGNALS) process.off(name, this.interrupt);
  }
}

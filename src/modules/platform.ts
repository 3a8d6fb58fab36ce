import { randomUUID } from 'node:crypto';
import type { Runtime } from '../application/runtime.js';
import type { Config } from '../infrastructure/config/config.js';
import { type PrivateCluster, startPrivateCluster } from '../infrastructure/postgres/cluster/private-cluster.js';
import { Database } from '../infrastructure/postgres/database.js';
import { PgLeases } from '../infrastructure/postgres/pg-leases.js';
import { PgWakeups } from '../infrastructure/postgres/pg-wakeups.js';
import { SharedClock } from '../infrastructure/postgres/shared-clock.js';
import { systemClock } from '../infrastructure/system-clock.js';
import { redactor, type ServiceLogger } from '../infrastructure/telemetry/logger.js';
import { PrometheusMeter } from '../infrastructure/telemetry/prometheus-meter.js';
import { OtelTracer } from '../infrastructure/telemetry/tracing.js';
import type { Lane } from './lane.js';

const KEEP_TIME_EVERY_MS = 1000;

/** Holds what all modules share. It opens before Nest and closes after, so the database outlives each request. */
export class Platform {
  readonly meter = new PrometheusMeter();
  private readonly tracer: OtelTracer;
  readonly wakeups: PgWakeups;
  readonly leases: PgLeases;
  private readonly sharedClock: SharedClock;
  private timekeeper: NodeJS.Timeout | undefined;
  private closed = false;

  private constructor(
    readonly config: Config,
    /** These are the lanes that the configuration switches on. */
    readonly lanes: Lane[],
    readonly log: ServiceLogger,
    readonly database: Database,
    url: string,
    private readonly cluster: PrivateCluster | null,
  ) {
    this.tracer = new OtelTracer(redactor(config.secrets));
    this.sharedClock = new SharedClock(database, systemClock, log);
    this.wakeups = new PgWakeups(database, url);
    // A private PostgreSQL has one user, so a fixed holder name lets a restart take its old leases back at once.
    this.leases = new PgLeases(database, cluster ? 'private' : randomUUID(), config.database.leaseTtlMs);
  }

  static async open(config: Config, log: ServiceLogger, allLanes: Lane[]): Promise<Platform> {
    const { dataDir, leaseTtlMs } = config.database;
    const cluster = config.database.url === undefined ? await startPrivateCluster(dataDir) : null;
    if (cluster) log.info({ dataDir }, `No DATABASE_URL: running a private PostgreSQL under ${dataDir}`);
    const url = config.database.url ?? cluster?.url ?? '';
    try {
      const entities = allLanes.flatMap((lane) => lane.entities ?? []);
      const database = await Database.connect({ url, entities, lockTimeoutMs: leaseTtlMs, log });
      const applied = await database.migrate();
      if (applied.length > 0) log.info({ migrations: applied }, `Applied ${applied.length} database migrations`);
      const lanes = allLanes.filter((lane) => lane.isOn(config));
      const platform = new Platform(config, lanes, log, database, url, cluster);
      const warning = await database.encodingWarning();
      if (warning) log.warn(warning);
      await platform.keepTime();
      await platform.wakeups.listen();
      return platform;
    } catch (error) {
      await cluster?.stop();
      throw error;
    }
  }

  get runtime(): Runtime {
    return { clock: systemClock, log: this.log, wakeups: this.wakeups, tracer: this.tracer };
  }

  /** This promise resolves only if the private PostgreSQL that xrelay started dies. */
  get lost(): Promise<void> {
    return this.cluster?.exited ?? new Promise(() => undefined);
  }

  /** Syncs the replicas' clock. It is not a loop, as the time must be right before the import or any loop reads it. */
  private async keepTime(): Promise<void> {
    // A failure is ignored here, because the loops and the readiness probe report an outage of the database.
    await this.sharedClock
      .exchange()
      .then(() => this.leases.followClockBack())
      .catch(() => undefined);
    if (!this.closed) this.timekeeper = setTimeout(() => void this.keepTime(), KEEP_TIME_EVERY_MS).unref();
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timekeeper);
    await this.leases.leave().catch(() => undefined);
    await this.wakeups.close();
    await this.database.close();
    await this.cluster?.stop();
  }
}

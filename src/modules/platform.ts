import { randomUUID } from 'node:crypto';
import type { Runtime } from '../application/runtime.js';
import type { Config } from '../infrastructure/config/config.js';
import { startPrivateCluster, type PrivateCluster } from '../infrastructure/postgres/cluster/private-cluster.js';
import { Database } from '../infrastructure/postgres/database.js';
import { ENTITIES } from '../infrastructure/postgres/entities.js';
import { PgLeases } from '../infrastructure/postgres/pg-leases.js';
import { PgWakeups } from '../infrastructure/postgres/pg-wakeups.js';
import { systemClock } from '../infrastructure/system-clock.js';
import type { ServiceLogger } from '../infrastructure/telemetry/logger.js';
import { OtelTracer } from '../infrastructure/telemetry/otel-tracer.js';
import { PrometheusMeter } from '../infrastructure/telemetry/prometheus-meter.js';
import { redactor } from '../infrastructure/telemetry/redact.js';

/** What every module stands on. It is opened before Nest and closed after it, so the database outlives each request. */
export class Platform {
  readonly meter = new PrometheusMeter();
  private readonly tracer: OtelTracer;
  readonly wakeups: PgWakeups;
  readonly leases: PgLeases;

  private constructor(
    readonly config: Config,
    readonly log: ServiceLogger,
    readonly database: Database,
    url: string,
    private readonly cluster: PrivateCluster | null,
  ) {
    this.tracer = new OtelTracer(redactor(config.secrets));
    this.wakeups = new PgWakeups(database, url);
    // A private cluster has one user at a time, who need not wait out the leases of its own last life.
    this.leases = new PgLeases(database, cluster ? 'private' : randomUUID(), config.database.leaseTtlMs);
  }

  static async open(config: Config, log: ServiceLogger): Promise<Platform> {
    const { dataDir, leaseTtlMs } = config.database;
    const cluster = config.database.url === undefined ? await startPrivateCluster(dataDir) : null;
    if (cluster) log.info(`No DATABASE_URL: running a private PostgreSQL under ${dataDir}`);
    const url = config.database.url ?? cluster?.url ?? '';
    try {
      const database = await Database.connect({ url, entities: ENTITIES, lockTimeoutMs: leaseTtlMs, log });
      const applied = await database.migrate();
      if (applied.length > 0) log.info(`Applied ${applied.length} database migrations`);
      const platform = new Platform(config, log, database, url, cluster);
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

  /** Resolves only if the private cluster dies. */
  get lost(): Promise<void> {
    return this.cluster?.exited ?? new Promise(() => undefined);
  }

  async close(): Promise<void> {
    await this.leases.leave().catch(() => undefined);
    await this.wakeups.close();
    await this.database.close();
    await this.cluster?.stop();
  }
}

import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { DataSource, MigrationExecutor, type EntityManager, type EntitySchema } from 'typeorm';
import { codeOf, messageOf, Misconfigured } from '../../application/errors.js';
import type { Logger, Wakeups } from '../../application/runtime.js';
import type { UnitOfWork } from '../../application/unit-of-work.js';
import { MIGRATIONS } from './migrations/index.js';
import { DEADLOCK, rows } from './sql.js';

export interface DatabaseOptions {
  url: string;
  entities: EntitySchema[];
  /** The longest that a frozen replica can hold a lock, and that anyone waits for one. */
  lockTimeoutMs: number;
  log: Logger;
  /** Whether to wait for a server that is still starting. Default: true. */
  patient?: boolean;
}

export class SchemaBehind extends Error {
  override readonly name = 'SchemaBehind';
}

const CONNECT_TIMEOUT_MS = 5000;
const START_PATIENCE_MS = 10_000;
/** The server is not up yet. */
const STARTING = ['ECONNREFUSED', 'ECONNRESET', '57P03'];

const NO_SUCH_TABLE = '42P01';
const NAME_TAKEN = ['42P06', '42P07'];
/** Longer than the pool keeps an idle connection, so only one that waits for an answer is ever this quiet. */
const SILENCE_MS = 15_000;

const ignore = () => undefined;
/** TypeORM's own prints a failed migration whatever the settings, and not as JSON. */
const SILENT = {
  log: ignore,
  logMigration: ignore,
  logQuery: ignore,
  logQueryError: ignore,
  logQuerySlow: ignore,
  logSchemaBuild: ignore,
};

interface Phase {
  /** `starting` has no deadline, as a migration or an import can take long. */
  now: 'starting' | 'serving' | 'closed';
}

/** PostgreSQL through TypeORM. It sets nothing per session, so a transaction pooler can stand between. */
export class Database {
  private constructor(
    private readonly source: DataSource,
    private readonly lockTimeoutMs: number,
    private readonly phase: Phase,
  ) {}

  static async connect({ url, entities, lockTimeoutMs, log, patient = true }: DatabaseOptions): Promise<Database> {
    const phase: Phase = { now: 'starting' };
    // After a failover a connection can go silent and stay open, and would hold its loop for good.
    const stream = () => {
      const socket = new Socket().setTimeout(Math.max(SILENCE_MS, lockTimeoutMs + 5000));
      return socket.on(
        'timeout',
        () => phase.now === 'serving' && socket.destroy(new Error('the database went silent')),
      );
    };
    for (const startedAt = Date.now(); ; await sleep(250)) {
      try {
        const source = new DataSource({
          type: 'postgres',
          entities,
          migrations: MIGRATIONS,
          migrationsTableName: 'xrelay_migration',
          installExtensions: false,
          logger: SILENT,
          applicationName: 'xrelay',
          connectTimeoutMS: CONNECT_TIMEOUT_MS,
          poolSize: 16,
          // Given to pg itself, because TypeORM's own parser trips on passwords that pg accepts.
          extra: { connectionString: url, keepAlive: true, stream },
          poolErrorHandler: (error) => {
            // Sockets close a moment after the pool says so, and may still hear the server stop.
            if (phase.now !== 'closed') log.warn(`Lost a database connection: ${messageOf(error)}`);
          },
        });
        return new Database(await source.initialize(), lockTimeoutMs, phase);
      } catch (error) {
        if (patient && STARTING.includes(codeOf(error)) && Date.now() - startedAt < START_PATIENCE_MS) continue;
        throw new Misconfigured(`Cannot connect to the database at DATABASE_URL: ${messageOf(error)}`);
      }
    }
  }

  /** From now on, a query that gets no answer fails. */
  startServing(): void {
    this.phase.now = 'serving';
  }

  /** For single statements, outside any transaction. */
  get manager(): EntityManager {
    return this.source.manager;
  }

  transaction<Result>(work: (db: EntityManager) => Promise<Result>): Promise<Result> {
    return this.source.transaction(async (db) => {
      // Stale statistics make a bulk write look dear enough for JIT, which takes longer than the write.
      await db.query(
        `SELECT set_config('lock_timeout', $1, true), set_config('idle_in_transaction_session_timeout', $1, true),
           set_config('jit', 'off', true)`,
        [String(this.lockTimeoutMs)],
      );
      return work(db);
    });
  }

  unitOfWork<Ports>(wakeups: Wakeups, portsOn: (db: EntityManager) => Ports): UnitOfWork<Ports> {
    return {
      run: async (work) => {
        const woken = new Set<string>();
        let reports: (() => void)[] = [];
        const attempt = () => {
          reports = [];
          const hooks = {
            wakeups: { wake: (loop: string) => woken.add(loop) },
            afterCommit: (report: () => void) => reports.push(report),
          };
          return this.transaction((db) => work({ ...portsOn(db), ...hooks }));
        };
        // Reading reports locks intents before transfers, and withdrawing locks them after. The loser goes again.
        const result = await attempt().catch((error: unknown) => {
          if (codeOf(error) !== DEADLOCK) throw error;
          return attempt();
        });
        for (const loop of woken) wakeups.wake(loop);
        for (const report of reports) report();
        return result;
      },
    };
  }

  /** Returns the names of those it ran. Replicas that start together take turns. */
  migrate(): Promise<string[]> {
    return this.source.transaction(async (db) => {
      await db.query(`SET LOCAL idle_in_transaction_session_timeout = '60s'`);
      await db.query(`SELECT pg_advisory_xact_lock(hashtext('xrelay migrations'))`);
      const executor = new MigrationExecutor(this.source, db.queryRunner);
      const applied = await executor.executePendingMigrations().catch((error: unknown) => {
        if (!NAME_TAKEN.includes(codeOf(error))) throw error;
        throw new Misconfigured(`DATABASE_URL must name a database of xrelay's own: ${messageOf(error)}`);
      });
      return applied.map(({ name }) => name);
    });
  }

  /** Throws unless the database answers and has every migration of this release. */
  async assertCurrent(): Promise<void> {
    const applied = await rows<{ name: string }>(this.manager, 'SELECT name FROM xrelay_migration').catch(
      (error: unknown) => {
        if (codeOf(error) !== NO_SUCH_TABLE) throw error;
        return [];
      },
    );
    const missing = this.source.migrations.find(({ name }) => !applied.some((row) => row.name === name));
    if (missing) throw new SchemaBehind(`the schema lacks migration ${missing.name ?? ''}: run \`xrelay migrate\``);
  }

  async sizeInBytes(): Promise<number> {
    const [row] = await rows<{ size: string }>(this.manager, 'SELECT pg_database_size(current_database()) AS size');
    return Number(row?.size);
  }

  close(): Promise<void> {
    this.phase.now = 'closed';
    return this.source.destroy();
  }
}

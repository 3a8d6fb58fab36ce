import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { DataSource, type EntityManager, type EntitySchema, MigrationExecutor } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import { codeOf, messageOf, Misconfigured } from '../../application/errors.js';
import { ignore, type Logger, type UnitOfWork, type Wakeups } from '../../application/runtime.js';
import { Connection, FailoverWatch } from './connection.js';
import { MIGRATIONS } from './migrations/index.js';
import { DEADLOCK, READ_ONLY, rows } from './sql.js';

export interface DatabaseOptions {
  url: string;
  entities: EntitySchema[];
  /** A frozen replica can hold a lock for at most this long, and nobody waits longer for one. */
  lockTimeoutMs: number;
  log: Logger;
  /** Unless this is false, `connect` waits for a server that is still starting. */
  patient?: boolean;
}

export class SchemaBehind extends Error {
  override readonly name = 'SchemaBehind';
}

const CONNECT_TIMEOUT_MS = 5000;
const START_PATIENCE_MS = 10_000;
/** These error codes mean that the database server is not up yet. */
const STARTING = ['ECONNREFUSED', 'ECONNRESET', '57P03'];

const NO_SUCH_TABLE = '42P01';
/** Behind a pooler the server's defaults can change under an open connection, and only a new one reads them. */
const CONNECTION_LIFE_SECONDS = 300;
const POOL_OPTIONS = { Client: Connection, maxLifetimeSeconds: CONNECTION_LIFE_SECONDS };
/** The pool drops an idle connection sooner than this, so one that is this quiet is waiting for an answer. */
const SILENCE_MS = 15_000;

/** TypeORM's own logger prints a failed migration whatever the settings, and not as JSON. */
const SILENT = {
  log: ignore,
  logMigration: ignore,
  logQuery: ignore,
  logQueryError: ignore,
  logQuerySlow: ignore,
  logSchemaBuild: ignore,
};

interface Phase {
  /** While the service is `starting`, queries have no deadline, because a migration or an import can take long. */
  now: 'starting' | 'serving' | 'closed';
}

/** Reaches PostgreSQL through TypeORM. Nothing rests on session state, so a transaction pooler can stand between. */
export class Database {
  private constructor(
    private readonly source: DataSource,
    private readonly lockTimeoutMs: number,
    private readonly phase: Phase,
    private readonly failover: FailoverWatch,
  ) {}

  static async connect({ url, entities, lockTimeoutMs, log, patient = true }: DatabaseOptions): Promise<Database> {
    const phase: Phase = { now: 'starting' };
    // After a failover a connection can go silent and stay open, and would hold its loop for good.
    const stream = () => {
      const socket = new Socket().setTimeout(Math.max(SILENCE_MS, lockTimeoutMs + 5000));
      const giveUp = () => phase.now === 'serving' && socket.destroy(new Error('the database went silent'));
      return socket.on('timeout', giveUp);
    };
    const failover = new FailoverWatch(log);
    const onConnect = (connection: Connection) => {
      failover.watch(connection);
      return connection.prepare();
    };
    for (const startedAt = performance.now(); ; await sleep(250)) {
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
          // The URL goes to pg itself, because TypeORM's own parser trips on passwords that pg accepts.
          extra: { connectionString: url, ...POOL_OPTIONS, onConnect, stream },
          poolErrorHandler: (error) => {
            // Sockets close a moment after the pool says so, and may still hear the server stop.
            if (phase.now !== 'closed' && codeOf(error) !== READ_ONLY)
              log.warn({ err: error }, `Lost a database connection: ${messageOf(error)}`);
          },
        });
        await source.initialize();
        failover.watchPool((source.driver as PostgresDriver).master as pg.Pool);
        return new Database(source, lockTimeoutMs, phase, failover);
      } catch (error) {
        if (patient && STARTING.includes(codeOf(error)) && performance.now() - startedAt < START_PATIENCE_MS) continue;
        throw connectionFailure(error);
      }
    }
  }

  /** Ends the start-up phase. After it, a query that gets no answer fails. */
  startServing(): void {
    this.phase.now = 'serving';
  }

  /** This manager runs single statements, outside any transaction. */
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

  /** Runs reads that all see the database as it was at the first of them. */
  snapshot<Result>(work: (db: EntityManager) => Promise<Result>): Promise<Result> {
    return this.source.transaction('REPEATABLE READ', work);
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
        // Two use cases may lock the same tables in opposite orders, so the loser of a deadlock runs once more.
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

  /** Runs the pending migrations and returns their names. Replicas that start together take turns. */
  async migrate(triesLeft = 5): Promise<string[]> {
    try {
      return await this.source.transaction(async (db) => {
        await db.query(
          `SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0;
           SET LOCAL idle_in_transaction_session_timeout = '60s'`,
        );
        await db.query(`SELECT pg_advisory_xact_lock(hashtext('xrelay migrations'))`);
        const applied = await new MigrationExecutor(this.source, db.queryRunner).executePendingMigrations();
        return applied.map(({ name }) => name);
      });
    } catch (error) {
      // A replica of the previous release may take the same tables in another order.
      if (codeOf(error) === DEADLOCK && triesLeft > 1) return this.migrate(triesLeft - 1);
      throw await migrationFailure(error, this.manager);
    }
  }

  /** Throws unless the database answers and has every migration of this release. */
  async assertCurrent(): Promise<void> {
    const sql = 'SELECT name FROM xrelay_migration';
    const applied = await rows<{ name: string }>(this.manager, sql).catch((error: unknown) => {
      if (codeOf(error) !== NO_SUCH_TABLE) throw error;
      return [];
    });
    const missing = this.source.migrations.find(({ name }) => !applied.some((row) => row.name === name));
    if (missing) throw new SchemaBehind(`the schema lacks migration ${missing.name ?? ''}: run \`xrelay migrate\``);
  }

  /** Throws unless the database is current and takes writes. */
  async assertWritable(): Promise<void> {
    await this.assertCurrent();
    // A read-only server refuses this, although it changes no row and writes no WAL.
    await this.manager.query('DELETE FROM lease WHERE false');
    if (this.failover.refusedLately) throw new Error('the database has just refused a write');
  }

  /** Returns a warning if the database cannot hold every character. A revert's reason can have any. */
  async encodingWarning(): Promise<string | null> {
    const [row] = await rows<{ server_encoding: string }>(this.manager, 'SHOW server_encoding');
    if (!row || ['UTF8', 'SQL_ASCII'].includes(row.server_encoding)) return null;
    return `The database's encoding is ${row.server_encoding}, so text outside it cannot be stored: use a UTF8 database`;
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

const NO_PRIVILEGE = '42501';
const NO_SCHEMA = '3F000';
const NAME_TAKEN = ['42P06', '42P07'];
const UNKNOWN_CA = /SELF_SIGNED_CERT|^UNABLE_TO_(VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT)/;

/** Says why a connection failed, and what to do where the cause is a known one. */
export function connectionFailure(error: unknown): Misconfigured {
  const remedy = connectionRemedy(codeOf(error), messageOf(error));
  const cause = `Cannot connect to the database at DATABASE_URL: ${messageOf(error)}`;
  return new Misconfigured(remedy ? `${cause}. ${remedy}` : cause);
}

function connectionRemedy(code: string, message: string): string | null {
  if (UNKNOWN_CA.test(code)) {
    return (
      "Name your provider's CA certificate with sslrootcert=<file> in the URL, or with NODE_EXTRA_CA_CERTS. " +
      'To encrypt without verifying the server, use uselibpqcompat=true&sslmode=require'
    );
  }
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return 'Use a host name that the certificate holds, or check only its CA with uselibpqcompat=true&sslmode=verify-ca&sslrootcert=<file>';
  }
  if (/no encryption|SSL (connection is )?required|connection is insecure/i.test(message)) {
    return 'If the server requires TLS, add sslmode=verify-full to the URL';
  }
  if (message.includes('does not support SSL')) return 'Turn TLS on at the server, or use sslmode=disable';
  if (message.includes('client password must be')) {
    return 'The server wants a password, and the URL has none. Write it as postgres://<user>:<password>@<host>/<database>';
  }
  if (code === 'ENOENT' && message.includes('open')) return 'sslrootcert, sslcert and sslkey must each name a file';
  return code === NO_PRIVILEGE ? 'Run GRANT CONNECT ON DATABASE <database> TO <role>' : null;
}

/** Says why the migrations failed, where the operator can mend it. Any other error comes back as it is. */
async function migrationFailure(error: unknown, db: EntityManager): Promise<unknown> {
  const [code, cause] = [codeOf(error), messageOf(error)];
  if (code === READ_ONLY) return new Misconfigured(`DATABASE_URL must name a server that can be written: ${cause}`);
  if (![NO_PRIVILEGE, NO_SCHEMA, ...NAME_TAKEN].includes(code)) return error;
  // Behind a pooler, only a transaction is sure to have our `search_path`.
  const missing = await db.transaction((tx) => rows<{ statement: string }>(tx, MISSING_GRANTS)).catch(() => []);
  const grants = missing.map(({ statement }) => statement);
  if (NAME_TAKEN.includes(code) && grants.length === 0) {
    return new Misconfigured(`DATABASE_URL must name a database of xrelay's own: ${cause}`);
  }
  if (grants.length === 0) return error;
  return new Misconfigured(`Cannot migrate the database: ${cause}. As its administrator, run: ${grants.join('; ')}`);
}

/** Only their owner may alter tables, so where another role made ours, the remedy is membership of that role. */
const MISSING_GRANTS = `
  WITH home AS (SELECT current_setting('search_path') AS name, to_regnamespace(current_setting('search_path')) AS oid)
  SELECT format('GRANT CREATE ON DATABASE %I TO %I', current_database(), current_user) AS statement
  WHERE NOT has_database_privilege(current_database(), 'CREATE') AND to_regnamespace('hyperlane') IS NULL
  UNION ALL SELECT format('CREATE SCHEMA %s AUTHORIZATION %I', name, current_user) FROM home WHERE oid IS NULL
  UNION ALL SELECT format('GRANT USAGE, CREATE ON SCHEMA %s TO %I', name, current_user) FROM home
  WHERE NOT (has_schema_privilege(oid, 'USAGE') AND has_schema_privilege(oid, 'CREATE'))
  UNION ALL SELECT format('GRANT %s TO %I', relowner::regrole, current_user) FROM pg_class, home
  WHERE relname = 'xrelay_migration' AND relnamespace = home.oid AND NOT pg_has_role(relowner, 'USAGE')`;

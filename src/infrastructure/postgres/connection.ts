import { pipeline } from 'node:stream/promises';
import pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import { codeOf } from '../../application/errors.js';
import { ignore, type Logger } from '../../application/runtime.js';
import { querySpan } from '../telemetry/call-spans.js';
import { verifyingUrl } from './database-url.js';
import { READ_ONLY } from './sql.js';

interface Setting {
  wanted: string;
  /** A default that matches this pattern, as `pg_settings` writes it, serves as well as the wanted value. */
  harmless?: RegExp;
  /** If this is true, a value that the operator gives in the URL is left as it is. */
  yieldsToUrl?: boolean;
}

/**
 * Our SQL and the driver's parsers assume these values, which a server, database or role may have changed. The driver
 * itself sets `client_encoding`. `default_transaction_read_only` is left alone, because a host fences a server with it.
 */
const SETTINGS: Record<string, Setting | undefined> = {
  DateStyle: { wanted: 'ISO, MDY', harmless: /^ISO/ },
  IntervalStyle: { wanted: 'postgres' },
  TimeZone: { wanted: 'UTC', harmless: /^(Etc\/)?(UTC|GMT)$/ },
  array_nulls: { wanted: 'on' },
  bytea_output: { wanted: 'hex' },
  extra_float_digits: { wanted: '1', harmless: /^[1-3]$/ },
  standard_conforming_strings: { wanted: 'on' },
  transform_null_equals: { wanted: 'off' },
  default_transaction_isolation: { wanted: 'read committed' },
  // Signed bytes are broadcast once their commit returns, so a crash must not undo that commit.
  synchronous_commit: { wanted: 'on' },
  statement_timeout: { wanted: '0', yieldsToUrl: true },
  lock_timeout: { wanted: '0', yieldsToUrl: true },
  transaction_timeout: { wanted: '0', yieldsToUrl: true },
  idle_session_timeout: { wanted: '0', yieldsToUrl: true },
  idle_in_transaction_session_timeout: { wanted: '10000', harmless: /^0$/, yieldsToUrl: true },
};

/** Our tables stay in the schema where the first start made them, whatever becomes of `search_path`. */
const HOME_SCHEMA = `coalesce(
  (SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
   WHERE relname = 'xrelay_migration' AND relkind = 'r' ORDER BY pg_table_is_visible(c.oid) DESC LIMIT 1),
  current_schema(), 'public')`;

/** `reset_val` is the session's default, which the `SET LOCAL` before it does not change. */
const READ_DEFAULTS = `
  BEGIN; SET LOCAL statement_timeout = 0;
  SELECT pg_backend_pid() AS pid, current_schema() AS "firstSchema", ${HOME_SCHEMA} AS "homeSchema",
    (SELECT json_object_agg(name, reset_val) FROM pg_settings
     WHERE name IN (${Object.keys(SETTINGS).map(pg.escapeLiteral).join(', ')})) AS settings;
  COMMIT`;

interface SessionDefaults {
  pid: number;
  firstSchema: string | null;
  homeSchema: string;
  /** The server reports only the settings that its version of PostgreSQL has. */
  settings: Record<string, string>;
}

/** Returns the assignments that make a session ours, and whether it would behave otherwise without them. */
function planSession({ firstSchema, homeSchema, settings }: SessionDefaults, url: string) {
  const assignments = [`search_path = ${pg.escapeIdentifier(homeSchema)}`];
  let differs = firstSchema !== homeSchema;
  for (const [name, value] of Object.entries(settings)) {
    const setting = SETTINGS[name];
    if (!setting || (setting.yieldsToUrl && url.includes(name))) continue;
    // Every other value flushes the commit, and says how long the operator wants it to wait for standbys.
    const wanted = name === 'synchronous_commit' && value !== 'off' ? value : setting.wanted;
    assignments.push(`${name} = ${pg.escapeLiteral(wanted)}`);
    differs ||= value !== wanted && !setting.harmless?.test(value);
  }
  return { assignments, differs };
}

/**
 * This connection depends on no default of the server. There are three cases:
 *
 * - It reaches PostgreSQL itself. The settings are made once, for the session.
 * - It reaches a pooler, which may give each transaction another session and share that with strangers. The settings
 *   are made for each transaction, in the round trip that begins it.
 * - It reaches a pooler, and a default differs from ours. A single statement then gets a transaction too.
 */
export class Connection extends pg.Client {
  /** This hook is called when the server refuses a write as read-only, and must discard the connection. */
  onReadOnly: (error: unknown) => void = ignore;
  /** The driver keeps here the process id that it was told at login. */
  declare private readonly processID: number;
  private readonly url: string;
  private pooler: { begin: string; wrapsStatements: boolean } | null = null;
  private inTransaction = false;

  constructor(config: pg.ClientConfig = {}) {
    const url = verifyingUrl(config.connectionString ?? '');
    super({ ...config, connectionString: url, keepAlive: true });
    this.url = url;
  }

  /** Reads the server's defaults and arranges to override them. It must be called once, after `connect`. */
  async prepare(): Promise<void> {
    const results = (await super.query(READ_DEFAULTS)) as unknown as pg.QueryResult<SessionDefaults>[];
    const [defaults] = results.flatMap(({ rows }) => rows);
    if (!defaults) throw new Error('the server did not report its settings');
    const { assignments, differs } = planSession(defaults, this.url);
    // A pooler makes up the process id, because no one process serves the connection.
    if (defaults.pid === this.processID) {
      await super.query(assignments.map((assignment) => `SET ${assignment}`).join('; '));
    } else {
      const begin = ['BEGIN ISOLATION LEVEL READ COMMITTED', ...assignments].join('; SET LOCAL ');
      this.pooler = { begin, wrapsStatements: differs };
    }
  }

  /** Takes only the form of pg's `query` that TypeORM uses: text and values in, and a promise out. */
  override query(text: unknown, values?: unknown): never {
    return querySpan(text as string, () => this.run(text as string, values as unknown[] | undefined)) as never;
  }

  /** Runs a COPY FROM STDIN with these bytes, inside a transaction that is already open. */
  copyIn(text: string, bytes: Buffer): Promise<void> {
    return querySpan(text, () => pipeline([bytes], super.query(copyFrom(text))));
  }

  private async run(text: string, values?: unknown[]): Promise<pg.QueryResult> {
    try {
      return await this.send(text, values);
    } catch (error) {
      if (codeOf(error) === READ_ONLY) {
        // A pooler closes its own connection to the demoted server only if we leave in the middle of a transaction.
        if (this.pooler) await super.query('BEGIN').catch(ignore);
        this.onReadOnly(error);
      }
      throw error;
    }
  }

  private async send(text: string, values?: unknown[]): Promise<pg.QueryResult> {
    if (!this.pooler) return super.query(text, values);
    if (text === 'START TRANSACTION') {
      this.inTransaction = true;
      return super.query(this.pooler.begin);
    }
    if (text === 'COMMIT' || text === 'ROLLBACK') {
      this.inTransaction = false;
      return super.query(text);
    }
    if (this.inTransaction || !this.pooler.wrapsStatements) return super.query(text, values);
    try {
      await super.query(this.pooler.begin);
      const result = await super.query(text, values);
      await super.query('COMMIT');
      return result;
    } catch (error) {
      if (codeOf(error) !== READ_ONLY) await super.query('ROLLBACK').catch(ignore);
      throw error;
    }
  }
}

/** The database counts as read-only for this long after a refusal: behind a pooler, one success proves nothing. */
const DOUBT_MS = 1000;
const WARN_EVERY_MS = 60_000;

/**
 * A failover can leave connections open to a server that is now a standby, and traffic would keep them in the pool for
 * good. When one is refused a write, all that are open are dropped, and their successors find the new primary.
 */
export class FailoverWatch {
  private readonly current = new Set<pg.ClientBase>();
  private readonly idle = new WeakSet<pg.ClientBase>();
  private refusedAt = -Infinity;
  private warnedAt = -Infinity;

  constructor(private readonly log: Logger) {}

  get refusedLately(): boolean {
    return performance.now() - this.refusedAt < DOUBT_MS;
  }

  watchPool(pool: pg.Pool): void {
    pool.on('acquire', (connection) => this.idle.delete(connection));
    pool.on('release', (_error, connection) => {
      // The pool does not take back a connection that is ending.
      if (this.current.has(connection)) this.idle.add(connection);
      else void (connection as unknown as Connection).end();
    });
  }

  watch(connection: Connection): void {
    this.current.add(connection);
    connection.on('end', () => this.current.delete(connection));
    connection.onReadOnly = (error) => this.dropAll(connection, error);
  }

  private dropAll(refused: Connection, error: unknown): void {
    this.refusedAt = performance.now();
    if (this.refusedAt - this.warnedAt > WARN_EVERY_MS) {
      this.warnedAt = this.refusedAt;
      this.log.warn({ err: error }, 'The database is read-only, as after a failover: connecting anew');
    }
    // An error is how the pool is told to discard a connection.
    if (this.current.has(refused)) {
      const unused = [...this.current].filter((other) => this.idle.has(other));
      // A busy connection may be serving a read, so it goes only when it is released.
      this.current.clear();
      for (const connection of unused) connection.emit('error', error);
    }
    refused.emit('error', error);
  }
}

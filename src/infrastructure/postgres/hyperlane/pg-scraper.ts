import pg from 'pg';
import { TryLater } from '../../../application/errors.js';
import type { MessageSource } from '../../../application/hyperlane/cutover-reader.js';
import {
  columnsOf,
  InvalidQuery,
  READ_TIMEOUT_MS,
  type Relation,
  type Row,
  type Select,
} from '../../../application/hyperlane/index-reader.js';
import { ignore, type Logger } from '../../../application/runtime.js';
import { verifyingUrl } from '../database-url.js';
import { callersFault, READER_SETTINGS } from './pg-index-reader.js';
import { scraperSelect } from './scraper-sql.js';

/** Our index serves four readers at once, so this leaves one for queries that do not need the scraper. */
const CONNECTIONS = 3;
const MAX_DOMAINS = 10_000;
const WARN_EVERY_MS = 60_000;

/** The message is shown to callers of GraphQL, so only the cause says what the database answered. */
class ScraperDown extends TryLater {
  constructor(cause: unknown) {
    super("The scraper's database cannot be read", 1);
    this.cause = cause;
  }
}

/** Reads the database of Hyperlane's scraper, always in a read-only transaction. */
export class PgScraper implements MessageSource {
  private readonly pool: pg.Pool;
  private warnedAt = -Infinity;

  constructor(
    url: string,
    private readonly log: Logger,
    private readonly onOutage: () => void = ignore,
  ) {
    this.pool = new pg.Pool({
      connectionString: verifyingUrl(url),
      application_name: 'xrelay',
      max: CONNECTIONS,
      connectionTimeoutMillis: READ_TIMEOUT_MS,
      // The server ends a slow query itself, so this deadline is for a server that has gone silent.
      query_timeout: READ_TIMEOUT_MS + 1000,
    });
    // A lost connection fails the query that uses it, and an idle one is simply replaced.
    this.pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  }

  async snapshot<Result>(work: (select: Select) => Promise<Result>): Promise<Result> {
    const client = await this.pool.connect().catch((error: unknown) => this.fail(error));
    const query = (text: string, values: unknown[] = []) =>
      client.query<Row>(text, values).then(
        ({ rows }) => rows,
        (error: unknown) => this.fail(error),
      );
    let hasEnded = false;
    try {
      await query('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
      await query(READER_SETTINGS, [String(READ_TIMEOUT_MS)]);
      const result = await work(scraperSelect(query));
      await query('COMMIT');
      hasEnded = true;
      return result;
    } finally {
      // A connection that is left inside its transaction is closed, and not reused.
      client.release(!hasEnded);
    }
  }

  /** Reads every column of every domain. It also fails if `message_view` lacks a column or may not be read. */
  domains(): Promise<Row[]> {
    const all = (relation: Relation, limit: number, kind: 'and' | 'or') => {
      const columns = Object.keys(columnsOf(relation));
      return {
        relation,
        columns,
        filter: { kind, of: [] },
        order: [],
        distinctOn: [],
        limit,
        offset: 0,
        confirmations: 0,
      };
    };
    return this.snapshot(async (select) => {
      await select(all('message_view', 1, 'or'), 0);
      return (await select(all('domain', MAX_DOMAINS, 'and'), 0)) ?? [];
    }).catch((error: unknown) => {
      // A caller's query may be slow by its own fault, but if this small one runs out of time the database is at fault.
      if (!(error instanceof ScraperDown)) this.onOutage();
      throw error;
    });
  }

  close(): Promise<void> {
    return this.pool.end();
  }

  private fail(error: unknown): never {
    const fault = callersFault(error);
    if (fault instanceof InvalidQuery) throw fault;
    if (performance.now() - this.warnedAt > WARN_EVERY_MS) {
      this.warnedAt = performance.now();
      this.log.error({ err: error }, 'Cannot read SCRAPER_DATABASE_URL');
    }
    if (fault) throw fault;
    this.onOutage();
    throw new ScraperDown(error);
  }
}

import type { EntityManager } from 'typeorm';
import type { PriceStore } from '../../../application/cctp/gas-prices.js';
import type { AskedOfIris, CctpPorts, CctpStores, CooldownStore, FeeStore } from '../../../application/cctp/ports.js';
import type { Wakeups } from '../../../application/runtime.js';
import { ETHEREUM_DOMAIN } from '../../../domain/cctp/chains.js';
import type { Serving } from '../../../domain/cctp/job.js';
import type { FeeRates } from '../../../domain/cctp/quote.js';
import type { TokenPrice } from '../../../domain/cctp/relay-fee.js';
import type { Address } from '../../../domain/hex.js';
import type { Database } from '../database.js';
import { PgAdminLog } from '../pg-admin-log.js';
import { PgIntents } from '../sending/pg-intents.js';
import { epochMs, rows, toBigInt, toDate, toMs } from '../sql.js';
import { PgEventStore, pgFailedDeliveries, type Subscribers } from './pg-event-store.js';
import { PgJobIndex } from './pg-job-index.js';
import { PgJobStore } from './pg-job-store.js';
import { PgTransferStore } from './pg-transfer-store.js';

export const pgCctpPorts =
  (subscribers: Subscribers) =>
  (db: EntityManager): CctpPorts => ({
    jobs: new PgJobStore(db),
    transfers: new PgTransferStore(db),
    events: new PgEventStore(db, subscribers),
    failedDeliveries: pgFailedDeliveries(db),
    intents: new PgIntents(db),
    adminLog: new PgAdminLog(db),
  });

export function pgCctpStores(
  database: Database,
  wakeups: Wakeups,
  subscribers: Subscribers,
  serving: Serving,
): CctpStores {
  const { manager } = database;
  return {
    unitOfWork: database.unitOfWork(wakeups, pgCctpPorts(subscribers)),
    ...pgCctpPorts(subscribers)(manager),

    fees: pgFees(manager),
    fastAllowance: pgFastAllowance(manager),
    index: new PgJobIndex(manager, serving),
    cooldown: pgCooldown(manager),
  };
}

const pgCooldown = (db: EntityManager): CooldownStore => ({
  async current(now) {
    const sql = 'SELECT since, until FROM cctp_iris_cooldown WHERE until > $1';
    const [row] = await rows<{ since: Date; until: Date }>(db, sql, [toDate(now)]);
    return row ? { since: row.since.getTime(), until: row.until.getTime() } : null;
  },

  async extend({ since, until }) {
    await db.query(
      `INSERT INTO cctp_iris_cooldown AS old (since, until) VALUES ($1, $2)
       ON CONFLICT (only_row) DO UPDATE SET
         since = CASE WHEN old.until > $1 THEN old.since ELSE $1 END, until = greatest(old.until, $2)`,
      [toDate(since), toDate(until)],
    );
  },
});

interface Row<Value> {
  value: Value | null;
  fetched_at: Date | null;
  wanted: boolean;
}

const asRead = <Value>(row: Row<Value> | undefined) => ({
  value: row?.value ?? null,
  fetchedAt: toMs(row?.fetched_at ?? null),
  wanted: row?.wanted ?? false,
});

const pgFees = (db: EntityManager): FeeStore => ({
  of({ sourceDomain, destinationDomain }) {
    // Version 0.1.0 may be the poller, and it reads the fees to Ethereum from their own table.
    const [table, columns, key] =
      destinationDomain === ETHEREUM_DOMAIN
        ? ['cctp_fee', 'source_domain', [sourceDomain]]
        : ['cctp_route_fee', 'source_domain, destination_domain', [sourceDomain, destinationDomain]];
    const keyAfter = (others: number) => key.map((_, at) => `$${others + at + 1}`).join();
    return {
      async read() {
        const sql = `SELECT rates AS value, fetched_at, wanted FROM ${table} WHERE (${columns}) = (${keyAfter(0)})`;
        return asRead((await rows<Row<FeeRates>>(db, sql, key))[0]);
      },
      async want() {
        const sql = `INSERT INTO ${table} (${columns}, wanted) VALUES (${keyAfter(0)}, true)
           ON CONFLICT (${columns}) DO UPDATE SET wanted = true`;
        await db.query(sql, key);
      },
      async answer(rates, now) {
        const sql = `UPDATE ${table} SET wanted = false, rates = coalesce($1, rates), fetched_at = coalesce($2, fetched_at)
           WHERE (${columns}) = (${keyAfter(2)})`;
        await db.query(sql, [rates, rates && toDate(now), ...key]);
      },
    };
  },

  wanted: () =>
    rows(
      db,
      `SELECT source_domain AS "sourceDomain", ${ETHEREUM_DOMAIN}::float8 AS "destinationDomain" FROM cctp_fee WHERE wanted
       UNION ALL SELECT source_domain, destination_domain FROM cctp_route_fee WHERE wanted`,
    ),
});

const pgFastAllowance = (db: EntityManager): AskedOfIris<bigint> => ({
  async read() {
    const sql = 'SELECT allowance AS value, fetched_at, wanted FROM cctp_fast_allowance';
    const stored = asRead((await rows<Row<string>>(db, sql))[0]);
    return { ...stored, value: toBigInt(stored.value) };
  },
  async want() {
    await db.query(
      'INSERT INTO cctp_fast_allowance (wanted) VALUES (true) ON CONFLICT (only_row) DO UPDATE SET wanted = true',
    );
  },
  async answer(allowance, now) {
    await db.query(
      'UPDATE cctp_fast_allowance SET wanted = false, allowance = coalesce($1, allowance), fetched_at = coalesce($2, fetched_at)',
      allowance === null ? [null, null] : [allowance.toString(), toDate(now)],
    );
  },
});

export const pgPriceStore = (db: EntityManager, chainId: number, feed: Address): PriceStore => ({
  async read() {
    const sql = `SELECT answer, decimals, ${epochMs('updated_at')}::float8 AS "updatedAt" FROM cctp_price WHERE chain_id = $1 AND feed = $2`;
    const [row] = await rows<Omit<TokenPrice, 'answer'> & { answer: string }>(db, sql, [chainId, feed]);
    return row ? { ...row, answer: BigInt(row.answer) } : null;
  },
  async save({ answer, decimals, updatedAt }) {
    await db.query(
      `INSERT INTO cctp_price (chain_id, feed, answer, decimals, updated_at) VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT (chain_id, feed) DO UPDATE SET answer = $3, decimals = $4, updated_at = $5`,
      [chainId, feed, answer.toString(), decimals, toDate(updatedAt)],
    );
  },
});

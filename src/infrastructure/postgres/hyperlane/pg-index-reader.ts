import type { EntityManager } from 'typeorm';
import { codeOf } from '../../../application/errors.js';
import type { MessageSource } from '../../../application/hyperlane/cutover-reader.js';
import {
  type IndexReader,
  InvalidQuery,
  type MessageRecord,
  outOfTime,
  READ_TIMEOUT_MS,
  type Row,
  type Select,
  type Selection,
} from '../../../application/hyperlane/index-reader.js';
import { Turns } from '../../../application/read-share.js';
import type { Hex } from '../../../domain/hex.js';
import { systemClock } from '../../system-clock.js';
import type { Database } from '../database.js';
import { epochMs, rows } from '../sql.js';
import { STORED_COLUMNS } from './depth-sql.js';
import { selectSql } from './select-sql.js';
import { Statement } from './statement.js';

/** Readers get a quarter of the connection pool, so that slow queries leave the rest to relaying and indexing. */
const TURNS = { atOnce: 4, waiting: 200, waitMs: 2000 };

const CANCELED = '57014';
/** PostgreSQL's error code begins with this class when a value is not valid for its type. */
const DATA_EXCEPTION = '22';

/** JIT and parallel workers take longer to start than these queries to run, and would let one reader use many cores. */
export const READER_SETTINGS = `
  SELECT set_config('transaction_read_only', 'on', true), set_config('statement_timeout', $1, true),
    set_config('lock_timeout', '0', true), set_config('intervalstyle', 'postgres', true),
    set_config('jit', 'off', true), set_config('max_parallel_workers_per_gather', '0', true)`;

/** Turns the errors that a caller's query can cause into ones that the caller may see. Gives null for any other. */
export function callersFault(error: unknown): Error | null {
  const code = codeOf(error);
  if (code === CANCELED) return outOfTime();
  return code.startsWith(DATA_EXCEPTION)
    ? new InvalidQuery('A value is malformed or out of range for its column')
    : null;
}

const selectOn =
  (db: EntityManager): Select =>
  async (selection, maxBodyBytes) => {
    if (selection.limit === 0) return [];
    const { text, values } = selectSql(selection, maxBodyBytes);
    const found = await rows<Row>(db, text, values);
    return found[0]?.too_large ? null : found;
  };

export class PgIndexReader implements IndexReader, MessageSource {
  private readonly turns = new Turns(TURNS, systemClock);

  constructor(private readonly database: Database) {}

  select(selection: Selection, maxBodyBytes: number): Promise<Row[] | null> {
    return this.read('transaction', (db) => selectOn(db)(selection, maxBodyBytes));
  }

  snapshot<Result>(work: (select: Select) => Promise<Result>): Promise<Result> {
    return this.read('snapshot', (db) => work(selectOn(db)));
  }

  async message(id: Hex): Promise<MessageRecord> {
    const values = [Buffer.from(id.slice(2), 'hex')];
    const [record] = await this.read('transaction', (db) => rows<MessageRecord>(db, MESSAGE_RECORD, values));
    return record ?? { current: null, history: [], reorgs: [] };
  }

  private async read<Result>(within: 'transaction' | 'snapshot', work: (db: EntityManager) => Promise<Result>) {
    try {
      return await this.turns.take(() =>
        this.database[within](async (db) => {
          await db.query(READER_SETTINGS, [String(READ_TIMEOUT_MS)]);
          return work(db);
        }),
      );
    } catch (error) {
      throw callersFault(error) ?? error;
    }
  }
}

const COLUMNS = new Statement('message_view').list(STORED_COLUMNS);

const rowOf = (source: string, where: string) =>
  `(SELECT to_json(found) FROM (SELECT ${COLUMNS} FROM ${source} v WHERE ${where}) found)`;
/** A message's snapshot is read back as a row of text, because JSON.parse would round its large numbers. */
const snapshot = (state: string) =>
  rowOf(`jsonb_populate_record(NULL::hyperlane.message_view, ${state})`, `${state} IS NOT NULL`);

/** One statement reads the state, history and reorgs of the message $1, so that they agree even during a reorg. */
const MESSAGE_RECORD = `
  SELECT ${rowOf('hyperlane.message_view', 'v.msg_id = $1')} AS current,
    (SELECT coalesce(json_agg(entry ORDER BY "occurredAt", status = 'delivered', "blockNumber", "logIndex", "indexedAt"), '[]')
     FROM (
       SELECT status, chain_id AS "chainId", block_number AS "blockNumber", '0x' || encode(block_hash, 'hex') AS "blockHash",
         '0x' || encode(tx_hash, 'hex') AS "txHash", log_index AS "logIndex", ${epochMs('occurred_at')} AS "occurredAt",
         ${epochMs('indexed_at')} AS "indexedAt", reorg_event_id::text AS "reorgId", ${epochMs('orphaned_at')} AS "orphanedAt"
       FROM hyperlane.message_status_history WHERE msg_id = $1) entry) AS history,
    (SELECT coalesce(json_agg(reorg ORDER BY id::bigint), '[]')
     FROM (
       SELECT r.id::text, r.chain_id AS "chainId", ${epochMs('r.detected_at')} AS "detectedAt", r.unwind_from_block AS "fromBlock",
         r.depth, ${snapshot('a.before_state')} AS before, ${snapshot('a.after_state')} AS after
       FROM hyperlane_raw.reorg_affected_message a JOIN hyperlane_raw.reorg_event r ON r.id = a.reorg_event_id
       WHERE a.msg_id = $1) reorg) AS reorgs`;

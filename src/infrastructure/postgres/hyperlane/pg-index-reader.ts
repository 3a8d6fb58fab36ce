import { codeOf, TryLater } from '../../../application/errors.js';
import {
  InvalidQuery,
  type IndexReader,
  type MessageRecord,
  type Row,
  type Selection,
} from '../../../application/hyperlane/index-reader.js';
import type { Hex } from '../../../domain/hex.js';
import type { Database } from '../database.js';
import { rows } from '../sql.js';
import { MESSAGE_RECORD } from './message-record-sql.js';
import { selectSql } from './select-sql.js';
import { Turns } from './turns.js';

const TIMEOUT_MS = 3000;
/** A quarter of the pool: however slow the readers' queries, relaying and indexing keep the rest. */
const TURNS = { atOnce: 4, waiting: 200, waitMs: 2000 };

const CANCELED = '57014';
/** The class of SQLSTATE for a value that its type refuses. */
const DATA_EXCEPTION = '22';

/** JIT and parallel workers take longer to start than these queries to run, and would let one reader use many cores. */
const SETTINGS = `
  SELECT set_config('transaction_read_only', 'on', true), set_config('statement_timeout', $1, true),
    set_config('lock_timeout', '0', true), set_config('intervalstyle', 'postgres', true),
    set_config('jit', 'off', true), set_config('max_parallel_workers_per_gather', '0', true)`;

export class PgIndexReader implements IndexReader {
  private readonly turns = new Turns(TURNS);

  constructor(private readonly database: Database) {}

  select(selection: Selection): Promise<Row[]> {
    const { text, values } = selectSql(selection);
    return this.read(text, values);
  }

  async message(id: Hex): Promise<MessageRecord> {
    const [record] = await this.read<MessageRecord>(MESSAGE_RECORD, [Buffer.from(id.slice(2), 'hex')]);
    return record ?? { current: null, history: [], reorgs: [] };
  }

  private async read<Result>(text: string, values: unknown[]): Promise<Result[]> {
    try {
      return await this.turns.take(() =>
        this.database.transaction(async (db) => {
          await db.query(SETTINGS, [String(TIMEOUT_MS)]);
          return rows<Result>(db, text, values);
        }),
      );
    } catch (error) {
      const code = codeOf(error);
      if (code === CANCELED) throw new TryLater(`The query ran for over ${TIMEOUT_MS} ms`, 1);
      if (code.startsWith(DATA_EXCEPTION))
        throw new InvalidQuery('A value is malformed or out of range for its column');
      throw error;
    }
  }
}

import loadSqlite, { type Database } from '@sqlite.org/sqlite-wasm';
import { z } from 'zod';
import type { LegacyContents } from '../../application/cctp/import-legacy-jobs.js';
import { JOB_STATUSES } from '../../domain/cctp/job.js';
import type { LegacyJob } from '../../domain/cctp/legacy-job.js';
import { OUTCOMES } from '../../domain/cctp/outcomes.js';
import { toHex } from '../../domain/hex.js';
import { printable } from '../../domain/text.js';
import { installReadOnlyVfs, READ_ONLY_VFS } from './read-only-vfs.js';

const matching = (pattern: RegExp, fault: string) => z.string().regex(pattern, fault);
const hash = matching(/^0x[0-9a-f]{64}$/i, 'expected 0x and 64 hex digits').transform(toHex);
const count = matching(/^\d{1,9}$/, 'expected a whole number').transform(Number);
const time = z.iso.datetime({ offset: true, error: 'expected an ISO 8601 time' }).transform(Date.parse);

const columns = z.object({
  tx_hash: hash,
  source_domain: count,
  attested_message: z.string().nullable(),
  attestation: z.string().nullable(),
  eth_tx_hash: hash.nullable(),
  eth_block_number: count.nullable(),
  status: z.enum(JOB_STATUSES),
  outcome: z.enum(OUTCOMES).nullable(),
  error: z.string().nullable(),
  created_at: time,
  attested_at: time.nullable(),
  submitted_at: time.nullable(),
  confirmed_at: time.nullable(),
});

const members = Object.keys(columns.shape).map((name) => `'${name}', CAST(${name} AS TEXT)`);

/** As JSON, a row crosses from WebAssembly in one call, and text does not end at a NUL. */
const SELECT_ROWS = `SELECT json_object(${members.join(', ')}) FROM relay_jobs NOT INDEXED`;

function parseRow(json: string): LegacyJob {
  const values = JSON.parse(json) as Record<string, string | null>;
  const { data: row, error } = columns.safeParse(values);
  if (!row) {
    const show = (column: string) => printable(JSON.stringify(values[column]), 80);
    const faults = error.issues.map(
      ({ path: [name], message }) => `${String(name)} ${show(String(name))} (${message})`,
    );
    throw new Error(`the job ${show('tx_hash')} has an invalid ${faults.join(', ')}`);
  }
  return {
    txHash: row.tx_hash,
    sourceDomain: row.source_domain,
    message: row.attested_message,
    attestation: row.attestation,
    ethTxHash: row.eth_tx_hash,
    ethBlockNumber: row.eth_block_number,
    status: row.status,
    outcome: row.outcome,
    // A raw revert reason can hold NUL, which PostgreSQL cannot.
    error: row.error?.replaceAll('\0', '\uFFFD') ?? null,
    createdAt: row.created_at,
    attestedAt: row.attested_at,
    submittedAt: row.submitted_at,
    confirmedAt: row.confirmed_at,
  };
}

const CACHE_KIB = 16_384;

/** Opens the database with its -wal, and checks every page and index before `work` begins. */
export async function readJobs<Result>(
  path: string,
  work: (contents: LegacyContents) => Promise<Result>,
): Promise<Result> {
  const sqlite = await loadSqlite();
  const ioErrors: unknown[] = [];
  installReadOnlyVfs(sqlite, (error) => ioErrors.push(error));
  let db: Database | undefined;
  try {
    const opened = (db = new sqlite.oo1.DB({ filename: path, flags: 'r', vfs: READ_ONLY_VFS }));
    db.exec(`PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -${CACHE_KIB}`);
    const verdict = db.selectValue('PRAGMA integrity_check(1)') as string;
    if (verdict !== 'ok') throw new Error(`the file is corrupt: ${verdict.replaceAll('\n', ' ')}`);
    const total = Number(db.selectValue('SELECT count(*) FROM relay_jobs'));
    return await work({ total, batches: (size) => batchesOf(opened, size) });
  } catch (error) {
    throw ioErrors[0] ?? error;
  } finally {
    db?.close();
  }
}

function* batchesOf(db: Database, size: number): Iterable<LegacyJob[]> {
  const statement = db.prepare(SELECT_ROWS);
  let batch: LegacyJob[] = [];
  while (statement.step()) {
    if (batch.push(parseRow(statement.get(0) as string)) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

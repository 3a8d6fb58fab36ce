import loadSqlite, { type Database } from '@sqlite.org/sqlite-wasm';
import type { LegacyContents } from '../../application/cctp/import-ports.js';
import type { LegacyJob } from '../../domain/cctp/legacy-job.js';
import { parseRow, SELECT_ROWS } from './legacy-row.js';
import { installReadOnlyVfs, READ_ONLY_VFS } from './read-only-vfs.js';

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

import type { EntityManager } from 'typeorm';
import type { ImportStore, ImportWriter } from '../../../application/cctp/import-legacy-jobs.js';
import { spellingsOf } from '../../../domain/cctp/domains.js';
import type { BurnTx } from '../../../domain/cctp/job.js';
import type { Hex } from '../../../domain/hex.js';
import { EntityTable } from '../bulk-statements.js';
import type { Database } from '../database.js';
import { rows } from '../sql.js';
import { JobEntity } from './entities.js';
import { PgJobStore } from './pg-job-store.js';
import { PgTransferStore } from './pg-transfer-store.js';

const LOCK = `hashtext('xrelay import')`;

export class PgLegacyImport implements ImportStore {
  constructor(private readonly database: Database) {}

  isImported(fingerprint: string): Promise<boolean> {
    return isImported(this.database.manager, fingerprint);
  }

  exclusively<Result>(work: (writer: ImportWriter) => Promise<Result>, onWait: () => void): Promise<Result> {
    return this.database.transaction(async (db) => {
      // An import outlasts any lease, so it holds a lock, which a replica loses only by idling for a minute.
      await db.query(
        `SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0;
         SET LOCAL idle_in_transaction_session_timeout = '60s'`,
      );
      const [lock] = await rows<{ ours: boolean }>(db, `SELECT pg_try_advisory_xact_lock(${LOCK}) AS ours`);
      if (!lock?.ours) {
        onWait();
        await db.query(`SELECT pg_advisory_xact_lock(${LOCK})`);
      }
      return work(writerOn(db));
    });
  }
}

async function isImported(db: EntityManager, fingerprint: string): Promise<boolean> {
  return (await rows(db, 'SELECT 1 FROM cctp_import WHERE fingerprint = $1', [fingerprint])).length > 0;
}

/** Looks for the burn's job under any spelling of its hash, because the insert skips only an exact match. */
async function isStoredUnderAnotherSpelling(db: EntityManager, burn: BurnTx): Promise<boolean> {
  if (spellingsOf(burn).length === 1) return false;
  return (await new PgJobStore(db).withHash(burn.txHash)).some((job) => job.sourceDomain === burn.sourceDomain);
}

function writerOn(db: EntityManager): ImportWriter {
  return {
    isImported: (fingerprint) => isImported(db, fingerprint),

    async knownTransfers(ids) {
      const known = await rows<{ id: Hex }>(db, 'SELECT id FROM cctp_transfer WHERE id = ANY($1)', [ids]);
      return known.map(({ id }) => id);
    },

    async add(found) {
      const entries: typeof found = [];
      for (const entry of found) if (!(await isStoredUnderAnotherSpelling(db, entry.job))) entries.push(entry);
      const sql = `SELECT nextval((SELECT pg_get_serial_sequence('cctp_job', 'id')::regclass)) AS id FROM generate_series(1, $1)`;
      const ids = await rows<{ id: string }>(db, sql, [entries.length]);
      const numbered = entries.map(({ job, transfer }, at) => ({ job: { ...job, id: String(ids[at]?.id) }, transfer }));
      const added = new Set(await new EntityTable(db, JobEntity).insertNew<string>(numbered.map(({ job }) => job)));
      await new PgTransferStore(db).add(
        numbered.flatMap(({ job, transfer }) => (transfer && added.has(job.id) ? [{ jobId: job.id, transfer }] : [])),
      );
      return added.size;
    },

    async finish({ fingerprint, path, found, added }) {
      const sql = 'INSERT INTO cctp_import (fingerprint, path, jobs_found, jobs_added) VALUES ($1, $2, $3, $4)';
      await db.query(sql, [fingerprint, path, found, added]);
      // The tables are analyzed now, or until autovacuum ran the loops' queries would be planned for empty tables.
      if (added > 0) await db.query('ANALYZE cctp_job, cctp_transfer, cctp_job_transfer, cctp_job_party');
    },
  };
}

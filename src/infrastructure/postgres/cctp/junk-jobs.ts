import type { EntityManager } from 'typeorm';
import type { Prunable } from '../../../application/prune.js';
import { ATTESTATION_TIMEOUT, CANCELLED } from '../../../domain/cctp/job.js';
import { rows, toDate } from '../sql.js';

/** Failed jobs with no money behind them. A burn that Iris has seen, and that we gave up on, may still have some. */
export const junkJobs = (db: EntityManager): Prunable => ({
  what: 'junk jobs',
  async prune(before, limit) {
    const pruned = await rows(
      db,
      `WITH junk AS (
         SELECT id FROM cctp_job j
         WHERE status = 'failed' AND attested_at IS NULL AND polling_since < $1 AND next_poll_at IS NULL
           AND (seen_at IS NULL OR poll_error <> ALL($3))
           AND NOT EXISTS (SELECT FROM cctp_job_transfer WHERE job_id = j.id)
           AND NOT EXISTS (SELECT FROM cctp_job_event WHERE job_id = j.id AND deliver_at IS NOT NULL)
         LIMIT $2 FOR UPDATE SKIP LOCKED
       ), events AS (DELETE FROM cctp_job_event WHERE job_id IN (SELECT id FROM junk))
       DELETE FROM cctp_job WHERE id IN (SELECT id FROM junk) RETURNING 1`,
      [toDate(before), limit, [ATTESTATION_TIMEOUT, CANCELLED]],
    );
    return pruned.length;
  },
});

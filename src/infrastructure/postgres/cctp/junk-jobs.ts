import type { EntityManager } from 'typeorm';
import type { Prunable } from '../../../application/prune.js';
import { ATTESTATION_TIMEOUT, DISPLACED } from '../../../domain/cctp/job.js';
import { CANCELLED } from '../../../domain/cctp/transfer.js';
import { rows, toDate } from '../sql.js';

/** A transfer that nothing admits is junk too, unless it was ever tried or another job shares it. */
const NO_TRANSFER = `NOT EXISTS (
  SELECT FROM cctp_job_transfer l JOIN cctp_transfer t ON t.id = l.transfer_id
  WHERE l.job_id = j.id AND (t.admitted OR t.tries > 0
    OR EXISTS (SELECT FROM cctp_job_transfer WHERE transfer_id = t.id AND job_id <> j.id)))`;

async function deleteJobs(db: EntityManager, where: string, values: unknown[]): Promise<number> {
  const sql = `WITH junk AS (SELECT id FROM cctp_job j WHERE claims = '[]' AND ${NO_TRANSFER} AND ${where} LIMIT $2 FOR UPDATE SKIP LOCKED),
       events AS (DELETE FROM cctp_job_event WHERE job_id IN (SELECT id FROM junk)),
       links AS (DELETE FROM cctp_job_transfer WHERE job_id IN (SELECT id FROM junk) RETURNING transfer_id),
       transfers AS (DELETE FROM cctp_transfer t USING links WHERE t.id = transfer_id AND NOT t.admitted),
       parties AS (DELETE FROM cctp_job_party WHERE job_id IN (SELECT id FROM junk))
     DELETE FROM cctp_job WHERE id IN (SELECT id FROM junk) RETURNING 1`;
  return (await rows(db, sql, values)).length;
}

/** Deletes at most `limit` displaced jobs beyond the newest `kept`, with any webhooks that they have not delivered. */
export const pruneDisplaced = (db: EntityManager, kept: number, limit: number): Promise<number> =>
  deleteJobs(
    db,
    `poll_error = '${DISPLACED}' AND (polling_since, id) <= (
       SELECT polling_since, id FROM cctp_job WHERE poll_error = '${DISPLACED}'
       ORDER BY polling_since DESC, id DESC OFFSET $1 LIMIT 1)`,
    [kept, limit],
  );

/**
 * Prunes jobs with no money of ours behind them: those that failed with no transfer, and those that nothing admits.
 * A burn that Iris saw and we gave up on may have some, so it stays.
 */
export const junkJobs = (db: EntityManager): Prunable => ({
  what: 'junk jobs',
  prune: (before, limit) =>
    deleteJobs(
      db,
      `(status = 'failed' AND attested_at IS NULL AND (seen_at IS NULL OR poll_error <> ALL($3)) OR unadmitted)
       AND polling_since < $1 AND next_poll_at IS NULL
       AND NOT EXISTS (SELECT FROM cctp_job_event WHERE job_id = j.id AND deliver_at IS NOT NULL)`,
      [toDate(before), limit, [ATTESTATION_TIMEOUT, CANCELLED]],
    ),
});

/** Gives up the events of a client whose webhook is gone, and deletes those that were given up a month ago. */
export async function pruneClientOutbox(db: EntityManager, now: number): Promise<void> {
  await db.query(
    `WITH old AS (DELETE FROM cctp_client_event WHERE deliver_at IS NULL AND at < $1::timestamptz - interval '37 days')
     UPDATE cctp_client_event SET deliver_at = NULL WHERE deliver_at < $1::timestamptz - interval '7 days'`,
    [toDate(now)],
  );
}

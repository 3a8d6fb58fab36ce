import type { BurnTx, JobSummary } from '../../domain/cctp/job.js';
import { iso, isoOrNull } from '../iso.js';

/** A job as the API, its event streams and its webhooks all show it. */
export function publicJob(job: BurnTx & JobSummary & { createdAt: number }) {
  return {
    txHash: job.txHash,
    sourceDomain: job.sourceDomain,
    status: job.status,
    outcome: job.outcome,
    error: job.error,
    ethTxHash: job.ethTxHash,
    createdAt: iso(job.createdAt),
    attestedAt: isoOrNull(job.attestedAt),
    submittedAt: isoOrNull(job.submittedAt),
    confirmedAt: isoOrNull(job.confirmedAt),
  };
}

import type { z } from 'zod';
import type { JobProgress } from '../../../application/cctp/read-relays.js';
import type { Job } from '../../../domain/cctp/job.js';
import type { WaitingView } from '../../../domain/cctp/waiting-view.js';
import type { relayJob, relayTransfers, waitingFor } from './schemas.js';

const iso = (ms: number): string => new Date(ms).toISOString();
const isoOrNull = (ms: number | null): string | null => (ms === null ? null : iso(ms));

export function presentJob(job: Job): z.infer<typeof relayJob> {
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

export function presentProgress(progress: JobProgress): z.infer<typeof relayTransfers> {
  return {
    waitingFor: presentWaiting(progress.waitingFor),
    transfers: progress.transfers.map(({ transfer, waitingFor }) => ({
      transferId: transfer.id,
      status: transfer.status,
      outcome: transfer.outcome,
      error: transfer.error,
      ethTxHash: transfer.ethTxHash,
      finalized: transfer.finalized,
      waitingFor: presentWaiting(waitingFor),
    })),
  };
}

function presentWaiting(waiting: WaitingView | null): z.infer<typeof waitingFor> | null {
  if (!waiting) return null;
  const { code, detail, since, expectedBy } = waiting;
  return { code, detail, since: iso(since), expectedBy: isoOrNull(expectedBy) };
}

import type { z } from 'zod';
import type { JobProgress } from '../../../application/cctp/read-relays.js';
import { iso, isoOrNull } from '../../../application/iso.js';
import { JOB_STATUSES, type JobStatus } from '../../../domain/cctp/job.js';
import type { WaitingView } from '../../../domain/cctp/waiting-view.js';
import type { relayTransfers, transfer, waitingFor } from './schemas.js';

export function presentProgress(progress: JobProgress): z.infer<typeof relayTransfers> {
  return { waitingFor: presentWaiting(progress.waitingFor), transfers: progress.transfers.map(presentTransfer) };
}

export function presentTransfer(progress: JobProgress['transfers'][number]): z.infer<typeof transfer> {
  const { id: transferId, status, outcome, error, ethTxHash, finalized } = progress.transfer;
  return { transferId, status, outcome, error, ethTxHash, finalized, waitingFor: presentWaiting(progress.waitingFor) };
}

export function presentWaiting(waiting: WaitingView | null): z.infer<typeof waitingFor> | null {
  if (!waiting) return null;
  const { code, detail, since, expectedBy } = waiting;
  return { code, detail, since: iso(since), expectedBy: isoOrNull(expectedBy) };
}

export function presentCounts(counts: Partial<Record<JobStatus, number>>): Record<JobStatus, number> {
  return Object.fromEntries(JOB_STATUSES.map((status) => [status, counts[status] ?? 0])) as Record<JobStatus, number>;
}

import type { z } from 'zod';
import { publicTransfer, publicWait } from '../../../application/cctp/public-views.js';
import type { JobProgress } from '../../../application/cctp/read-relays.js';
import { JOB_STATUSES, type JobStatus } from '../../../domain/cctp/job.js';
import type { relayTransfers, transfer } from './schemas.js';

export function presentProgress(progress: JobProgress): z.infer<typeof relayTransfers> {
  return { waitingFor: publicWait(progress.waitingFor), transfers: progress.transfers.map(presentTransfer) };
}

export function presentTransfer(progress: JobProgress['transfers'][number]): z.infer<typeof transfer> {
  return publicTransfer(progress.transfer, progress.waitingFor);
}

export function presentCounts(counts: Partial<Record<JobStatus, number>>): Record<JobStatus, number> {
  return Object.fromEntries(JOB_STATUSES.map((status) => [status, counts[status] ?? 0])) as Record<JobStatus, number>;
}

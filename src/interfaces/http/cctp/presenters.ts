import type { z } from 'zod';
import { iso, isoOrNull } from '../../../application/cctp/public-job.js';
import type { JobProgress } from '../../../application/cctp/read-relays.js';
import type { WaitingView } from '../../../domain/cctp/waiting-view.js';
import type { relayTransfers, waitingFor } from './schemas.js';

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

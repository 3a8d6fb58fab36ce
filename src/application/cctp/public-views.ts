import type { BurnTx, JobSummary } from '../../domain/cctp/job.js';
import { parseBurn, parseMessage } from '../../domain/cctp/message.js';
import { amountReceived, type Transfer, viewOf } from '../../domain/cctp/transfer.js';
import type { WaitCode } from '../../domain/cctp/wait-codes.js';
import { decodeEitherLayout } from '../../domain/cctp/xreserve.js';
import { readableWord } from '../../domain/hex.js';
import type { Waiting } from '../../domain/waiting.js';
import { iso, isoOrNull } from '../listing.js';

// The API, its event streams and its webhooks all show jobs and transfers in these forms.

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

export function publicWait(waiting: (Waiting<WaitCode> & { expectedBy?: number | null }) | null) {
  if (!waiting) return null;
  const { code, detail, since, expectedBy = null } = waiting;
  return { code, detail, since: iso(since), expectedBy: isoOrNull(expectedBy) };
}

export type PublicTransfer = ReturnType<typeof publicTransfer>;

/** An event shows the wait that is stored. A reader of the API is given one that also says when it should end. */
export function publicTransfer(transfer: Transfer, waiting = viewOf(transfer).waitingFor) {
  const { status, outcome, error, ethTxHash, finalized } = viewOf(transfer);
  const { messageSender, mintRecipient, amount, hookData } = parseBurn(transfer.message);
  const deposit = transfer.routeKind === 'xreserve' ? decodeEitherLayout(hookData) : null;
  const remote = transfer.remote?.attestation;
  return {
    ...{ transferId: transfer.id, status, outcome, error, ethTxHash, finalized, waitingFor: publicWait(waiting) },
    route: transfer.route,
    destinationDomain: parseMessage(transfer.message).destinationDomain,
    destinationTxHash: ethTxHash,
    sender: readableWord(messageSender),
    recipient: readableWord(mintRecipient),
    remoteRecipient: deposit?.remoteRecipient ?? null,
    amount: String(amount),
    amountReceived: amountReceived(transfer)?.toString() ?? null,
    remoteAttestation: remote
      ? {
          messageHash: remote.messageHash,
          payload: remote.payload,
          attestation: remote.attestation,
          seenAt: iso(remote.at),
        }
      : null,
  };
}

import type { Hex } from '../hex.js';
import type { IntentReport, Log } from '../sending/intent.js';
import { waitFor } from '../waiting.js';
import { classifyOutcome, type RouterEvent } from './outcome.js';
import { confirmed, requeued, revertedTxOf, UNSETTLED, type Transfer } from './transfer.js';

/** The router's ABI, as far as reading a result needs it. */
export interface RouterDecoder {
  events(logs: Log[]): RouterEvent[];
  revertReason(data: Hex | null): string | null;
}

/** A transfer after the sender's news of one of its tries. The same object if the news changes nothing. */
export function followReport(
  transfer: Transfer,
  report: IntentReport,
  router: RouterDecoder,
  now: number,
  intervalMs: number,
): Transfer {
  // Success of any try wins, even over `failed`: a reorg can bring back a try that we had given up.
  if (report.state === 'succeeded') {
    const { txHash, blockNumber, final } = report;
    const settlement = { ...classifyOutcome(router.events(report.logs), transfer.nonce), txHash, blockNumber, final };
    return { ...confirmed(transfer, settlement, now), intentKey: report.key, submittedAt: transfer.submittedAt ?? now };
  }
  if (report.key !== transfer.intentKey) return transfer;

  // A try that the sender holds is watched, in case someone else settles the transfer meanwhile.
  const isHeld = 'waitingFor' in report && report.waitingFor !== null;
  const unsettled = { ...transfer, ...UNSETTLED, dueAt: isHeld ? (transfer.dueAt ?? now + intervalMs) : null };
  const idle = requeued(transfer, now);
  switch (report.state) {
    case 'queued':
      return { ...unsettled, status: 'attested', ethTxHash: revertedTxOf(transfer), waitingFor: report.waitingFor };
    case 'sent': {
      const { txHash: ethTxHash, waitingFor } = report;
      return { ...unsettled, status: 'submitted', ethTxHash, waitingFor, submittedAt: transfer.submittedAt ?? now };
    }
    case 'reverted': {
      const { txHash } = report;
      const submittedAt = transfer.submittedAt ?? (txHash && now);
      return {
        ...idle,
        ethTxHash: txHash ?? revertedTxOf(transfer),
        submittedAt,
        setback: { reason: router.revertReason(report.data), txHash },
      };
    }
    case 'too_costly': {
      // The lane's own estimate may pass where the sender's does not, so tries grow rarer.
      const dueAt = now + Math.min(intervalMs * 2 ** (transfer.tries - 1), Math.max(intervalMs, 3_600_000));
      return { ...idle, dueAt, waitingFor: waitFor(null, 'gas_limit', `needs ${report.gas} gas`, now) };
    }
    case 'dropped':
      if (report.cause !== 'invalid') return idle;
      return { ...idle, setback: { reason: 'the node refuses the transaction as invalid', txHash: null } };
  }
}

import type { Hex } from '../hex.js';
import type { IntentReport, Log } from '../sending/intent.js';
import { waitFor } from '../waiting.js';
import { classifyOutcome, type RouterEvent } from './outcome.js';
import { confirmed, requeued, UNSETTLED, type Transfer } from './transfer.js';

/** The router's ABI, as far as reading a result needs it. */
export interface RouterDecoder {
  events(logs: Log[]): RouterEvent[];
  revertReason(data: Hex | null): string | null;
}

/** A transfer after the sender's news of one of its tries. The same object if the news changes nothing. */
export function followReport(transfer: Transfer, report: IntentReport, router: RouterDecoder, now: number): Transfer {
  // Success of any try wins, even over `failed`: a reorg can bring back a try that we had given up.
  if (report.state === 'succeeded') {
    const { txHash, blockNumber, final } = report;
    const settlement = { ...classifyOutcome(router.events(report.logs), transfer.nonce), txHash, blockNumber, final };
    return { ...confirmed(transfer, settlement, now), intentKey: report.key, submittedAt: transfer.submittedAt ?? now };
  }
  if (report.key !== transfer.intentKey) return transfer;

  const unsettled = { ...transfer, ...UNSETTLED };
  const idle = requeued(transfer, now);
  switch (report.state) {
    case 'queued':
      return { ...unsettled, status: 'attested', ethTxHash: null, waitingFor: report.waitingFor };
    case 'sent': {
      const { txHash: ethTxHash, waitingFor } = report;
      return { ...unsettled, status: 'submitted', ethTxHash, waitingFor, submittedAt: transfer.submittedAt ?? now };
    }
    case 'reverted': {
      const { txHash } = report;
      const submittedAt = transfer.submittedAt ?? (txHash && now);
      return { ...idle, ethTxHash: txHash, submittedAt, setback: { reason: router.revertReason(report.data), txHash } };
    }
    case 'too_costly':
      return { ...idle, waitingFor: waitFor(null, 'gas_limit', `needs ${report.gas} gas`, now) };
    case 'dropped':
      if (report.cause !== 'invalid') return idle;
      return { ...idle, setback: { reason: 'the node refuses the transaction as invalid', txHash: null } };
  }
}

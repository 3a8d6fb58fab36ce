import type { JobProgress } from '../../application/cctp/read-relays.js';
import { iso, isoOrNull } from '../../application/iso.js';
import { decimal } from '../../domain/bigint.js';
import { SOURCE_DOMAINS } from '../../domain/cctp/domains.js';
import { NEXT_STEPS, nextStepAfter } from '../../domain/cctp/next-steps.js';
import { WAIT_CODES } from '../../domain/cctp/wait-codes.js';
import { printable } from '../../domain/text.js';

export function formatStatus({ job, waitingFor, transfers }: JobProgress): string {
  const chain = SOURCE_DOMAINS.get(job.sourceDomain)?.name ?? 'an unknown chain';
  const nextStep = waitingFor ? NEXT_STEPS[waitingFor.code] : nextStepAfter(job);
  const fields: [string, string | null | undefined][] = [
    ['Burn', `${job.txHash} on ${chain} (domain ${job.sourceDomain})`],
    ['Posted', iso(job.createdAt)],
    ['Status', job.outcome ? `${job.status}, ${job.outcome}` : job.status],
    ...transfers.map(({ transfer, waitingFor }): [string, string] => {
      const { id, amount, status, outcome, error, finalized } = transfer;
      const notes = [status, outcome, error, waitingFor?.code, finalized && 'final'].filter(Boolean);
      return ['Transfer', `${id}: ${decimal(amount, 6)} USDC, ${notes.join(', ')}`];
    }),
    ['Ethereum', job.ethTxHash],
    ['Cause', waitingFor ? `${waitingFor.code}: ${WAIT_CODES[waitingFor.code]}` : job.error],
    ['Detail', waitingFor?.detail],
    ['Since', waitingFor && iso(waitingFor.since)],
    ['Expected', waitingFor && isoOrNull(waitingFor.expectedBy)],
    ['Next step', nextStep.replace('<hash>', job.txHash)],
  ];
  return fields.flatMap(([name, text]) => (text ? `${name.padEnd(10)} ${printable(text, 1000)}` : [])).join('\n');
}

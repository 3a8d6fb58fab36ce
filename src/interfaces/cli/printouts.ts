import type { JobProgress } from '../../application/cctp/read-relays.js';
import type { Diagnosis } from '../../application/diagnosis.js';
import { iso, isoOrNull } from '../../application/listing.js';
import { decimal } from '../../domain/bigint.js';
import { chainNameOf } from '../../domain/cctp/chains.js';
import { SOURCE_DOMAINS } from '../../domain/cctp/domains.js';
import { NEXT_STEPS, nextStepAfter } from '../../domain/cctp/next-steps.js';
import { DEFAULT_ROUTE, viewOf } from '../../domain/cctp/transfer.js';
import { WAIT_CODES } from '../../domain/cctp/wait-codes.js';
import { printable } from '../../domain/text.js';

export function formatStatus({ job, waitingFor, transfers }: JobProgress): string {
  const chain = SOURCE_DOMAINS.get(job.sourceDomain)?.name ?? 'an unknown chain';
  const nextStep = waitingFor ? NEXT_STEPS[waitingFor.code] : nextStepAfter(job);
  const fields: [string, string | null | undefined][] = [
    ['Burn', `${job.txHash} on ${chain} (domain ${job.sourceDomain})`],
    ['Posted', iso(job.createdAt)],
    ...job.claims.map(({ client, reference }): [string, string] => [
      'Client',
      reference ? `${client}: ${reference}` : client,
    ]),
    ['Status', job.outcome ? `${job.status}, ${job.outcome}` : job.status],
    ...transfers.map(({ transfer, waitingFor }): [string, string] => {
      const { id, amount, route, chainId } = transfer;
      const { status, outcome, error, finalized } = viewOf(transfer);
      const notes = [status, outcome, error, waitingFor?.code, finalized && 'final'].filter(Boolean);
      return [
        'Transfer',
        `${id}: ${decimal(amount, 6)} USDC, ${notes.join(', ')} (route ${route}, to ${chainNameOf(chainId)})`,
      ];
    }),
    [transfers.every(({ transfer }) => transfer.route === DEFAULT_ROUTE) ? 'Ethereum' : 'Relay', job.ethTxHash],
    ['Cause', waitingFor ? `${waitingFor.code}: ${WAIT_CODES[waitingFor.code]}` : job.error],
    ['Detail', waitingFor?.detail],
    ['Since', waitingFor && iso(waitingFor.since)],
    ['Expected', waitingFor && isoOrNull(waitingFor.expectedBy)],
    ['Next step', nextStep.replace('<hash>', job.txHash)],
  ];
  return fields.flatMap(([name, text]) => (text ? `${name.padEnd(10)} ${printable(text, 1000)}` : [])).join('\n');
}

export function formatFindings(diagnoses: Diagnosis[]): string {
  const lines = diagnoses.flatMap((diagnosis) => [
    `${diagnosis.verdict.toUpperCase().padEnd(4)}  ${diagnosis.subject}: ${printable(diagnosis.text, 1000)}`,
    ...(diagnosis.verdict === 'ok' ? [] : [`      → ${diagnosis.remedy}`]),
  ]);
  const count = (verdict: Diagnosis['verdict']) =>
    diagnoses.filter((diagnosis) => diagnosis.verdict === verdict).length;
  return [...lines, '', `${count('fail')} to mend, ${count('warn')} to look at, ${count('ok')} well.`].join('\n');
}

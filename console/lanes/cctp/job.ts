import { read } from '../../kit/api.js';
import type { Child } from '../../kit/dom.js';
import { chainName, hash, onChain } from '../../kit/explorer.js';
import { dateTime, usdc } from '../../kit/format.js';
import type { JobTimeline } from '../../kit/types.js';
import { ago, card, columns, facts, heading, muted } from '../../kit/widgets.js';
import { jobButtons } from './actions.js';
import { burnUrl, sourceName } from './sources.js';
import { statusBadge } from './status.js';
import { timeline } from './timeline.js';
import { transferCard } from './transfer.js';
import { explainJob } from './why.js';

export async function jobView(id: string, query: URLSearchParams): Promise<Child> {
  const job = await read<JobTimeline>(`admin/jobs/${encodeURIComponent(id)}`, {
    sourceDomain: query.get('sourceDomain'),
  });
  const { txHash, sourceDomain, chainId, amount, ethTxHash, transfers } = job;
  const source = sourceName(sourceDomain);
  const details = facts({
    [`Burn on ${source}`]: hash(txHash, { url: burnUrl(sourceDomain, txHash, chainId), whole: true }),
    [`Relay on ${chainName(chainId)}`]: ethTxHash ? onChain(chainId, 'tx', ethTxHash, true) : muted('None'),
    Router: onChain(chainId, 'address', job.router, true),
    Posted: dateTime(job.createdAt),
    Trace: job.traceId && hash(job.traceId, { whole: true }),
  });
  return [
    heading(
      [`${amount === null ? 'A burn' : usdc(amount)} from ${source} `, statusBadge(job.status)],
      [hash(txHash), ', posted ', ago(job.createdAt)],
      jobButtons(job),
    ),
    explainJob(job),
    columns(card('Timeline', null, timeline(job)), card('Job', `Domain ${sourceDomain}`, details)),
    transfers.map((transfer, index) =>
      transferCard(
        transfer,
        transfers.length > 1 ? `Transfer ${index + 1} of ${transfers.length}` : 'Transfer',
        chainId,
      ),
    ),
  ];
}

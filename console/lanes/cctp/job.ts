import { read } from '../../kit/api.js';
import { h, type Child } from '../../kit/dom.js';
import { hash, onChain } from '../../kit/explorer.js';
import { dateTime, usdc } from '../../kit/format.js';
import type { JobTimeline, TransferStory } from '../../kit/types.js';
import { ago, badge, card, columns, facts, heading, muted, quoted } from '../../kit/widgets.js';
import { jobButtons } from './actions.js';
import { burnUrl, sourceName } from './sources.js';
import { statusBadge } from './status.js';
import { timeline } from './timeline.js';
import { titleOf, totalOf } from './title.js';
import { transferCard } from './transfer.js';
import { explainJob } from './why.js';

/** Gives a row to each chain that the job pays, with the latest transaction of each transfer there. */
function relays({ transfers }: JobTimeline): Record<string, Child> {
  const row = (chain: string): [string, Child] => {
    const links = transfers
      .filter((transfer) => transfer.chain === chain)
      .flatMap(({ chainId, destinationTxHash: txHash }) =>
        txHash ? h('div', {}, onChain(chainId, 'tx', txHash, true)) : [],
      );
    return [`Relay on ${chain}`, links.length > 0 ? links : muted('None')];
  };
  return Object.fromEntries(transfers.map(({ chain }) => row(chain)));
}

function payeeOf({ outcome, chain }: TransferStory): string {
  if (outcome === 'fallback') return `to the fallback recipient on ${chain}`;
  if (outcome === 'operator_routed') return `to the router’s operator on ${chain}`;
  return outcome === 'forwarded' ? `to xReserve on ${chain}` : `on ${chain}`;
}

/** Gives a row to what has arrived, after fees, and one to what has not. */
function deliveries({ transfers }: JobTimeline): Record<string, Child> {
  const arrived = transfers.filter(({ status }) => status === 'confirmed');
  const rest = transfers.filter(({ status }) => status !== 'confirmed');
  const amountOf = ({ amount, amountReceived }: TransferStory) =>
    amountReceived === null ? `Up to ${usdc(amount)}` : usdc(amountReceived);
  const lines = arrived.map((transfer) => h('div', {}, amountOf(transfer), muted(` ${payeeOf(transfer)}`)));
  return { Delivered: lines.length > 0 ? lines : null, 'Not delivered': rest.length > 0 ? totalOf(rest) : null };
}

function clientsOf({ clients }: JobTimeline): Child {
  if (clients.length === 0) return null;
  return clients.map(({ client, reference }) =>
    h('div', {}, client, reference === null ? muted(', with no reference') : [muted(', as '), quoted(reference)]),
  );
}

export async function jobView(id: string, query: URLSearchParams): Promise<Child> {
  const job = await read<JobTimeline>(`admin/jobs/${encodeURIComponent(id)}`, {
    sourceDomain: query.get('sourceDomain'),
  });
  const { txHash, sourceDomain, chainId, transfers } = job;
  const source = sourceName(sourceDomain);
  const details = facts({
    [`Burn on ${source}`]: hash(txHash, { url: burnUrl(sourceDomain, txHash, chainId), whole: true }),
    ...relays(job),
    ...deliveries(job),
    Posted: dateTime(job.createdAt),
    Clients: clientsOf(job),
    Trace: job.traceId && hash(job.traceId, { whole: true }),
  });
  const isFinal = job.status === 'confirmed' && job.transfers.every(({ finalized }) => finalized);
  return [
    heading(
      [`${titleOf(job)} `, statusBadge(job.status), isFinal && [' ', badge('good', 'Final')]],
      [hash(txHash), ', posted ', ago(job.createdAt)],
      jobButtons(job),
    ),
    explainJob(job),
    columns(card('Timeline', null, timeline(job)), card('Job', `Domain ${sourceDomain}`, details)),
    transfers.map((transfer, index) =>
      transferCard(transfer, transfers.length > 1 ? `Transfer ${index + 1} of ${transfers.length}` : 'Transfer'),
    ),
  ];
}

import { plural, usdc } from '../../kit/format.js';
import type { JobTimeline, TransferStory } from '../../kit/types.js';
import { sourceName } from './sources.js';

export const totalOf = (transfers: TransferStory[]): string =>
  usdc(String(transfers.reduce((total, { amount }) => total + BigInt(amount), 0n)));

/** Names a job, or some of its transfers, as in `5.00 USDC from Base to Arbitrum`. */
export function titleOf(job: JobTimeline, transfers = job.transfers): string {
  const from = `from ${sourceName(job.sourceDomain)}`;
  const [first, ...others] = new Set(transfers.map(({ chain }) => chain));
  // The amount and the destination are unknown until a burn is attested.
  if (first === undefined) return `A burn ${from}`;
  return `${totalOf(transfers)} ${from} to ${others.length === 0 ? first : plural(others.length + 1, 'chain')}`;
}

import { z } from 'zod';
import type { Transfer } from '../../world.js';
import { request, watch } from '../api.js';
import { bold, cyan, dim, print, shorten } from '../terminal.js';
import type { RouteName } from './routes.js';
import type { Story } from './stories.js';

const jobSchema = z.object({
  status: z.string(),
  outcome: z.string().nullable(),
  error: z.string().nullable(),
  ethTxHash: z.string().nullable(),
  attestedAt: z.string().nullable(),
  submittedAt: z.string().nullable(),
});
export type Job = z.infer<typeof jobSchema>;

const RECEIVERS: Record<RouteName, string> = {
  default: 'the router on Ethereum',
  payouts: 'Circle’s transmitter on Arbitrum',
  vault: 'the vault on Arbitrum',
};

/** Prints each step of a burn's job until it ends, after posting it if asked to. Throws if it is late. */
export async function follow(
  api: string,
  { sourceDomain, txHash }: Transfer,
  { route, posted }: Story,
  signal: AbortSignal,
): Promise<Job> {
  const started = Date.now();
  const shown = new Set<string>();
  const show = (step: string, detail: string) => {
    if (shown.has(step)) return;
    shown.add(step);
    const elapsed = `${((Date.now() - started) / 1000).toFixed(1)} s`;
    print(`  ${dim(elapsed.padStart(7))}  ${cyan(step.padEnd(10))} ${detail}`);
  };

  show('burned', `on Base in ${shorten(txHash)}`);
  if (posted) {
    const body = JSON.stringify({ sourceDomain, txHash });
    const { status } = await request(`${api}/relay`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
    });
    if (status === 404) throw new Error('The service has no POST /relay');
    // The service also follows Base, and may be the quicker.
    show('pending', status === 201 ? 'POST /relay created the job' : 'POST /relay found the job already made');
  }

  return watch(`${api}/relay/${txHash}`, jobSchema, signal, (job) => {
    show('pending', 'no POST: the service saw the burn on Base');
    // A status can come and go between two polls; its timestamp stays.
    if (job.status === 'polling') show('polling', 'waiting for Iris to attest the burn');
    if (job.attestedAt) show('attested', 'Iris signed the message');
    if (job.submittedAt) show('submitted', `to ${RECEIVERS[route]} in ${shorten(job.ethTxHash ?? '')}`);
    const hasEnded = job.status === 'confirmed' || job.status === 'failed';
    if (hasEnded) show(job.status, bold(job.outcome ?? job.error ?? ''));
    return hasEnded;
  });
}

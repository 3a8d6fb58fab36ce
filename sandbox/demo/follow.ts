import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Transfer } from '../world.js';
import { bold, cyan, dim, print, shorten } from './terminal.js';

/** Keeps under the API's limit of ten requests a second. */
const POLL_MS = 150;
const DEADLINE_MS = 60_000;

const jobSchema = z.object({
  status: z.string(),
  outcome: z.string().nullable(),
  error: z.string().nullable(),
  ethTxHash: z.string().nullable(),
  attestedAt: z.string().nullable(),
  submittedAt: z.string().nullable(),
});
export type Job = z.infer<typeof jobSchema>;

/** Posts a burn to the service and prints each step of its job, until the job ends. Throws if it is late. */
export async function follow(api: string, { sourceDomain, txHash }: Transfer, signal: AbortSignal): Promise<Job> {
  const started = Date.now();
  const shown = new Set<string>();
  const show = (step: string, detail: string) => {
    if (shown.has(step)) return;
    shown.add(step);
    const elapsed = `${((Date.now() - started) / 1000).toFixed(1)} s`;
    print(`  ${dim(elapsed.padStart(7))}  ${cyan(step.padEnd(10))} ${detail}`);
  };

  show('burned', `on Base in ${shorten(txHash)}`);
  const body = JSON.stringify({ sourceDomain, txHash });
  await request(`${api}/relay`, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
  show('pending', 'POST /relay created the job');

  while (Date.now() < started + DEADLINE_MS) {
    await sleep(POLL_MS, undefined, { signal });
    const job = jobSchema.parse(await request(`${api}/relay/${txHash}`));
    // A status can come and go between two polls; its timestamp stays.
    if (job.status === 'polling') show('polling', 'waiting for Iris to attest the burn');
    if (job.attestedAt) show('attested', 'Iris signed the message');
    if (job.submittedAt) show('submitted', `to the router on Ethereum in ${shorten(job.ethTxHash ?? '')}`);
    if (job.status === 'confirmed' || job.status === 'failed') {
      show(job.status, bold(job.outcome ?? job.error ?? ''));
      return job;
    }
  }
  throw new Error(`The transfer did not end within ${DEADLINE_MS / 1000} s`);
}

async function request(url: string, init: RequestInit = {}): Promise<unknown> {
  const response = await fetch(url, { ...init, signal: AbortSignal.timeout(10_000) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return response.json();
}

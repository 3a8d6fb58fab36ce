import { NEXT_STEPS } from '../../domain/cctp/next-steps.js';
import { WAIT_CODES, type WaitCode } from '../../domain/cctp/wait-codes.js';
import { fail, ok, warn, type Finding } from '../finding.js';
import { iso } from '../iso.js';
import type { CctpContext } from './context.js';
import type { Iris } from './iris.js';
import type { Cooldown } from './stores.js';

const BASE_DOMAIN = 6;
const ROUTINE_WAITS: WaitCode[] = ['attestation', 'burn_not_found', 'queue', 'mining', 'retry'];
const WEBHOOK_PATIENCE_MS = 300_000;

/** During a cool-down Iris is left alone, as any request may lengthen the block. */
export async function diagnoseIris(iris: Iris, cooldown: Cooldown | null): Promise<Finding> {
  const shareNothing = 'Work resumes by itself. If it recurs, lower IRIS_RATE_LIMIT_PER_SECOND or use another address.';
  if (cooldown) return warn('Iris', `it has rate-limited us until ${iso(cooldown.until)}`, shareNothing);
  const answer = await iris.messages({ sourceDomain: BASE_DOMAIN, txHash: `0x${'0'.repeat(64)}` });
  if (answer.kind === 'rate_limited') return warn('Iris', 'it is rate-limiting this address', shareNothing);
  if (answer.kind !== 'error') return ok('Iris', 'answers');
  return fail('Iris', answer.detail, "Check IRIS_API_URL, the way out of this network, and Circle's status page.");
}

export async function diagnoseJobs(
  context: Pick<CctpContext, 'index' | 'deployment'>,
  now: number,
): Promise<Finding[]> {
  const [waits, webhooks] = await Promise.all([
    context.index.waits(context.deployment, now),
    context.index.webhookBacklog(),
  ]);
  const findings = waits
    .filter(({ code }) => !ROUTINE_WAITS.includes(code))
    .map(({ code, jobs, oldestSince }) =>
      warn('Jobs', `${jobs} waiting for ${code} since ${iso(oldestSince)}. ${WAIT_CODES[code]}`, NEXT_STEPS[code]),
    );
  if (findings.length === 0) findings.push(ok('Jobs', 'none is held'));
  if (webhooks.oldestAt !== null && now - webhooks.oldestAt > WEBHOOK_PATIENCE_MS) {
    const text = `${webhooks.events} undelivered, the oldest from ${iso(webhooks.oldestAt)}`;
    findings.push(warn('Webhooks', text, 'Check that the receiver at WEBHOOK_URL answers with 2xx.'));
  }
  return findings;
}

import { CANCELLED } from '../../domain/cctp/job.js';
import type { Transfer } from '../../domain/cctp/transfer.js';
import type { Logger } from '../runtime.js';
import type { CctpContext } from './context.js';
import type { TransferChange } from './save-changes.js';

/** Tells logs, traces and metrics what has become of a transfer. Call it after the commit. */
export function reportChange({ log, tracer, metrics }: CctpContext, change: TransferChange): void {
  const { before, after } = change;
  const step = stepOf(change);
  if (!step) return;
  const { id, burnTxHash, status, outcome, ethTxHash, waitingFor } = after;
  const attributes = {
    'xrelay.transfer_id': id,
    'xrelay.tx_hash': burnTxHash,
    'xrelay.status': status,
    'xrelay.outcome': outcome,
    'xrelay.eth_tx_hash': ethTxHash,
    'xrelay.waiting_for': waitingFor?.code ?? null,
  };
  const error = step.name === 'relay.fail' ? after.error : null;
  tracer.span(step.name, { parent: after.traceparent, startedAt: step.since, attributes, error }, () =>
    logChange(log, change),
  );

  const observe = (stage: 'submission' | 'confirmation', from: number | null, to: number | null) => {
    if (from !== null && to !== null) metrics.stage({ stage }, (to - from) / 1000);
  };
  if (before.submittedAt === null) observe('submission', after.attestedAt, after.submittedAt);
  if (before.confirmedAt === null) observe('confirmation', after.submittedAt, after.confirmedAt);
  if (status === before.status) return;
  if (status === 'confirmed') metrics.ended({ outcome: outcome ?? 'unknown' });
  if (status === 'failed') metrics.ended({ outcome: after.error === CANCELLED ? 'cancelled' : 'failed' });
}

/** Null for a re-check that found nothing new, which must leave no span. */
function stepOf({ before, after }: TransferChange): { name: string; since?: number } | null {
  const became = (status: Transfer['status']) => after.status === status && before.status !== status;
  if (became('confirmed')) return { name: 'relay.confirm', since: after.submittedAt ?? after.attestedAt };
  if (became('failed') || after.retries > before.retries) return { name: 'relay.fail' };
  if (before.status === 'confirmed') return after.status === 'confirmed' ? null : { name: 'relay.reorg' };
  if (after.tries > before.tries)
    return { name: 'relay.submit', since: before.waitingFor?.since ?? before.dueAt ?? undefined };
  if (after.ethTxHash && after.ethTxHash !== before.ethTxHash) return { name: 'relay.broadcast' };
  return after.waitingFor && after.waitingFor.code !== before.waitingFor?.code ? { name: 'relay.wait' } : null;
}

/** Operators match on these lines, so their wording is public interface. */
function logChange(log: Logger, { before, after }: TransferChange): void {
  const burn = after.burnTxHash;
  if (after.ethTxHash && after.ethTxHash !== before.ethTxHash && (after.intentKey ?? after.setback?.txHash)) {
    log.info(`Submitted tx ${after.ethTxHash} for ${burn}`);
  }
  if (after.status === 'confirmed' && before.status !== 'confirmed') {
    if (after.recovered) log.warn(`Nonce-consumed recovery used for ${burn}`);
    if (after.outcome === 'operator_routed') log.warn(`Operator-routed for ${burn} (empty or malformed hookData)`);
    log.info(`Relay confirmed: ${burn} → ${after.outcome ?? 'unknown'}`);
  }
  if (before.status === 'confirmed' && after.status !== 'confirmed') {
    log.warn(`Relay of ${burn} was reorged out, and is ${after.status} again`);
  }
  if (after.retries > before.retries || (after.status === 'failed' && before.status !== 'failed')) {
    log.error(`Submission failed for ${burn}: ${after.error ?? 'unknown'}`);
  } else if (after.waitingFor && after.waitingFor.code !== before.waitingFor?.code) {
    const { code, detail } = after.waitingFor;
    log.warn(`Relay of ${burn} is waiting for ${code}${detail ? `: ${detail}` : ''}`);
  }
}

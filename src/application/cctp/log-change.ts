import type { Logger } from '../runtime.js';
import type { TransferChange } from './save-changes.js';

/** Operators match on these lines, so their wording is public interface. Call it after the commit. */
export function logChange(log: Logger, { before, after }: TransferChange): void {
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

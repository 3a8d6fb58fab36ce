import { age, dateTime } from '../../kit/format.js';
import type { JobTimeline, WaitingFor } from '../../kit/types.js';
import { callout, line, nextStep } from '../../kit/waits.js';
import { quoted } from '../../kit/widgets.js';
import { OUTCOMES } from './status.js';
import { waitOf } from './waits.js';

export function explainWait(code: string, waiting?: WaitingFor, error?: string | null): HTMLElement {
  const { tone, title, cause, next } = waitOf(code);
  const said = [...new Set([waiting?.detail, error])].flatMap((text) => (text ? line(quoted(text)) : []));
  return callout(
    tone,
    waiting ? `${title}, for ${age(waiting.since)}` : title,
    line(cause, waiting?.expectedBy && ` Expected to end by ${dateTime(waiting.expectedBy)}.`),
    said,
    nextStep(next),
  );
}

function afterFailure(error: string | null): string {
  if (error === 'cancelled') return 'An operator cancelled it. Retry it to start again.';
  if (error === 'attestation_timeout') return 'Check the hash and domain on the source chain, then retry.';
  return 'Retry once the cause is mended. A burn that is not addressed to this router will fail again.';
}

/** Why the job is where it is, and what to do about it. */
export function explainJob({ status, waitingFor, outcome, error, transfers }: JobTimeline): HTMLElement {
  if (waitingFor) return explainWait(waitingFor.code, waitingFor, error);
  if (status === 'failed') return callout('bad', 'Failed', error && line(quoted(error)), nextStep(afterFailure(error)));
  const unknown = { tone: 'good', title: 'Settled', meaning: 'Someone else’s transaction settled it.' } as const;
  const { tone, title, meaning } = outcome ? OUTCOMES[outcome] : unknown;
  const final = transfers.every(({ finalized }) => finalized);
  return callout(tone, title, line(meaning, final ? ' It is final.' : ' Until it is final, a reorg can undo it.'));
}

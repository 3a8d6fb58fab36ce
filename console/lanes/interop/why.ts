import type { VNode } from 'preact';
import type { Child } from '../../kit/dom.js';
import { age } from '../../kit/format.js';
import type { InteropMessageDetail, InteropStatus, InteropWaitingFor } from '../../kit/types.js';
import { callout, line, nextStep } from '../../kit/waits.js';
import { quoted } from '../../kit/widgets.js';
import { messageLink, STATUS_TONES } from './labels.js';
import { WAITS } from './waits.js';

const AFTER_ENDING: Partial<Record<InteropStatus, string>> = {
  skipped: 'Add its destination to xrelay.yaml, or raise interop.maxGas and retry it.',
  orphaned: 'Nothing. It starts again if its transaction is mined again.',
};

function explainWait({ code, detail, since }: InteropWaitingFor, prefix = ''): VNode {
  const { tone, title, cause, next } = WAITS[code];
  const said = detail !== null && line(code === 'order' ? messageLink(detail) : quoted(detail));
  return callout(tone, `${prefix}${title}, for ${age(since)}`, line(cause), said, nextStep(next));
}

export function why({ status, error, waitingFor, refund, recovery }: InteropMessageDetail): Child {
  if (waitingFor) return explainWait(waitingFor);
  if (refund?.waitingFor) return explainWait(refund.waitingFor, 'Refund: ');
  if (refund?.error) {
    const next = 'Retry it once the provider has deposited, and before the receipt expires.';
    return callout('bad', 'The refund failed', line(quoted(refund.error)), nextStep(next));
  }
  const next = recovery?.advice ?? AFTER_ENDING[status];
  return next && callout(STATUS_TONES[status], 'Not relayed', error && line(quoted(error)), nextStep(next));
}

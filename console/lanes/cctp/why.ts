import type { VNode } from 'preact';
import type { Child } from '../../kit/dom.js';
import { age, dateTime } from '../../kit/format.js';
import type { JobTimeline, TransferStory, WaitingFor } from '../../kit/types.js';
import { callout, line, nextStep } from '../../kit/waits.js';
import { quoted } from '../../kit/widgets.js';
import { walletsLink } from './routes.js';
import { endingOf, isWrapper } from './status.js';
import { totalOf } from './title.js';
import { waitOf } from './waits.js';

/** Says where the transfers wait, since a pause or an empty wallet is one chain's. */
function places(held: TransferStory[]): VNode[] {
  const distinct = new Map(held.map((transfer) => [`${transfer.route} ${transfer.chainId}`, transfer]));
  return [...distinct.values()].map(({ route, chainId, gasToken, waitingFor }) =>
    line(
      `On route ${route}, to `,
      walletsLink(chainId),
      waitingFor?.code === 'funds' && `, where gas is paid in ${gasToken}`,
      '.',
    ),
  );
}

function expectedEnd(expectedBy: string): string {
  const isOverdue = Date.parse(expectedBy) < Date.now();
  return ` It ${isOverdue ? 'was' : 'is'} expected to end by ${dateTime(expectedBy)}.`;
}

/** A check that is further off than this is named, because the cause may pass well before it is seen to. */
const SOON_MS = 10_000;

function nextCheck(held: TransferStory[]): Child {
  const [at] = held.flatMap(({ nextCheckAt }) => nextCheckAt ?? []).sort();
  const isFarOff = at !== undefined && Date.parse(at) - Date.now() > SOON_MS;
  return isFarOff && line(`That was so at the last check. The next check is at ${dateTime(at)}.`);
}

export function explainWait(
  code: string,
  waiting?: WaitingFor,
  error?: string | null,
  transfers: TransferStory[] = [],
): VNode {
  const { tone, title, cause, next } = waitOf(code);
  const held = transfers.filter(({ waitingFor }) => waitingFor?.code === code);
  return callout(
    tone,
    waiting ? `${title}, for ${age(waiting.since)}` : title,
    line(cause, waiting?.expectedBy && expectedEnd(waiting.expectedBy)),
    held.length > 0 && held.length < transfers.length && line(`Only ${totalOf(held)} of the job waits for this.`),
    places(held),
    waiting?.detail && line(quoted(waiting.detail)),
    error && error !== waiting?.detail && line('An earlier try ended with ', quoted(error)),
    nextCheck(held),
    nextStep(next),
  );
}

function afterFailure(error: string | null, isAttested: boolean): string {
  if (error === 'cancelled') return 'An operator cancelled it. Retry it to start again.';
  if (error === 'attestation_timeout') return 'Check the hash and domain on the source chain, then retry.';
  if (error === 'displaced' && isAttested)
    return 'MAX_OPEN_JOBS was reached while no list or client admitted it. To deliver it anyway, release it.';
  if (error === 'displaced') return 'MAX_OPEN_JOBS was reached before Iris knew the hash. If the burn is real, retry.';
  return 'Retry once the cause is mended. A burn that no route takes will fail again.';
}

/** Explains why the job is in its present state, and what the operator can do about it. */
export function explainJob({ status, waitingFor, outcome, error, transfers }: JobTimeline): VNode {
  if (waitingFor) return explainWait(waitingFor.code, waitingFor, error, transfers);
  if (status === 'failed')
    return callout('bad', 'Failed', error && line(quoted(error)), nextStep(afterFailure(error, transfers.length > 0)));
  const unknown = { tone: 'good', title: 'Settled', meaning: 'Someone else’s transaction settled it.' } as const;
  const skipsAction = transfers.some((transfer) => transfer.outcome === 'minted' && isWrapper(transfer.kind));
  const { tone, title, meaning } = outcome ? endingOf(outcome, skipsAction) : unknown;
  const final = transfers.every(({ finalized }) => finalized);
  return callout(tone, title, line(meaning, final ? ' It is final.' : ' Until it is final, a reorg can undo it.'));
}

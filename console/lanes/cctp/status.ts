import { words } from '../../kit/format.js';
import type { JobStatus, RelayJob, RouteKind } from '../../kit/types.js';
import { badge, type Tone } from '../../kit/widgets.js';

export const STATUS_TONES: Record<JobStatus, Tone> = {
  pending: 'plain',
  polling: 'plain',
  attested: 'busy',
  submitted: 'busy',
  confirmed: 'good',
  failed: 'bad',
};

type Outcome = NonNullable<RelayJob['outcome']>;

interface Ending {
  tone: Tone;
  title: string;
  meaning: string;
}

const OUTCOMES: Record<Outcome, Ending> = {
  forwarded: { tone: 'good', title: 'Forwarded', meaning: 'The USDC went to xReserve, for the remote recipient.' },
  fallback: {
    tone: 'warn',
    title: 'Fell back',
    meaning: 'xReserve refused the deposit, so the USDC went to the fallback recipient.',
  },
  operator_routed: {
    tone: 'bad',
    title: 'Routed to the operator',
    meaning: 'The burn’s hookData was empty or malformed, so the USDC went to the router’s operator wallet.',
  },
  minted: { tone: 'good', title: 'Minted', meaning: 'The USDC was minted to the recipient.' },
  executed: { tone: 'good', title: 'Executed', meaning: 'The USDC was minted, and the wrapper’s call succeeded.' },
};

const ACTION_SKIPPED: Ending = {
  tone: 'warn',
  title: 'Minted without its action',
  meaning:
    'The USDC was minted to the recipient, but the wrapper’s action did not run and never will. ' +
    'Someone called the transmitter directly, or an operator released a failing hook.',
};

export const isWrapper = (kind: RouteKind | undefined): boolean => kind === 'wrapper' || kind === 'hook-wrapper';

/** A mint is all that a plain route promises, but on a wrapper's route it is only half of what the burn asked for. */
export const endingOf = (outcome: Outcome, onWrapper: boolean): Ending =>
  outcome === 'minted' && onWrapper ? ACTION_SKIPPED : OUTCOMES[outcome];

export const statusBadge = (status: JobStatus) => badge(STATUS_TONES[status], words(status));

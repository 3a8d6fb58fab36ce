import { words } from '../../kit/format.js';
import type { JobStatus, RelayJob } from '../../kit/types.js';
import { badge, type Tone } from '../../kit/widgets.js';

export const STATUS_TONES: Record<JobStatus, Tone> = {
  pending: 'plain',
  polling: 'plain',
  attested: 'busy',
  submitted: 'busy',
  confirmed: 'good',
  failed: 'bad',
};

export const OUTCOMES: Record<NonNullable<RelayJob['outcome']>, { tone: Tone; title: string; meaning: string }> = {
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
};

export const statusBadge = (status: JobStatus) => badge(STATUS_TONES[status], words(status));

import type { Hex } from '../hex.js';

export const OUTCOMES = ['forwarded', 'fallback', 'operator_routed'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** The logs of a receipt that matter, in order: the router's own, and the transmitter's about the router. */
export type RouterEvent = { kind: 'received' | 'recovered'; nonce: Hex } | { kind: 'outcome'; outcome: Outcome };

export interface Classification {
  outcome: Outcome | null;
  /** Someone had already minted through the transmitter, and the router paid from its balance. */
  recovered: boolean;
}

/** One transaction can settle several transfers, and most outcome logs carry no nonce, so position decides. */
export function classifyOutcome(events: RouterEvent[], nonce: Hex): Classification {
  const start = events.findIndex((event) => event.kind !== 'outcome' && event.nonce === nonce);
  const outcomes = events.slice(start + 1).filter((event) => event.kind === 'outcome');
  const certain = start >= 0 || outcomes.length === 1;
  return { outcome: (certain ? outcomes[0]?.outcome : null) ?? null, recovered: events[start]?.kind === 'recovered' };
}

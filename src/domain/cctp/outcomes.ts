export const OUTCOMES = ['forwarded', 'fallback', 'operator_routed', 'minted', 'executed'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What the logs of a settling transaction say of one transfer. */
export interface Classification {
  outcome: Outcome | null;
  /** Someone had already minted through the transmitter, and the router paid from its balance. */
  recovered: boolean;
  /** The USDC that arrived after all fees, or null if the logs did not say. */
  received: bigint | null;
}

/**
 * Why a relay would succeed and yet not do what its burn asks, which cannot be undone. An XReserveRouter then pays the
 * fallback recipient, and a hook wrapper mints without running the hook. A simulation says whether that would happen.
 * xReserve's causes only explain it, or stand in for it on a node that cannot simulate.
 */
export const FALLBACK_CAUSES = {
  unregistered: 'xReserve does not know the remote domain',
  blocklisted: 'xReserve has blocklisted the recipient',
  paused: 'xReserve is paused',
  domain_paused: 'deposits to the remote domain are paused',
  no_token: 'the remote domain has no USDC token',
  gateway_paused: "Circle's gateway is paused",
  denylisted: "Circle's gateway refuses xReserve",
  unknown: 'a simulation shows that the deposit would fail',
  hook: 'the hook reverts',
} as const;
export type FallbackCause = keyof typeof FALLBACK_CAUSES;

/** Says whether a fallback's cause will not pass, in which case waiting would only keep the user from their money. */
export const isLasting = (cause: FallbackCause): boolean => cause === 'unregistered' || cause === 'blocklisted';

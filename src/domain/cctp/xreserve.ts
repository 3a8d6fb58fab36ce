import { max, min } from '../bigint.js';
import { type Address, byteLength, type Hex, readUint, slice, wordToAddress } from '../hex.js';
import type { Burn } from './message.js';
import type { Classification, Outcome } from './outcomes.js';

export const ROUTER_VARIANTS = ['forwarded', 'spec', 'relay-fee'] as const;
export type RouterVariant = (typeof ROUTER_VARIANTS)[number];

/** A burn's hookData, as the router reads it. */
export interface ForwardParams {
  fallbackRecipient: Address;
  remoteDomain: number;
  remoteRecipient: Hex;
  maxFee: bigint;
  /** The most that a relayer may take as its fee. It is zero in the hookData layouts that have no relay fee. */
  relayMaxFee: bigint;
  hookData: Hex;
}

/** Decodes hookData as Solidity does. It gives null where the router would send the money to its operator. */
export function decodeForwardParams(data: Hex, variant: RouterVariant): ForwardParams | null {
  const size = BigInt(byteLength(data));
  const word = (offset: bigint) => readUint(data, Number(offset));
  const headBytes = variant === 'relay-fee' ? 192n : 160n;
  if (size < 32n) return null;
  const tuple = word(0n);
  if (tuple + headBytes > size) return null;

  const fallbackRecipient = wordToAddress(slice(data, Number(tuple), 32));
  const remoteDomain = word(tuple + 32n);
  const inner = tuple + word(tuple + headBytes - 32n);
  if (!fallbackRecipient || remoteDomain >= 2n ** 32n || inner + 32n > size) return null;
  if (inner + 32n + word(inner) > size) return null;
  return {
    fallbackRecipient,
    remoteDomain: Number(remoteDomain),
    remoteRecipient: slice(data, Number(tuple) + 64, 32),
    maxFee: word(tuple + 96n),
    relayMaxFee: variant === 'relay-fee' ? word(tuple + 128n) : 0n,
    hookData: slice(data, Number(inner) + 32, Number(word(inner))),
  };
}

/** The relay fee is the least of our fee, the user's maximum, and an amount that leaves something to forward. */
export function relayFeeFor(burn: Burn, params: ForwardParams | null, ourFee: bigint): bigint {
  return max(0n, min(min(ourFee, params?.relayMaxFee ?? 0n), burn.amount - burn.feeExecuted - 1n));
}

/** Decodes hookData for display, when the router's ABI is unknown. The offset of its last field tells the layout. */
export function decodeEitherLayout(data: Hex): ForwardParams | null {
  const hasFiveFields = byteLength(data) >= 192 && readUint(data, 160) === 160n;
  return (hasFiveFields ? null : decodeForwardParams(data, 'relay-fee')) ?? decodeForwardParams(data, 'forwarded');
}

/** The logs of a receipt that matter, in order: the router's own, and the transmitter's about the router. */
export type RouterEvent =
  { kind: 'received' | 'recovered'; nonce: Hex } | { kind: 'outcome'; outcome: Outcome; nonce?: Hex; amount?: bigint };

export const namesNonce = (events: RouterEvent[], nonce: Hex): boolean => events.some((event) => event.nonce === nonce);

/**
 * One transaction can settle several transfers, and most outcome logs carry no nonce, so position decides. An outcome
 * belongs to the latest nonce that has none yet, because a deposit's hook can call the router again before it returns.
 */
export function classifyOutcome(events: RouterEvent[], nonce: Hex): Classification {
  const recovered = events.some((event) => event.kind === 'recovered' && event.nonce === nonce);
  const awaitingOutcome: Hex[] = [];
  for (const event of events) {
    if (event.kind !== 'outcome') {
      awaitingOutcome.push(event.nonce);
      continue;
    }
    const latest = awaitingOutcome.pop();
    // A lone outcome is taken as this transfer's, as it comes from a router whose transmitter we do not know.
    const owner = event.nonce ?? (events.length === 1 ? nonce : latest);
    if (owner === nonce) return { outcome: event.outcome, recovered, received: event.amount ?? null };
  }
  return { outcome: null, recovered, received: null };
}

import type { Address, Hex } from '../hex.js';
import type { Waiting } from '../waiting.js';
import type { Place } from './events.js';

export const MESSAGE_STATUSES = {
  pending: 'It waits for its turn, a sponsor, funds or its next try.',
  submitted: 'A transaction of ours is sent.',
  relayed: 'It was executed, by us or by anyone. A reorg can undo that.',
  failed: 'Its tries are used up, or an operator cancelled it. A resend or a retry starts it again.',
  expired: 'It is over seven days old. Only a resend can revive it.',
  skipped: 'Its destination is outside the dependency set, or it needs too much gas.',
  orphaned: 'The block that sent it was reorged out.',
} as const;
export type MessageStatus = keyof typeof MESSAGE_STATUSES;

export const INTEROP_WAITS = {
  sponsorship: 'Its target is not sponsored, and no gas tank has authorized it.',
  authorization: "A tank is to pay, but has not authorized it yet. A child is authorized by its parent's claim.",
  tank_funds: "The tank's spendable balance does not cover it.",
  order: 'An earlier message of the same root has not ended.',
  retry: 'A try reverted, and the next is due after a backoff.',
  paused: 'An operator has paused sending.',
  funds: 'No wallet can pay for the gas.',
  fee_cap: 'The base fee is over the cap.',
  node_unavailable: 'A chain that it needs does not answer.',
  signer_unavailable: 'The signer is failing.',
} as const;
export type InteropWait = keyof typeof INTEROP_WAITS;

export interface Provider {
  chainId: number;
  provider: Address;
}

interface Relay {
  /** Null when only `successfulMessages` shows it. */
  txHash: Hex | null;
  relayer: Address | null;
  ours: boolean;
  at: number;
  /** Wei, for the whole transaction. */
  cost: string | null;
  /** Whether the follower has seen it. */
  indexed: boolean;
}

/** One message, however often it is sent again. */
export interface InteropMessage {
  /** Its hash. */
  id: Hex;
  source: number;
  destination: bigint;
  nonce: bigint;
  sender: Address;
  target: Address;
  payload: Hex;
  /** The latest that is on the chain; when none is, the last that was. */
  emission: Place;
  sentAt: number;
  parent: Hex | null;
  root: Hex;
  depth: number;

  status: MessageStatus;
  error: string | null;
  waitingFor: Waiting<InteropWait> | null;
  relay: Relay | null;

  /** When the lane next looks at it. */
  dueAt: number | null;
  /** The try whose reports it follows, and the emission that this try names. */
  intent: { key: string; emission: Place } | null;
  tries: number;
  retries: number;
  /** A revert that may yet turn out to mean that someone else was first. */
  setback: string | null;
  /** The tank that its last try rested on, and the wei set aside there. */
  funding: (Provider & { amount: string }) | null;
  hasReceipt: boolean;
  traceparent: string | null;
  version: number;
}

export const CANCELLED = 'cancelled';
export const AT_REST = { error: null, waitingFor: null, dueAt: null, setback: null };

export const isOpen = ({ status }: InteropMessage): boolean => status === 'pending' || status === 'submitted';

/** Back in the lane's hands, with no try of its own. */
export const requeued = (message: InteropMessage, dueAt: number): InteropMessage => ({
  ...message,
  ...AT_REST,
  status: 'pending',
  relay: null,
  intent: null,
  dueAt,
});

export const ended = (message: InteropMessage, status: MessageStatus, error: string): InteropMessage => ({
  ...message,
  ...AT_REST,
  status,
  error,
  intent: null,
});

export type AttemptKind = 'relay' | 'claim';
export const intentKeyOf = (kind: AttemptKind, hash: Hex, attempt: number): string =>
  `interop:${kind}:${hash}:${attempt}`;

export function parseIntentKey(key: string): { kind: string; hash: Hex; number: number } {
  const [, kind = '', hash, number] = key.split(':');
  return { kind, hash: hash as Hex, number: Number(number) };
}

/** The pause before the nth retry. */
export const retryDelay = (retry: number, intervalMs: number): number =>
  Math.min(intervalMs * 2 ** (retry - 1), 3_600_000);

export const orphaned = (message: InteropMessage): InteropMessage =>
  ended({ ...message, relay: null }, 'orphaned', 'its source block was reorged out');

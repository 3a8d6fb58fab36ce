import type { Address, Hex } from '../../domain/hex.js';
import type { InteropMessage, InteropWait, MessageStatus, Provider } from '../../domain/interop/message.js';
import type { Refund } from '../../domain/interop/refund.js';
import type { Page } from '../page.js';
import type { Attempt } from './stores.js';

export interface MessageFilter {
  status?: MessageStatus;
  waitingFor?: InteropWait;
  refund?: Refund['status'];
  source?: number;
  destination?: number;
  sender?: Address;
  target?: Address;
  root?: Hex;
  /** Of the transaction that last sent it. */
  txHash?: Hex;
  cursor?: string;
  limit: number;
}

export interface Backlog {
  relays: number;
  refunds: number;
  waits: { code: InteropWait; messages: number; oldestSince: number }[];
}

/** Questions across messages, for people. No decision rests on it. */
export interface MessageIndex {
  /** Last indexed first. */
  search(filter: MessageFilter): Promise<Page<InteropMessage>>;
  attemptsOf(hash: Hex): Promise<(Attempt & { relayer: Address | null })[]>;
  backlog(): Promise<Backlog>;
  /** By the events alone, so only since the chain's `startBlock`. */
  tankTotals(
    tank: Provider,
  ): Promise<{ deposited: bigint; claimed: bigint; withdrawn: bigint; authorizations: number }>;
}

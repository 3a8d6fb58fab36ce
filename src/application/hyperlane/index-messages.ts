import type { ChainEvent, LogFilter } from '../../domain/chain/blocks.js';
import type { Range } from '../../domain/chain/coverage.js';
import type { Reorg } from '../../domain/chain/cursor.js';
import type { Address, Hex } from '../../domain/hex.js';
import { type Contracts, decodeLog, filtersFor, type HyperlaneEvent } from '../../domain/hyperlane/events.js';
import { type Dispatched, type NonceGap, nonceGaps } from '../../domain/hyperlane/message.js';
import type { Applied, Batch, Subscription } from '../chain/subscription.js';
import type { Transaction } from '../runtime.js';

/** Stores one chain's raw Hyperlane events, and each message's state, which is computed from the events of all chains. */
export interface MessageStore {
  /** Stores events with their blocks and transactions, and every log of a transaction that dispatches. Stored rows stay. */
  add(events: HyperlaneEvent[]): Promise<void>;
  /**
   * Returns the mailbox's dispatches in a range of blocks, with its last one before the range and its first one after.
   * A chain's batches take turns from here to their commit, so that of two neighbours the later sees both.
   */
  dispatchesAround(mailbox: Address, range: Range): Promise<Dispatched[]>;
  /** Remembers gaps in a mailbox's nonces, so that one that stays open can be reported. */
  noteGaps(mailbox: Address, gaps: NonceGap[]): Promise<void>;
  /** Gives the first block of the chain's newest `count` transactions, or null if it has fewer. */
  firstBlockOfNewest(count: number): Promise<number | null>;
  /** Writes the chain's row of `domain`, now that a node has confirmed its chain id. */
  confirmDomain(): Promise<void>;
  /** Records the state of each message that a reorg touches, and moves the orphaned blocks' rows into history. */
  orphan(reorg: Reorg): Promise<void>;
  /** Recomputes the given messages and those that the reorg touched from every chain's raw rows, and notifies listeners. */
  project(ids: Hex[], range: Range, reorg: Reorg | null): Promise<void>;
}

interface Ports {
  messages: MessageStore;
}

/** One step of a rewind moves about this many transactions into history. */
const REWIND_STEP_TRANSACTIONS = 500;

export class IndexMessages implements Subscription<Ports> {
  readonly id = 'hyperlane';
  readonly filter: LogFilter[];
  private isDomainConfirmed = false;

  constructor(private readonly contracts: Contracts) {
    this.filter = filtersFor(contracts);
  }

  async apply({ messages, afterCommit }: Transaction<Ports>, { range, events, reorg }: Batch): Promise<Applied> {
    if (!this.isDomainConfirmed) {
      await messages.confirmDomain();
      afterCommit(() => (this.isDomainConfirmed = true));
    }
    const decoded: HyperlaneEvent[] = [];
    const undecodable: ChainEvent[] = [];
    for (const source of events) {
      const event = decodeLog(source.log);
      if (event) decoded.push(Object.assign(event, { source }));
      else undecodable.push(source);
    }
    if (decoded.length > 0) await messages.add(decoded);
    const { mailbox } = this.contracts;
    const gaps = nonceGaps(await messages.dispatchesAround(mailbox, range));
    if (gaps.length > 0) await messages.noteGaps(mailbox, gaps);
    const ids = new Set(decoded.filter(({ kind }) => kind !== 'merkle_insertion').map(({ id }) => id));
    if (ids.size > 0 || reorg) await messages.project([...ids], range, reorg);
    return { undecodable, doubted: gaps.map(({ from, to }) => ({ from, to })) };
  }

  rewindStep({ messages }: Ports): Promise<number | null> {
    return messages.firstBlockOfNewest(REWIND_STEP_TRANSACTIONS);
  }

  revert({ messages }: Ports, reorg: Reorg): Promise<void> {
    return messages.orphan(reorg);
  }
}

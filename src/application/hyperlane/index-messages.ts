import type { ChainEvent, LogFilter } from '../../domain/chain/blocks.js';
import type { Reorg } from '../../domain/chain/cursor.js';
import type { Range } from '../../domain/chain/ranges.js';
import type { Address, Hex } from '../../domain/hex.js';
import { decodeLog, filtersFor, type Contracts, type HyperlaneEvent } from '../../domain/hyperlane/events.js';
import { nonceGaps, type Dispatched } from '../../domain/hyperlane/nonce-gaps.js';
import type { Applied, Batch, Subscription } from '../chain/subscription.js';

/** The raw rows of one chain, and the projections over all chains. */
export interface MessageStore {
  /** With their blocks and transactions, and every log of a dispatching one. What is already there stays. */
  add(events: HyperlaneEvent[]): Promise<void>;
  /** The mailbox's last dispatch before these blocks, those in them, and its first after. */
  dispatchesAround(mailbox: Address, range: Range): Promise<Dispatched[]>;
  /** Keeps the present state of each message that the orphaned blocks touch, and moves their rows into history. */
  orphan(reorg: Reorg): Promise<void>;
  /** Recomputes these messages, and those that a reorg affects, from every chain's raw rows. It notifies listeners. */
  project(ids: Hex[], range: Range, reorg: Reorg | null): Promise<void>;
}

interface Ports {
  messages: MessageStore;
}

export class IndexMessages implements Subscription<Ports> {
  readonly id = 'hyperlane';
  readonly filter: LogFilter[];

  constructor(private readonly contracts: Contracts) {
    this.filter = filtersFor(contracts);
  }

  async apply({ messages }: Ports, { range, events, reorg }: Batch): Promise<Applied> {
    const decoded: HyperlaneEvent[] = [];
    const undecodable: ChainEvent[] = [];
    for (const source of events) {
      const fact = decodeLog(source.log);
      if (fact) decoded.push(Object.assign(fact, { source }));
      else undecodable.push(source);
    }
    if (decoded.length > 0) await messages.add(decoded);
    const doubted = nonceGaps(await messages.dispatchesAround(this.contracts.mailbox, range));
    const ids = new Set(decoded.flatMap(({ kind, id }) => (kind === 'merkle_insertion' ? [] : id)));
    if (ids.size > 0 || reorg) await messages.project([...ids], range, reorg);
    return { undecodable, doubted };
  }

  revert({ messages }: Ports, reorg: Reorg): Promise<void> {
    return messages.orphan(reorg);
  }
}

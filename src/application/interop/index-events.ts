import type { ChainEvent, LogFilter } from '../../domain/chain/blocks.js';
import type { Reorg } from '../../domain/chain/cursor.js';
import type { Hex } from '../../domain/hex.js';
import { decodeEvent, filtersFor, type InteropEvent, ofKind } from '../../domain/interop/events.js';
import { reconcile } from '../../domain/interop/reconcile.js';
import { reconcileRefund } from '../../domain/interop/refund.js';
import type { Applied, Batch, Subscription } from '../chain/subscription.js';
import type { InteropChain, InteropContext, InteropPorts, InteropTransaction } from './ports.js';
import { saveMessages, saveRefunds, type SavingPorts, wakeMessages } from './save-changes.js';
import { beginTrace } from './telemetry.js';

/** One step of a rewind takes back about this many events. */
const REWIND_STEP_EVENTS = 1000;

/** Stores one chain's interop events, and brings the messages and refunds that they concern in step. */
export class IndexEvents implements Subscription<InteropPorts> {
  readonly id = 'interop';
  readonly filter: LogFilter[];
  /** A reorg's removed events wait here for `apply`, so that a message which is on both branches never seems gone. */
  private readonly orphaned = new WeakMap<Reorg, InteropEvent[]>();

  constructor(
    private readonly context: SavingPorts & Pick<InteropContext, 'chains' | 'relayWallets'>,
    private readonly chain: InteropChain,
  ) {
    this.filter = filtersFor({ gasTank: chain.gasTank ?? undefined, drippie: chain.drippie ?? undefined });
  }

  async revert(tx: InteropTransaction, reorg: Reorg): Promise<void> {
    await tx.locks.enter();
    this.orphaned.set(reorg, await tx.events.orphan(reorg));
  }

  rewindStep({ events }: InteropTransaction): Promise<number | null> {
    return events.firstBlockOfNewest(this.chain.chainId, REWIND_STEP_EVENTS);
  }

  async apply(tx: InteropTransaction, { events, reorg }: Batch): Promise<Applied> {
    const undecodable: ChainEvent[] = [];
    const added = events.flatMap((source) => {
      const decoded = decodeEvent(this.chain.chainId, source);
      if (!decoded) undecodable.push(source);
      return decoded?.map((event) => ({ event, position: source.position })) ?? [];
    });
    const news = [...added.map(({ event }) => event), ...((reorg && this.orphaned.get(reorg)) ?? [])];
    if (news.length === 0) return { undecodable };

    await tx.locks.enter();
    await tx.events.add(added);
    const hashes = [...new Set(news.flatMap((event) => ('messageHash' in event ? event.messageHash : [])))];
    const sent = ofKind(news, 'sent').map(({ messageHash }) => messageHash);
    // When two chains index one message at the same instant, the second to get its lock sees the events of both.
    await tx.locks.forIndexing(hashes, sent);
    await this.reconcile(tx, hashes);
    const mayFreeFunds =
      reorg !== null || news.some(({ kind }) => kind === 'deposit' || kind === 'withdrawing' || kind === 'withdrawn');
    if (mayFreeFunds) await wakeMessages(this.context, tx, 'tank_funds');
    return { undecodable };
  }

  private async reconcile(tx: InteropTransaction, hashes: Hex[]): Promise<void> {
    if (hashes.length === 0) return;
    const { context } = this;
    const events = await tx.events.about(hashes);
    const relays = ofKind([...events.values()].flat(), 'relayed');
    const unknownRelays = relays.filter(({ place }) => !context.relayWallets.includes(place.txOrigin));
    const otherWallets = await tx.attempts.signersOf(unknownRelays.map(({ place }) => place.txHash));
    const relayWallets = [...context.relayWallets, ...otherWallets];
    const options = { chainIds: [...context.chains.keys()], relayWallets, now: context.clock.now() };
    const messages = new Map((await tx.messages.find(hashes)).map((message) => [message.id, message]));
    const refunds = new Map((await tx.refunds.find(hashes)).map((refund) => [refund.id, refund]));

    const changes = hashes.flatMap((hash) => {
      const before = messages.get(hash) ?? null;
      const after = reconcile(before, events.get(hash) ?? [], options);
      return after ? { before, after: before ? after : { ...after, traceparent: beginTrace(context, after) } } : [];
    });
    await saveMessages(context, tx, changes);

    const owed = hashes.flatMap((hash) => {
      const before = refunds.get(hash) ?? null;
      const after = reconcileRefund(before, events.get(hash) ?? [], options.relayWallets, options.now);
      return after && after !== before ? { before, after } : [];
    });
    await saveRefunds(context, tx, owed);
  }
}

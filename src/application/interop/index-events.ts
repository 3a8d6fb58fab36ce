import type { ChainEvent, LogFilter } from '../../domain/chain/blocks.js';
import type { Reorg } from '../../domain/chain/cursor.js';
import type { Hex } from '../../domain/hex.js';
import { decodeEvent, filtersFor, ofKind, type InteropEvent } from '../../domain/interop/events.js';
import { reconcile } from '../../domain/interop/reconcile.js';
import { reconcileRefund } from '../../domain/interop/refund.js';
import type { Applied, Batch, Subscription } from '../chain/subscription.js';
import type { InteropContext } from './context.js';
import type { InteropChain } from './interop-chain.js';
import { beginTrace } from './report-change.js';
import { saveMessages, saveRefunds, wakeMessages } from './save-changes.js';
import type { InteropPorts, InteropTransaction } from './stores.js';

/** Stores one chain's interop events, and brings the messages and refunds that they concern in step. */
export class IndexEvents implements Subscription<InteropPorts> {
  readonly id = 'interop';
  readonly filter: LogFilter[];
  /** From `revert` to the `apply` that follows it, so that a message which the new branch also has never seems gone. */
  private readonly orphaned = new WeakMap<Reorg, InteropEvent[]>();

  constructor(
    private readonly context: InteropContext,
    private readonly chain: InteropChain,
  ) {
    this.filter = filtersFor({ gasTank: chain.gasTank ?? undefined, drippie: chain.drippie ?? undefined });
  }

  async revert(tx: InteropTransaction, reorg: Reorg): Promise<void> {
    await tx.lockLane();
    this.orphaned.set(reorg, await tx.events.orphan(reorg));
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

    await tx.lockLane();
    await tx.events.add(added);
    await this.reconcile(tx, [...new Set(news.flatMap((event) => ('messageHash' in event ? event.messageHash : [])))]);
    const mayFreeFunds =
      reorg !== null || news.some(({ kind }) => kind === 'deposit' || kind === 'withdrawing' || kind === 'withdrawn');
    if (mayFreeFunds) await wakeMessages(this.context, tx, 'short');
    return { undecodable };
  }

  private async reconcile(tx: InteropTransaction, hashes: Hex[]): Promise<void> {
    if (hashes.length === 0) return;
    const { context } = this;
    const events = await tx.events.about(hashes);
    const strangers = ofKind([...events.values()].flat(), 'relayed').filter(
      ({ place }) => !context.relayWallets.includes(place.txOrigin),
    );
    const relayWallets = [
      ...context.relayWallets,
      ...(await tx.attempts.signersOf(strangers.map(({ place }) => place.txHash))),
    ];
    const around = { chainIds: [...context.chains.keys()], relayWallets, now: context.clock.now() };
    const messages = new Map((await tx.messages.find(hashes)).map((message) => [message.id, message]));
    const refunds = new Map((await tx.refunds.find(hashes)).map((refund) => [refund.id, refund]));

    const changes = hashes.flatMap((hash) => {
      const before = messages.get(hash) ?? null;
      const after = reconcile(before, events.get(hash) ?? [], around);
      return after ? { before, after: before ? after : { ...after, traceparent: beginTrace(context, after) } } : [];
    });
    await saveMessages(context, tx, changes);
    const adopted = changes.filter(({ before, after }) => (before?.parent ?? null) !== after.parent);
    if (adopted.length > 0) await tx.messages.traceLineage(adopted.map(({ after }) => after.id));

    const owed = hashes.flatMap((hash) => {
      const before = refunds.get(hash) ?? null;
      const after = reconcileRefund(before, events.get(hash) ?? [], around.relayWallets, around.now);
      return after && after !== before ? { before, after } : [];
    });
    await saveRefunds(context, tx, owed);
  }
}

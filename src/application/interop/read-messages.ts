import type { Address, Hex } from '../../domain/hex.js';
import { ofKind } from '../../domain/interop/events.js';
import { spendable } from '../../domain/interop/tank.js';
import { NotFound, TryLater, Unavailable } from '../errors.js';
import type { InteropContext } from './context.js';
import type { MessageFilter, MessageIndex } from './message-index.js';

/** Anyone can authorize any message, and each account costs calls to a node. */
export const MAX_TANKS_SHOWN = 8;

export class ReadMessages {
  constructor(
    private readonly context: InteropContext,
    readonly index: MessageIndex,
  ) {}

  async search(filter: MessageFilter) {
    const { items, nextCursor } = await this.index.search(filter);
    const refunds = await this.context.refunds.find(items.map(({ id }) => id));
    return {
      nextCursor,
      items: items.map((message) => ({ message, refund: refunds.find(({ id }) => id === message.id) ?? null })),
    };
  }

  async one(hash: Hex) {
    const [found, [refund = null], attempts] = await Promise.all([
      this.withEvents(hash),
      this.context.refunds.find([hash]),
      this.index.attemptsOf(hash),
    ]);
    return { ...found, refund, attempts };
  }

  /** The accounts that have authorized it, and before them the one that pays, which may be its parent's. */
  async tanksOf(hash: Hex) {
    const { message, authorizations } = await this.withEvents(hash);
    const named = authorizations.map(({ place, provider }) => ({ chainId: place.chainId, provider }));
    const all = [...(message.funding ? [message.funding] : []), ...named].filter(
      ({ chainId }) => this.context.chains.get(chainId)?.gasTank,
    );
    const distinct = [...new Map(all.map((one) => [`${one.chainId} ${one.provider}`, one])).values()];
    return Promise.all(distinct.slice(0, MAX_TANKS_SHOWN).map(({ chainId, provider }) => this.tank(chainId, provider)));
  }

  /** As a spending decision would see it. */
  async tank(chainId: number, provider: Address) {
    const chain = this.context.chains.get(chainId);
    if (!chain?.gasTank) throw new NotFound('No gas tank is configured on that chain');
    try {
      const account = await chain.account(provider, await chain.moment());
      const [owed, totals] = await Promise.all([
        this.context.events.obligations(account),
        this.index.tankTotals(account),
      ]);
      return { gasTank: chain.gasTank, account, owed, totals, spendable: spendable(account, owed) };
    } catch (error) {
      throw error instanceof Unavailable ? new TryLater("The chain's node is unavailable", 5) : error;
    }
  }

  private async withEvents(hash: Hex) {
    const { messages, events } = this.context;
    const [[message], about] = await Promise.all([messages.find([hash]), events.about([hash])]);
    if (!message) throw new NotFound('Message not found');
    const known = about.get(hash) ?? [];
    return { message, emissions: ofKind(known, 'sent'), authorizations: ofKind(known, 'authorized') };
  }
}

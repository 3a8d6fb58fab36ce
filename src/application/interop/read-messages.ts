import type { Address, Hex } from '../../domain/hex.js';
import { adviceFor } from '../../domain/interop/advice.js';
import { type EventOf, ofKind } from '../../domain/interop/events.js';
import { type InteropMessage, relayOf } from '../../domain/interop/message.js';
import { hasResend } from '../../domain/interop/protocol.js';
import { spendable } from '../../domain/interop/tank.js';
import { NotFound, TryLater, Unavailable } from '../errors.js';
import { TtlCache } from '../ttl-cache.js';
import { allowedActions } from './operate-messages.js';
import { type InteropContext, type MessageFilter, type MessageIndex, providersWithTanks } from './ports.js';

/** The tank accounts shown for a message are limited, because anyone can add one and each costs calls to a node. */
export const MAX_TANKS_SHOWN = 8;

const VERSION_TTL_MS = 60_000;
/** A reply waits this long for the messenger's version, so that a node which hangs does not hide a message. */
const VERSION_PATIENCE_MS = 2000;

type ReadPorts = Pick<
  InteropContext,
  'messages' | 'refunds' | 'events' | 'chains' | 'clock' | 'policy' | 'relayWallets'
>;

export class ReadMessages {
  /** The version of each chain's messenger, by chain id. */
  private readonly versions: TtlCache<number, string | null>;

  constructor(
    private readonly context: ReadPorts,
    readonly index: MessageIndex,
  ) {
    const { clock, chains } = context;
    this.versions = new TtlCache(
      clock,
      VERSION_TTL_MS,
      async (id) => (await chains.get(id)?.messengerVersion()) ?? null,
    );
  }

  async search(filter: MessageFilter) {
    const { items, nextCursor } = await this.index.search(filter);
    const refunds = await this.context.refunds.find(items.map(({ id }) => id));
    const refundOf = (hash: Hex) => refunds.find(({ id }) => id === hash) ?? null;
    return { nextCursor, items: items.map((message) => ({ message, refund: refundOf(message.id) })) };
  }

  async one(hash: Hex) {
    const [found, [refund = null], attempts] = await Promise.all([
      this.withEvents(hash),
      this.context.refunds.find([hash]),
      this.index.attemptsOf(hash),
    ]);
    const actions = allowedActions(found.message, refund, this.context.policy);
    return {
      ...found,
      refund,
      attempts,
      actions,
      recovery: await this.recoveryOf(found.message, actions.includes('retry')),
    };
  }

  /** Reads the relay of a message whose send is not indexed, or gives null for any other message. */
  async relayWithoutSend(hash: Hex) {
    const found = await this.relaysOf(await this.context.events.relays(hash));
    return found.find(({ event, message }) => event.messageHash === hash && !message) ?? null;
  }

  /** Reads indexed relays by their message's hash or their transaction's, whether or not their sends are indexed. */
  async relays(hash: Hex) {
    const found = await this.context.events.relays(hash);
    if (found.length === 0) throw new NotFound('Relay not found');
    return this.relaysOf(found);
  }

  private async relaysOf(found: EventOf<'relayed'>[]) {
    if (found.length === 0) return [];
    const { messages, refunds, relayWallets } = this.context;
    const hashes = found.map(({ messageHash }) => messageHash);
    const [known, owed] = await Promise.all([messages.find(hashes), refunds.find(hashes)]);
    return found.map((event) => {
      const message = known.find(({ id }) => id === event.messageHash) ?? null;
      const refund = owed.find(({ id }) => id === event.messageHash) ?? null;
      return { event, message, refund, relay: message?.relay ?? relayOf(event, relayWallets) };
    });
  }

  /** Reads the tank account that pays for a message, which may be its parent's, and then those that authorized it. */
  async tanksOf(hash: Hex) {
    const { message, authorizations } = await this.withEvents(hash);
    const named = authorizations.map(({ place, provider }) => ({ chainId: place.chainId, provider }));
    const providers = providersWithTanks(this.context, message.funding ? [message.funding, ...named] : named);
    const shown = providers.slice(0, MAX_TANKS_SHOWN);
    return Promise.all(shown.map(({ chainId, provider }) => this.tank(chainId, provider)));
  }

  /** Reads a provider's account, with the same obligations that a decision to relay would subtract. */
  async tank(chainId: number, provider: Address) {
    const { chains, events, policy } = this.context;
    const chain = chains.get(chainId);
    if (!chain?.gasTank) throw new NotFound('No gas tank is configured on that chain');
    try {
      const account = await chain.account(provider, await chain.latestBlock());
      const [owed, totals] = await Promise.all([
        events.obligations(account, policy.expirySeconds),
        this.index.tankTotals(account),
      ]);
      return { gasTank: chain.gasTank, account, owed, totals, spendable: spendable(account, owed) };
    } catch (error) {
      throw error instanceof Unavailable ? new TryLater("The chain's node is unavailable", 5) : error;
    }
  }

  private async recoveryOf({ status, source }: InteropMessage, canRetry: boolean) {
    if (status !== 'failed' && status !== 'expired') return null;
    const late = this.context.clock.sleep(VERSION_PATIENCE_MS).then(() => null);
    const messengerVersion = await Promise.race([this.versions.get(source).catch(() => null), late]);
    const canResend = hasResend(messengerVersion);
    return { messengerVersion, canResend, advice: adviceFor(canRetry ? 'failed' : status, canResend) };
  }

  private async withEvents(hash: Hex) {
    const { messages, events } = this.context;
    const [[message], about] = await Promise.all([messages.find([hash]), events.about([hash])]);
    const known = about.get(hash) ?? [];
    if (!message) throw new NotFound('Message not found');
    return { message, emissions: ofKind(known, 'sent'), authorizations: ofKind(known, 'authorized') };
  }
}

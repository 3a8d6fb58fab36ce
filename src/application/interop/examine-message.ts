import type { Hex } from '../../domain/hex.js';
import { ofKind, type InteropEvent } from '../../domain/interop/events.js';
import type { InteropMessage, Provider } from '../../domain/interop/message.js';
import { msUntilExpiry, type Verdict } from '../../domain/interop/plan-message.js';
import type { RelayQuote, TankAccount } from '../../domain/interop/tank.js';
import { Unavailable } from '../errors.js';
import { Recent } from '../recent.js';
import type { InteropContext } from './context.js';
import type { ChainMoment, InteropChain } from './interop-chain.js';
import type { DueMessage } from './stores.js';

/** Whether a tank can pay is decided later, under the lane's lock. */
export type Finding = (Verdict | { kind: 'tank'; quote: RelayQuote; accounts: TankAccount[] }) & { notAfter?: number };

/** Anyone can authorize a message, so the providers that are asked are bounded. */
const MAX_PROVIDERS = 32;
/** A tank's relay that has waited this long for the sender is dropped, and its cover is checked again. */
const COVER_TRUSTED_MS = 600_000;
/** A younger message is not asked about first: if someone was quicker, its simulation says so. */
const FRESH_SECONDS = 10;

/** One look at the chains for a batch of messages, which share what it reads. */
export class Examination {
  private readonly moments: Recent<InteropChain, ChainMoment>;
  private readonly accounts = new Map<string, Promise<TankAccount>>();

  constructor(
    private readonly context: InteropContext,
    private readonly destination: InteropChain,
    /** About the messages and their parents. */
    private readonly events: Map<Hex, InteropEvent[]>,
  ) {
    this.moments = new Recent(context.clock, Infinity, (chain) => chain.moment());
  }

  async of(due: DueMessage): Promise<Finding> {
    try {
      return await this.look(due);
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      return { kind: 'wait', code: 'node_unavailable', detail: null };
    }
  }

  /** The chains besides its own two that a look at it may ask. */
  otherChainsOf(message: InteropMessage): number[] {
    const asked = this.isSponsored(message) ? [] : this.providersOf(message).map(({ chainId }) => chainId);
    return [...new Set(asked)].filter((id) => id !== message.source && id !== this.destination.chainId);
  }

  private async look({ message, behind }: DueMessage): Promise<Finding> {
    const { destination, context } = this;
    const moment = await this.moments.get(destination);
    const providers = this.isSponsored(message) ? null : this.providersOf(message);
    const msLeft = msUntilExpiry(message.emission.time, moment.time);
    // It is asked about before it expires, as its relay may be older than the index.
    const isUnpaid = providers?.length === 0 && message.relay === null && msLeft > 0;
    const isFresh =
      message.tries === 0 && !message.relay && !providers && moment.time - message.emission.time < FRESH_SECONDS;
    // A target can imitate the messenger's own errors, so only this says that a message was executed.
    if (!isUnpaid && !isFresh && (await destination.isExecuted(message.id))) return { kind: 'executed' };
    if (message.setback !== null) return { kind: 'reverted', reason: message.setback };

    if (msLeft <= 0) return { kind: 'expired' };
    if (providers?.length === 0) return { kind: 'wait', code: 'sponsorship', detail: null };
    if (behind) return { kind: 'wait', code: 'order', detail: behind };
    const finding: Finding = providers
      ? await this.throughTank(message, providers, moment)
      : { kind: 'send', funding: null };
    return { ...finding, notAfter: context.clock.now() + Math.min(msLeft, providers ? COVER_TRUSTED_MS : Infinity) };
  }

  private isSponsored({ target }: InteropMessage): boolean {
    const { sponsored } = this.context.policy;
    return (
      sponsored === 'all' ||
      sponsored.some((each) => each.chainId === this.destination.chainId && each.target === target)
    );
  }

  /** The index only says whom to ask. */
  private providersOf({ id, parent }: InteropMessage): Provider[] {
    if (!this.destination.gasTank) return [];
    const named = [
      ...ofKind((parent && this.events.get(parent)) ?? [], 'receipt').map(({ provider, providerChainId }) => ({
        provider,
        chainId: Number(providerChainId),
      })),
      ...ofKind(this.events.get(id) ?? [], 'authorized').map(({ provider, place }) => ({
        provider,
        chainId: place.chainId,
      })),
    ];
    const distinct = new Map(named.map((each) => [`${each.chainId}:${each.provider}`, each]));
    return [...distinct.values()]
      .filter(({ chainId }) => this.context.chains.get(chainId)?.gasTank)
      .slice(0, MAX_PROVIDERS);
  }

  private async throughTank(message: InteropMessage, providers: Provider[], moment: ChainMoment): Promise<Finding> {
    const { destination, context } = this;
    const asked = await Promise.allSettled(providers.map((provider) => this.accountIfAuthorized(provider, message.id)));
    const accounts = asked.flatMap((answer) => (answer.status === 'fulfilled' ? (answer.value ?? []) : []));
    const [payer] = accounts;
    if (!payer) {
      for (const answer of asked) if (answer.status === 'rejected') throw answer.reason;
      return { kind: 'wait', code: 'authorization', detail: null };
    }
    const simulation = await destination.simulateTankRelay(destination.relayCall(message, payer), moment);
    if (!simulation.ok) {
      return (await destination.isExecuted(message.id))
        ? { kind: 'executed' }
        : { kind: 'reverted', reason: context.explain(simulation.revertData) };
    }
    if (simulation.gas > context.policy.maxGas) return { kind: 'too_costly', gas: simulation.gas };
    return { kind: 'tank', quote: simulation.quote, accounts };
  }

  private async accountIfAuthorized({ chainId, provider }: Provider, hash: Hex): Promise<TankAccount | null> {
    const chain = this.context.chains.get(chainId);
    if (!chain) return null;
    const moment = await this.moments.get(chain);
    if (!(await chain.isAuthorized(provider, hash, moment))) return null;
    const account = this.accounts.get(`${chainId}:${provider}`) ?? chain.account(provider, moment);
    this.accounts.set(`${chainId}:${provider}`, account);
    return account;
  }
}

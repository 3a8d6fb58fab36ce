import { decimal } from '../../domain/bigint.js';
import { type Trying, tryOf, waitOf } from '../../domain/delivery/delivery.js';
import { checksummed, type Hex } from '../../domain/hex.js';
import { type InteropEvent, ofKind } from '../../domain/interop/events.js';
import {
  applyRelayVerdict,
  type GasProvider,
  type InteropMessage,
  type InteropPolicy,
  orphaned,
  relaySubject,
  type RelayVerdict,
} from '../../domain/interop/message.js';
import { msUntilExpiry } from '../../domain/interop/protocol.js';
import { amountToReserve, type RelayQuote, spendable, type TankAccount } from '../../domain/interop/tank.js';
import type { IntentRequest } from '../../domain/sending/intent.js';
import { messageOf, Unavailable } from '../errors.js';
import { allEnded, type NextPass } from '../runtime.js';
import { senderLoop } from '../sending/intents.js';
import { TtlCache } from '../ttl-cache.js';
import {
  attemptOf,
  type DueMessage,
  type InteropAttempt,
  type InteropChain,
  type InteropContext,
  type InteropTransaction,
  type LatestBlock,
  providersWithTanks,
  RELAY_POOL,
  relayLoop,
} from './ports.js';
import { saveMessages, type SavingPorts } from './save-changes.js';
import type { Change } from './telemetry.js';

/** A message that a tank may pay for takes several calls to check, and a large batch would leave the wallets idle meanwhile. */
const BATCH = { sponsored: 128, mixed: 32 };

type RelayPorts = SavingPorts &
  Pick<InteropContext, 'messages' | 'events' | 'unitOfWork' | 'wakeups' | 'policy' | 'chains' | 'explain'>;

/**
 * Hands the due messages of one destination chain to the sender, each once someone is known to pay for it.
 *
 * A batch is first checked against the chains, outside any transaction. Then, under the messages' locks, each result is
 * applied unless the message has changed meanwhile, and gas tank funds are reserved. Batches run in the background, one
 * for each source chain and each set of third chains whose tanks they ask, so a chain that hangs delays only its own.
 */
export class RelayMessages {
  /** The running batches, by source chain. A pass does not wait for them, because one may need a chain that hangs. */
  private readonly batches = new Map<number, Promise<void>>();
  /** Messages whose gas tank is on a third chain are checked apart from their batch, in case that chain hangs. */
  private readonly thirdChainChecks = new Map<Hex, Promise<void>>();

  constructor(
    private readonly context: RelayPorts,
    private readonly destination: InteropChain,
  ) {}

  async run(): Promise<NextPass> {
    const { messages, clock } = this.context;
    const busy = [...this.thirdChainChecks.keys()];
    for (const source of await messages.dueSources(this.destination.chainId, clock.now(), busy)) {
      if (this.batches.has(source)) continue;
      this.batches.set(source, this.inBackground(this.relayFrom(source).finally(() => this.batches.delete(source))));
    }
    return null;
  }

  async drain(): Promise<void> {
    await Promise.all(this.batches.values());
    await Promise.all(this.thirdChainChecks.values());
  }

  private inBackground(work: Promise<void>): Promise<void> {
    const { wakeups, log } = this.context;
    const { chainId } = this.destination;
    return work.then(
      () => wakeups.wake(relayLoop(chainId)),
      (err: unknown) => log.error({ chainId, err }, `Interop relayer error: ${messageOf(err)}`),
    );
  }

  private async relayFrom(source: number): Promise<void> {
    const { context, destination, thirdChainChecks } = this;
    const busy = [...thirdChainChecks.keys()];
    const limit = destination.gasTank && context.policy.sponsored !== 'all' ? BATCH.mixed : BATCH.sponsored;
    const due = await context.messages.due(source, destination.chainId, context.clock.now(), busy, limit);
    const hashes = due.flatMap(({ message: { id, parent } }) => (parent ? [id, parent] : id));
    const events = context.policy.sponsored === 'all' ? new Map<never, never>() : await context.events.about(hashes);
    const check = new BatchCheck(context, destination, events);

    const needs = due.map(({ message }) => check.otherChainsOf(message).join());
    const needing = (chains: string) => due.filter((_, at) => needs[at] === chains);
    for (const group of [...new Set(needs)].filter(Boolean).map(needing)) {
      const ids = group.map(({ message }) => message.id);
      const release = () => ids.forEach((id) => thirdChainChecks.delete(id));
      const work = this.inBackground(this.decide(check, group).finally(release));
      for (const id of ids) thirdChainChecks.set(id, work);
    }
    await this.decide(check, needing(''));
  }

  private async decide(check: BatchCheck, due: DueMessage[]): Promise<void> {
    if (due.length === 0) return;
    const found = await allEnded(due.map(async (each) => ({ seen: each.message, result: await check.of(each) })));
    await this.context.unitOfWork.run((tx) => this.commit(tx, found));
  }

  private async commit(tx: InteropTransaction, found: { seen: InteropMessage; result: CheckResult }[]): Promise<void> {
    const { context } = this;
    const now = context.clock.now();
    const hashes = found.map(({ seen }) => seen.id);
    await tx.locks.enter();
    await tx.locks.messages(hashes);
    await tx.locks.accounts(found.flatMap(({ result }) => (result.kind === 'tank' ? result.accounts : [])));
    const stored = await tx.messages.find(hashes);
    const current = new Map(stored.map((message) => [message.id, message]));
    // A message that was tried before is checked for its send: if a reorg removed that, the tries would never end.
    const again = found.flatMap(({ seen }) => (seen.delivery.tries > 0 || seen.relay ? seen.id : []));
    const events = again.length > 0 ? await tx.events.about(again) : null;
    const isGone = (hash: Hex) => again.includes(hash) && ofKind(events?.get(hash) ?? [], 'sent').length === 0;
    const funds: Funds = new Map();
    const changes: Change<InteropMessage>[] = [];
    const requests: IntentRequest[] = [];
    const attempts: InteropAttempt[] = [];
    for (const { seen, result } of found) {
      const before = current.get(seen.id);
      // The follower or an operator changed the message during its check. If it is still due, a later pass takes it.
      if (before?.version !== seen.version) continue;
      if (result.kind !== 'executed' && isGone(before.id)) {
        changes.push({ before, after: orphaned(before) });
        continue;
      }
      const verdict = result.kind === 'tank' ? await reserve(tx, result, funds, context.policy) : result;
      const after = applyRelayVerdict(before, verdict, context.policy, now);
      changes.push({ before, after });
      const { delivery } = after;
      const about = { messageHash: after.id, chainId: this.destination.chainId };
      context.log.debug({ ...about, outcome: verdict.kind, reason: waitOf(delivery)?.code }, 'Checked a due message');
      if (delivery.tries === before.delivery.tries) continue;
      const error = verdict.kind === 'reverted' ? verdict.reason : null;
      const tried = { subject: relaySubject(after), number: delivery.tries };
      attempts.push({ ...attemptOf(tried, now, error === null ? 'queued' : 'reverted'), error });
      if (delivery.kind === 'trying') requests.push(this.requestFor(after, delivery, result.notAfter ?? null));
    }
    await saveMessages(context, tx, changes);
    await tx.attempts.record(attempts);
    await tx.intents.submit(requests, now);
    if (requests.length > 0) tx.wakeups.wake(senderLoop(this.destination.chainId));
  }

  private requestFor(message: InteropMessage, delivery: Trying<string>, notAfter: number | null): IntentRequest {
    const { chainId, blockNumber, blockHash } = message.emission;
    return {
      ...this.destination.relayCall(message, message.funding),
      ...tryOf(delivery, relaySubject(message)),
      chainId: this.destination.chainId,
      pool: RELAY_POOL,
      traceparent: message.traceparent,
      // Each retry lowers the priority, so that messages which keep failing do not delay new ones.
      priority: BigInt(-delivery.retries),
      notAfter,
      maxGas: this.context.policy.maxGas,
      unbudgeted: false,
      basis: { chainId, blockNumber, blockHash },
    };
  }
}

/** Reserves a relay's cost with the first provider that can pay. `funds` tracks what each has left within the batch. */
async function reserve(
  tx: InteropTransaction,
  { quote, accounts }: TankQuote,
  funds: Funds,
  { expirySeconds }: InteropPolicy,
): Promise<RelayVerdict> {
  let detail: string | null = null;
  for (const account of accounts) {
    const left = funds.get(account) ?? spendable(account, await tx.events.obligations(account, expirySeconds));
    const amount = amountToReserve(quote, account);
    const { chainId, provider } = account;
    funds.set(account, amount <= left ? left - amount : left);
    if (amount <= left) return { kind: 'send', funding: { chainId, provider, amount: String(amount) } };
    detail ??= `${checksummed(provider)} on chain ${chainId} can spend ${decimal(left, 18)} ETH, and it needs ${decimal(amount, 18)}`;
  }
  return { kind: 'wait', code: 'tank_funds', detail };
}

/** A check ends in a verdict or in a quote for a gas tank. Whether a tank can pay is decided under its account's lock. */
type CheckResult = (RelayVerdict | TankQuote) & { notAfter?: number };
type TankQuote = Readonly<{ kind: 'tank'; quote: RelayQuote; accounts: TankAccount[] }>;
type Funds = Map<TankAccount, bigint>;

/** Anyone can authorize a message, so only this many of its gas providers are asked. */
const MAX_PROVIDERS = 32;
/** A relay through a gas tank is dropped after waiting this long to be sent, so that the funds are checked again. */
const RESERVATION_TTL_MS = 600_000;
/** A message under this many seconds old is sent without asking if it was executed, as its simulation would show. */
const FRESH_SECONDS = 10;

/** Checks a batch of due messages against the chains. The messages share the blocks and tank accounts that it reads. */
class BatchCheck {
  private readonly latestBlocks: TtlCache<InteropChain, LatestBlock>;
  private readonly accounts = new Map<string, Promise<TankAccount>>();

  constructor(
    private readonly context: Pick<InteropContext, 'clock' | 'policy' | 'chains' | 'explain'>,
    private readonly destination: InteropChain,
    /** The indexed events about the batch's messages and their parents, by message hash. */
    private readonly events: Map<Hex, InteropEvent[]>,
  ) {
    this.latestBlocks = new TtlCache(context.clock, Infinity, (chain) => chain.latestBlock());
  }

  async of(due: DueMessage): Promise<CheckResult> {
    try {
      return await this.check(due);
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      return { kind: 'wait', code: 'node_unavailable', detail: null };
    }
  }

  /** Lists the chains, other than its source and destination, that the check of a message may ask. */
  otherChainsOf(message: InteropMessage): number[] {
    const asked = this.isSponsored(message) ? [] : this.providersOf(message).map(({ chainId }) => chainId);
    return [...new Set(asked)].filter((id) => id !== message.source && id !== this.destination.chainId);
  }

  private async check({ message, behind }: DueMessage): Promise<CheckResult> {
    const { destination, context } = this;
    const { delivery } = message;
    const block = await this.latestBlocks.get(destination);
    const providers = this.isSponsored(message) ? null : this.providersOf(message);
    const msLeft = msUntilExpiry(message.emission.time, block.time, context.policy.expirySeconds);
    // The messenger is asked about an unpaid message only at its expiry, in case its relay is older than the index.
    const isUnpaid = providers?.length === 0 && message.relay === null && msLeft > 0;
    const isFresh =
      delivery.tries === 0 && !message.relay && !providers && block.time - message.emission.time < FRESH_SECONDS;
    // A target can imitate the messenger's errors, so only `successfulMessages` proves that a message was executed.
    if (!isUnpaid && !isFresh && (await destination.isExecuted(message.id))) return { kind: 'executed' };
    if (delivery.kind === 'held' && delivery.revert) return { kind: 'reverted', reason: delivery.revert.reason ?? '' };

    if (msLeft <= 0) return { kind: 'expired' };
    if (providers?.length === 0) return { kind: 'wait', code: 'sponsorship', detail: null };
    if (behind) return { kind: 'wait', code: 'order', detail: behind };
    const result: CheckResult = providers
      ? await this.quote(message, providers, block)
      : { kind: 'send', funding: null };
    return { ...result, notAfter: context.clock.now() + Math.min(msLeft, providers ? RESERVATION_TTL_MS : Infinity) };
  }

  private isSponsored({ target }: InteropMessage): boolean {
    const { sponsored } = this.context.policy;
    if (sponsored === 'all') return true;
    return sponsored.some((each) => each.chainId === this.destination.chainId && each.target === target);
  }

  /** Lists the providers that the index names for a message. Only the tank itself can confirm an authorization. */
  private providersOf({ id, parent }: InteropMessage): GasProvider[] {
    if (!this.destination.gasTank) return [];
    const receipts = ofKind((parent && this.events.get(parent)) ?? [], 'receipt');
    const authorizations = ofKind(this.events.get(id) ?? [], 'authorized');
    const named = [
      ...receipts.map(({ provider, providerChainId }) => ({ provider, chainId: Number(providerChainId) })),
      ...authorizations.map(({ provider, place }) => ({ provider, chainId: place.chainId })),
    ];
    return providersWithTanks(this.context, named).slice(0, MAX_PROVIDERS);
  }

  private async quote(message: InteropMessage, providers: GasProvider[], block: LatestBlock): Promise<CheckResult> {
    const { destination, context } = this;
    const asked = await Promise.allSettled(providers.map((provider) => this.accountIfAuthorized(provider, message.id)));
    const accounts = asked.flatMap((answer) => (answer.status === 'fulfilled' ? (answer.value ?? []) : []));
    const [payer] = accounts;
    if (!payer) {
      for (const answer of asked) if (answer.status === 'rejected') throw answer.reason;
      return { kind: 'wait', code: 'authorization', detail: null };
    }
    const simulation = await destination.simulateTankRelay(destination.relayCall(message, payer), block);
    if (!simulation.ok) {
      return (await destination.isExecuted(message.id))
        ? { kind: 'executed' }
        : { kind: 'reverted', reason: context.explain(simulation.revertData) };
    }
    if (simulation.gas > context.policy.maxGas) return { kind: 'too_costly', gas: simulation.gas };
    return { kind: 'tank', quote: simulation.quote, accounts };
  }

  private async accountIfAuthorized({ chainId, provider }: GasProvider, hash: Hex): Promise<TankAccount | null> {
    const chain = this.context.chains.get(chainId);
    if (!chain) return null;
    const block = await this.latestBlocks.get(chain);
    if (!(await chain.isAuthorized(provider, hash, block))) return null;
    const account = this.accounts.get(`${chainId}:${provider}`) ?? chain.account(provider, block);
    this.accounts.set(`${chainId}:${provider}`, account);
    return account;
  }
}

import { ETHEREUM_DOMAIN } from '../../domain/cctp/chains.js';
import type { Client } from '../../domain/cctp/client.js';
import type { FallbackCause } from '../../domain/cctp/outcomes.js';
import {
  type FeeRates,
  isForAnotherRoute,
  type Quote,
  quoteFor,
  type QuoteRequest,
  type QuoteTerms,
  type Refusal,
  refusalFor,
} from '../../domain/cctp/quote.js';
import { mayUse, type Route } from '../../domain/cctp/route.js';
import { DEFAULT_ROUTE, takesFee } from '../../domain/cctp/transfer.js';
import { type Address, wordToAddress } from '../../domain/hex.js';
import { POOL_PAYS } from '../../domain/sending/intent.js';
import { Misconfigured, NotFound, TryLater, Unavailable } from '../errors.js';
import { TtlCache } from '../ttl-cache.js';
import type { OpenJobs } from './open-jobs.js';
import { type AskedOfIris, type CctpContext, type DomainPair, POLL_LOOP, type ServedContract } from './ports.js';

type PricePorts = Pick<CctpContext, 'fees' | 'fastAllowance' | 'clock' | 'cooldown' | 'wakeups' | 'polling'>;
type QuotePorts = PricePorts & Pick<CctpContext, 'served' | 'serving' | 'sources' | 'wallets' | 'relaying'>;

/** Quotes what a burn would yield before it is made. Anyone may ask, so the chain reads are shared between callers. */
export class QuoteRelay {
  private readonly rates: TtlCache<string, FeeRates>;
  private readonly fastAllowance: TtlCache<null, bigint | null>;
  private readonly destinations: Map<Route, DestinationTerms>;

  constructor(
    private readonly context: QuotePorts,
    openJobs: OpenJobs,
  ) {
    const { clock, polling, served } = context;
    this.rates = new TtlCache(clock, polling.intervalMs, (pair) =>
      currentFeeRates(context, JSON.parse(pair) as DomainPair),
    );
    this.fastAllowance = new TtlCache(clock, polling.intervalMs, () => currentFastAllowance(context));
    this.destinations = new Map(
      served.flatMap((contract) => {
        const terms = new DestinationTerms(context, contract, openJobs);
        return contract.routes.map((route) => [route, terms] as const);
      }),
    );
  }

  async run(route: Route, request: QuoteRequest): Promise<Quote> {
    const { sourceDomain, speed } = request;
    const destination = this.destinations.get(route);
    if (!destination) throw new NotFound('Route not found');
    try {
      const [rates, fastAllowance, terms] = await Promise.all([
        this.rates.get(JSON.stringify({ sourceDomain, destinationDomain: route.domain } satisfies DomainPair)),
        speed === 'fast' ? this.fastAllowance.get(null) : null,
        destination.read(route, request),
      ]);
      const source = this.context.sources.get(sourceDomain) ?? null;
      const { routes, clients } = this.context.serving;
      const obstacle = isForAnotherRoute(route, routes, request) ? 'other_route' : terms.obstacle;
      const hasClients = clients.some((client) => mayUse(client, route));
      return quoteFor(request, { ...terms, route, source, rates, hasClients, fastAllowance, obstacle });
    } catch (error) {
      if (error instanceof Misconfigured && route.name !== DEFAULT_ROUTE) {
        throw new TryLater(`Route ${route.name} does not match the contracts on ${route.chain}`, 60);
      }
      const chain = route.domain === ETHEREUM_DOMAIN ? 'Ethereum' : route.chain;
      throw error instanceof Unavailable ? new TryLater(`The ${chain} node is unavailable`, 5) : error;
    }
  }
}

/** Reads what the destination would do with a burn made now. */
class DestinationTerms {
  private readonly burnLimits: TtlCache<number, bigint | null>;
  private readonly deposits: TtlCache<number, FallbackCause | null>;
  private readonly blacklist: TtlCache<Address, boolean>;
  private readonly relaying: TtlCache<null, Pick<QuoteTerms, 'obstacle' | 'mintAllowance'>>;
  private readonly isFull: TtlCache<string | undefined, boolean>;
  private readonly isSpentOut: TtlCache<string, boolean>;

  constructor(
    private readonly context: Pick<CctpContext, 'clock' | 'relaying' | 'wallets'>,
    private readonly contract: ServedContract,
    openJobs: OpenJobs,
  ) {
    const { circle } = contract.forQuotes;
    const cached = <Key, Value>(read: (key: Key) => Promise<Value>) =>
      new TtlCache(context.clock, context.relaying.intervalMs, read);
    this.burnLimits = cached((domain) => circle.burnLimit(domain));
    this.deposits = cached((domain) => circle.depositObstacle(domain));
    this.blacklist = cached((account) => circle.isBlacklisted(account));
    this.relaying = cached(() => this.readRelaying());
    this.isFull = cached((client) => openJobs.isFull(client));
    this.isSpentOut = cached((payer) => contract.queue.waitsForBudgetOf(payer));
  }

  async read(route: Route, { sourceDomain, remoteDomain, recipient, client }: QuoteRequest) {
    const payee = recipient && remoteDomain === null ? wordToAddress(recipient) : null;
    const [variant, burnLimit, fallback, isBlacklisted, { obstacle, mintAllowance }, gasFee, limit] = await Promise.all(
      [
        this.contract.forQuotes.variant(),
        this.burnLimits.get(sourceDomain),
        remoteDomain === null ? null : this.deposits.get(remoteDomain),
        payee && this.blacklist.get(payee),
        this.relaying.get(null),
        this.contract.gasPrices?.expectedFee() ?? null,
        this.limitReached(route, client),
      ],
    );
    const ownObstacle = fallback ? refusalFor(fallback) : isBlacklisted ? 'blacklisted' : null;
    return { variant, burnLimit, mintAllowance, gasFee, obstacle: ownObstacle ?? obstacle ?? limit };
  }

  /** The limits on jobs and on gas differ by who would post the burn. */
  private async limitReached(route: Route, client: Client | undefined): Promise<Refusal | null> {
    if (await this.isFull.get(client?.name)) return 'too_many_jobs';
    const own = client && mayUse(client, route) ? [client.name] : [];
    const payers = own.length === 0 || route.allow === 'anyone' ? [...own, POOL_PAYS] : own;
    return (await Promise.all(payers.map((payer) => this.isSpentOut.get(payer)))).every(Boolean) ? 'budget' : null;
  }

  private async readRelaying(): Promise<Pick<QuoteTerms, 'obstacle' | 'mintAllowance'>> {
    const [{ paused, allowance }, obstacle] = await Promise.all([
      this.contract.forQuotes.circle.minting(),
      this.obstacle(),
    ]);
    return { obstacle: paused ? 'transmitter_paused' : obstacle, mintAllowance: allowance };
  }

  private async obstacle(): Promise<Refusal | null> {
    const { wallets } = this.context;
    const { routes, forQuotes } = this.contract;
    const { kind, contract, policy } = routes[0];
    if (kind !== 'mint' && (await this.blacklist.get(contract))) return 'blacklisted';
    if (takesFee(policy) && (await forQuotes.variant()) === 'relay-fee') {
      const blacklisted = await Promise.all(wallets.map((wallet) => this.blacklist.get(wallet)));
      if (!blacklisted.includes(false)) return 'blacklisted';
    }
    const caller = await forQuotes.onlyCaller();
    if (caller && !wallets.includes(caller)) return 'not_owner';
    return this.contract.senderObstacle(caller);
  }
}

const FEES_FRESH_MS = 60_000;
/** A fee rate this old is still safe to quote: if it has risen, Circle attests at standard speed and takes no more. */
const USABLE_MS = 600_000;
const PATIENCE_MS = { fees: 5000, allowance: 1000 };
const LOOK_EVERY_MS = 25;

async function currentFeeRates(context: PricePorts, pair: DomainPair): Promise<FeeRates> {
  const { clock, cooldown } = context;
  const asked = context.fees.of(pair);
  const known = await knownOrWanted(context, asked, FEES_FRESH_MS);
  const rates = known.usable ?? (await nextAnswer(context, asked, known.fetchedAt, PATIENCE_MS.fees));
  if (rates) return rates;
  const blocked = await cooldown.current(clock.now());
  throw new TryLater("Circle's fees are unavailable", blocked ? Math.ceil((blocked.until - clock.now()) / 1000) : 5);
}

/** Gives the amount that Circle will still send fast. One large burn can use it up, so a new reading is awaited. */
async function currentFastAllowance(context: PricePorts): Promise<bigint | null> {
  const asked = context.fastAllowance;
  const known = await knownOrWanted(context, asked, 2 * context.polling.intervalMs);
  if (known.isFresh) return known.usable;
  return (await nextAnswer(context, asked, known.fetchedAt, PATIENCE_MS.allowance)) ?? known.usable;
}

/** Reads Iris's stored answer, and asks the poller for a new one unless it is fresh. */
async function knownOrWanted<Value>({ clock, wakeups }: PricePorts, asked: AskedOfIris<Value>, freshMs: number) {
  const { value, fetchedAt } = await asked.read();
  const age = clock.now() - (fetchedAt ?? -Infinity);
  const isFresh = age < freshMs;
  if (!isFresh) {
    await asked.want();
    wakeups.wake(POLL_LOOP);
  }
  return { usable: age < USABLE_MS ? value : null, fetchedAt, isFresh };
}

async function nextAnswer<Value>(
  { clock, cooldown }: PricePorts,
  asked: AskedOfIris<Value>,
  lastFetchedAt: number | null,
  patienceMs: number,
): Promise<Value | null> {
  if (await cooldown.current(clock.now())) return null;
  for (let waitedMs = 0; waitedMs < patienceMs; waitedMs += LOOK_EVERY_MS) {
    await clock.sleep(LOOK_EVERY_MS);
    const { value, fetchedAt, wanted } = await asked.read();
    if (fetchedAt !== lastFetchedAt) return value;
    if (!wanted) break;
  }
  return null;
}

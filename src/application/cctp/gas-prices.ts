import { costInUsdc, feeDue, type GasCost, inUsdc, priceRelay, type TokenPrice } from '../../domain/cctp/relay-fee.js';
import type { Route } from '../../domain/cctp/route.js';
import type { Assessment } from '../../domain/cctp/transition.js';
import type { PriceRange } from '../../domain/sending/intent.js';
import type { Clock, Logger } from '../runtime.js';
import { TtlCache } from '../ttl-cache.js';
import type { RelayCall } from './receiver.js';

/** What pricing a relay needs of its chain. Each read throws Unavailable in an outage. */
export interface GasReader {
  /** Reads the feed's latest answer, or gives null if it has none that could be a price. */
  tokenPrice(): Promise<TokenPrice | null>;
  gasPrice(): Promise<bigint>;
  /** Gives the gas that a call would use, and a rollup's other fees, or null if it would revert. */
  measure(call: RelayCall): Promise<Omit<GasCost, 'gasPrice'> | null>;
  /** Gives a rollup's other fees for a relay of the usual size. */
  typicalRollupFee(gas: bigint): Promise<bigint>;
}

/** Keeps a feed's last good price, so that it outlives a restart. */
export interface PriceStore {
  read(): Promise<TokenPrice | null>;
  save(price: TokenPrice): Promise<void>;
}

interface PricePorts {
  reader: GasReader;
  store: PriceStore;
  clock: Clock;
  log: Logger;
  route: Route;
  maxAgeMs: number;
}

interface KnownPrice {
  price: TokenPrice | null;
  /** Whether the feed gives no fresh price now. */
  isStale: boolean;
  /** Whether the price was fresh when we read it. No burn is held on the word of any other. */
  isTrusted: boolean;
}

export type PricedRelay = { fee: bigint; gasPrice: PriceRange | null } | Extract<Assessment, { kind: 'wait' }>;

/** A burn that waits for gas to fall is priced again at least this often. */
const REPRICE_MS = 60_000;

/** Sets one route's relay fee from the cost of gas. A feed that fails or goes stale holds nothing by itself. */
export class GasPrices {
  private readonly known: TtlCache<null, KnownPrice>;
  private readonly expected: TtlCache<null, bigint | null>;
  /** The transfers of one pass share a reading of the gas price, and the next pass takes its own. */
  private readonly gasPrice: TtlCache<null, bigint>;
  private last: KnownPrice | null = null;

  constructor(private readonly ports: PricePorts) {
    const { clock, reader, route } = ports;
    this.known = new TtlCache(clock, route.policy.intervalMs, () => this.readPrice());
    this.expected = new TtlCache(clock, route.policy.intervalMs, () => this.readExpectedFee());
    this.gasPrice = new TtlCache(clock, 0, () => reader.gasPrice());
  }

  tokenPrice(): Promise<KnownPrice> {
    return this.known.get(null);
  }

  /** Gives the fee of a typical relay now, or null if no price has ever been known. */
  expectedFee(): Promise<bigint | null> {
    return this.expected.get(null);
  }

  /** Prices a call that takes the burn's whole offer. Gives null if the call would revert. */
  async price(call: RelayCall, offer: bigint, isReleased: boolean): Promise<PricedRelay | null> {
    const { reader, route, clock } = this.ports;
    const { fee: policy, relayFee: leastFee } = route.policy;
    const [{ price, isTrusted }, gasPrice, measured] = await Promise.all([
      this.tokenPrice(),
      this.gasPrice.get(null),
      reader.measure(call),
    ]);
    if (!price) return { fee: leastFee, gasPrice: null };
    if (!measured) return null;
    const cost = { ...measured, gasPrice };
    const priced = priceRelay(cost, price, { policy, leastFee, offer });
    if (priced) return priced;
    // A burn that may not be held pays all that it offers, and is sent whatever gas costs.
    if (isReleased || !isTrusted) return { fee: offer, gasPrice: null };
    const reason = `it offers ${inUsdc(offer)}, and gas costs ${inUsdc(costInUsdc(cost, price))}`;
    return { kind: 'wait', code: 'fee_too_low', reason, until: offer > 0n ? clock.now() + REPRICE_MS : undefined };
  }

  private async readExpectedFee(): Promise<bigint | null> {
    const { reader, route } = this.ports;
    const { fee: policy, relayFee } = route.policy;
    const gas = policy.typicalGas;
    const [{ price }, gasPrice, rollupFee] = await Promise.all([
      this.tokenPrice(),
      reader.gasPrice(),
      reader.typicalRollupFee(gas),
    ]);
    return price && feeDue({ gas, gasPrice, rollupFee }, price, policy, relayFee);
  }

  private async readPrice(): Promise<KnownPrice> {
    const { reader, store, clock, log, route, maxAgeMs } = this.ports;
    const answer = await reader.tokenPrice();
    const fields = { route: route.name, chainId: route.chainId };
    if (answer && clock.now() - answer.updatedAt <= maxAgeMs) {
      if (this.last?.isStale) log.info(fields, 'The price feed gives fresh prices again');
      if (this.last?.isStale !== false || answer.answer !== this.last.price?.answer) await store.save(answer);
      return (this.last = { price: answer, isStale: false, isTrusted: true });
    }
    const good = await store.read();
    const instead = good
      ? 'the last good one'
      : answer
        ? 'its old answer, and no burn is held for it'
        : 'the least fee';
    if (!this.last?.isStale)
      log.warn(fields, `The price feed is stale or gives no price, so relays are priced by ${instead}`);
    return (this.last = { price: good ?? answer, isStale: true, isTrusted: good !== null });
  }
}

import { eventsIn, type LogFilter } from '../../domain/chain/blocks.js';
import { holesIn, type Range } from '../../domain/chain/coverage.js';
import type { Reorg } from '../../domain/chain/cursor.js';
import type { Logger, Transaction } from '../runtime.js';
import type { Segment } from './block-source.js';
import type { FollowerPorts } from './progress-store.js';
import type { Subscription } from './subscription.js';

interface Stream {
  key: string;
  subscription: Subscription;
  filter: LogFilter;
}

const laneOf = ({ id }: Subscription): string => id.replace(/:.*/, '');
const portsFor = (tx: Transaction<FollowerPorts>, subscription: Subscription) => ({
  ...tx,
  ...(tx.portsOf(subscription) as object),
});

/** One chain's subscriptions. Each of their filters is a stream, with a coverage of its own. */
export class Streams {
  private readonly streams: Stream[] = [];
  private readonly subscriptions: Subscription[] = [];
  /** Counts how often a lane has found an event missing from each range, so that the range is not reread for ever. */
  private readonly doubts = new Map<string, number>();

  constructor(
    private readonly chainName: string,
    private readonly log: Logger,
  ) {}

  add(subscription: Subscription): void {
    this.subscriptions.push(subscription);
    for (const filter of subscription.filter) {
      const topics = filter.topics.map((topic) => topic.slice(2, 10)).join('+');
      this.streams.push({ key: `${subscription.id}:${filter.address}:${topics}`, subscription, filter });
    }
  }

  get keys(): string[] {
    return this.streams.map(({ key }) => key);
  }

  get lanes(): string[] {
    return [...new Set(this.subscriptions.map(laneOf))];
  }

  filters(keys: string[], of?: Subscription): LogFilter[] {
    return this.streams
      .filter(({ key, subscription }) => keys.includes(key) && subscription === (of ?? subscription))
      .map(({ filter }) => filter);
  }

  /** Hands a segment to its lanes and records that they have it. Returns how many logs they could not decode. */
  async deliver(tx: Transaction<FollowerPorts>, keys: string[], segment: Segment, reorg: Reorg | null = null) {
    const { range, transactions } = segment;
    const doubts: [Subscription, Range][] = [];
    let undecodableLogs = 0;
    for (const subscription of this.subscriptions) {
      const filters = this.filters(keys, subscription);
      if (filters.length === 0) continue;
      const ports = portsFor(tx, subscription);
      if (reorg) await subscription.revert(ports, reorg);
      const batch = { range, reorg, events: eventsIn(transactions, filters) };
      const { undecodable = [], doubted = [] } = await subscription.apply(ports, batch);
      if (undecodable.length > 0) await tx.progress.keepUndecodable(subscription.id, undecodable);
      undecodableLogs += undecodable.length;
      doubts.push(...doubted.map((blocks): [Subscription, Range] => [subscription, blocks]));
    }
    // Coverage is written last: the tip and history both lock its rows, and neither should wait for the other's lanes.
    if (reorg) await tx.progress.forget(reorg, this.lanes);
    if (range.from <= range.to) await tx.progress.cover(keys, range);
    for (const [subscription, blocks] of doubts) await this.doubt(tx, subscription, blocks);
    return undecodableLogs;
  }

  /** Has each lane take back what a reorg orphaned while the lane was off. */
  async catchUp(tx: Transaction<FollowerPorts>): Promise<void> {
    for (const subscription of this.subscriptions) {
      const reorg = await tx.progress.takeMissedReorg(laneOf(subscription));
      if (!reorg) continue;
      const { fromBlock: from } = reorg;
      await subscription.revert(portsFor(tx, subscription), reorg);
      await subscription.apply(portsFor(tx, subscription), { range: { from, to: from - 1 }, events: [], reorg });
      await tx.progress.uncover(this.keysOf(subscription), { from, to: Number.MAX_SAFE_INTEGER });
    }
  }

  /** Gives the lowest block from which every lane can take back its events in one transaction. */
  async rewindStep(tx: Transaction<FollowerPorts>): Promise<number> {
    let lowest = 0;
    for (const subscription of this.subscriptions)
      lowest = Math.max(lowest, (await subscription.rewindStep?.(portsFor(tx, subscription))) ?? 0);
    return lowest;
  }

  keysOf(subscription: Subscription): string[] {
    return this.streams.filter((stream) => stream.subscription === subscription).map(({ key }) => key);
  }

  private async doubt({ progress }: FollowerPorts, subscription: Subscription, range: Range): Promise<void> {
    const keys = this.keysOf(subscription);
    const coverage = (await progress.read())?.coverage;
    // A missing event is no sign of a faulty node while some blocks of the range have yet to be read.
    if (keys.some((key) => holesIn(range, coverage?.get(key) ?? []).length > 0)) return;

    const what = `${this.chainName}: ${subscription.id} lacks an event in blocks ${range.from} to ${range.to}`;
    const times = (this.doubts.get(what) ?? 0) + 1;
    this.doubts.set(what, times);
    const fields = { chain: this.chainName, subscription: subscription.id, ...range };
    if (times > 3) return this.log.error(fields, `${what}, and no endpoint has it`);
    this.log.warn(fields, `${what}; reading them again`);
    await progress.uncover(keys, range);
  }
}

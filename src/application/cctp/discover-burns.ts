import { burnsFor, type BurnSource, partiesInLog, seenOnChain, speedOfBurn } from '../../domain/cctp/discovery.js';
import { slowestOf } from '../../domain/cctp/domains.js';
import { chooseJob } from '../../domain/cctp/job.js';
import { ruleOf, versionOf } from '../../domain/cctp/route.js';
import { DEFAULT_ROUTE } from '../../domain/cctp/transfer.js';
import type { LogFilter } from '../../domain/chain/blocks.js';
import type { Hex } from '../../domain/hex.js';
import type { Applied, Batch, Subscription } from '../chain/subscription.js';
import { type CctpContext, type CctpPorts, type CctpTransaction, POLL_LOOP } from './ports.js';
import { type JobEdit, saveChanges } from './save-changes.js';

/** Makes a job of each burn that one route admits on one source chain, as a POST would. */
export class DiscoverBurns implements Subscription<CctpPorts> {
  readonly id: string;
  readonly filter: LogFilter[];

  constructor(
    private readonly context: Pick<CctpContext, 'serving' | 'wallets' | 'clock' | 'tracer'>,
    private readonly source: BurnSource,
    route: string,
  ) {
    const { serving, wallets } = context;
    // History is read again under a new id, so the id changes with whatever decides which burns are the route's.
    const rules = serving.routes.filter(({ name }) => name === route).map(ruleOf);
    this.id = `cctp:${source.domain}:${route === DEFAULT_ROUTE ? serving.home.contract : versionOf(rules)}`;
    this.filter = [burnsFor(route, serving.routes, wallets, source)];
  }

  async apply(tx: CctpTransaction, { events }: Batch): Promise<Applied> {
    const { serving, clock, tracer } = this.context;
    const now = clock.now();
    const edits = new Map<string, JobEdit>();
    const parties = new Map<string, Hex[]>();
    for (const txHash of new Set(events.map(({ transaction }) => transaction.hash))) {
      const burn = { sourceDomain: this.source.domain, txHash };
      // This span begins the job's trace, as a post's would.
      const attributes = { 'xrelay.tx_hash': txHash, 'xrelay.source_domain': burn.sourceDomain };
      await tracer.span('relay.discover', { parent: null, attributes }, async () => {
        const isNew = await tx.jobs.create(burn, serving.home, now, {
          traceparent: tracer.current(),
          poster: null,
          claims: [],
        });
        if (!isNew) tracer.link(chooseJob(await tx.jobs.withHash(txHash), burn)?.traceparent ?? null);
      });
      const logs = events.filter(({ transaction }) => transaction.hash === txHash).map(({ log }) => log);
      const speed = slowestOf(logs.map(speedOfBurn));
      const job = chooseJob(await tx.jobs.withHash(txHash), burn);
      // Pruning has just deleted an old job with this hash. The follower's next pass makes a new job.
      if (!job) throw new Error(`the job of ${txHash} was pruned while it was found`);
      parties.set(job.id, logs.flatMap(partiesInLog));
      edits.set(job.id, (current, transfers) =>
        seenOnChain({ ...current, speed: current.speed ?? speed }, transfers, serving, now),
      );
    }
    await saveChanges(tx, { jobs: edits }, now);
    await tx.jobs.fileUnder(parties);
    if (edits.size > 0) tx.wakeups.wake(POLL_LOOP);
    return {};
  }

  /** A job outlives a reorg: its burn is likely to be mined again, and only Iris decides whether there is money. */
  revert(): Promise<void> {
    return Promise.resolve();
  }
}

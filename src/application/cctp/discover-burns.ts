import { burnsTo, seenOnChain } from '../../domain/cctp/discovery.js';
import { chooseJob, type Job } from '../../domain/cctp/job.js';
import type { LogFilter } from '../../domain/chain/blocks.js';
import type { Address } from '../../domain/hex.js';
import type { Applied, Batch, Subscription } from '../chain/subscription.js';
import { POLL_LOOP, type CctpContext } from './context.js';
import { saveChanges } from './save-changes.js';
import type { CctpPorts, CctpTransaction } from './stores.js';

/** Makes a job of each burn to the router on one source chain, as a POST would. */
export class DiscoverBurns implements Subscription<CctpPorts> {
  readonly id: string;
  readonly filter: LogFilter[];

  constructor(
    private readonly context: Pick<CctpContext, 'deployment' | 'clock'>,
    private readonly source: { domain: number; tokenMessenger?: Address },
  ) {
    const { router, tokenMessenger } = context.deployment;
    this.id = `cctp:${source.domain}:${router}`;
    this.filter = [burnsTo(router, source.tokenMessenger ?? tokenMessenger)];
  }

  async apply(tx: CctpTransaction, { events }: Batch): Promise<Applied> {
    const { deployment, clock } = this.context;
    const now = clock.now();
    const edits = new Map<string, (job: Job) => Job>();
    for (const txHash of new Set(events.map(({ transaction }) => transaction.hash))) {
      await tx.jobs.create({ sourceDomain: this.source.domain, txHash }, deployment, now, null);
      const job = chooseJob(await tx.jobs.withHash(txHash), this.source.domain);
      // Retention has just taken an old job of this hash. The next pass makes a new one.
      if (!job) throw new Error(`the job of ${txHash} was pruned while it was found`);
      edits.set(job.id, (current) => seenOnChain(current, deployment, now));
    }
    await saveChanges(tx, { jobs: edits }, now);
    if (edits.size > 0) tx.wakeups.wake(POLL_LOOP);
    return {};
  }

  /** A job outlives a reorg: its burn is likely to be mined again, and only Iris decides whether there is money. */
  revert(): Promise<void> {
    return Promise.resolve();
  }
}

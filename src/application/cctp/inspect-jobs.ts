import { normalizeAnyTxHash } from '../../domain/cctp/domains.js';
import { decodeEitherLayout, type ForwardParams } from '../../domain/cctp/forward-params.js';
import type { JobEvent } from '../../domain/cctp/job-event.js';
import type { Job } from '../../domain/cctp/job.js';
import { parseBurn, type Burn } from '../../domain/cctp/message.js';
import { JOB_ACTIONS, objectionTo, type JobAction } from '../../domain/cctp/operator-actions.js';
import { intentKeyOf, transferIdIn, type Transfer } from '../../domain/cctp/transfer.js';
import type { WaitingView } from '../../domain/cctp/waiting-view.js';
import { addressToWord, toHex, type Hex } from '../../domain/hex.js';
import type { AdminAction } from '../admin-log.js';
import type { Page } from '../page.js';
import type { IntentHistory } from '../sending/ledger.js';
import type { CctpContext } from './context.js';
import type { JobClues, JobFilter } from './job-index.js';
import type { JobProgress, ReadRelays } from './read-relays.js';

export interface JobListing {
  job: Job;
  /** Of all its transfers; null before there is one. */
  amount: bigint | null;
  waitingFor: WaitingView | null;
  allowed: JobAction[];
}

export interface TransferStory {
  transfer: Transfer;
  waitingFor: WaitingView | null;
  burn: Burn;
  forward: ForwardParams | null;
  tries: (IntentHistory & { problem: string | null })[];
}

export interface JobTimeline extends JobListing {
  transfers: TransferStory[];
  events: JobEvent[];
  actions: AdminAction[];
}

type InspectionContext = Pick<
  CctpContext,
  'jobs' | 'index' | 'events' | 'adminLog' | 'ledger' | 'deployment' | 'clock'
> & {
  router: Pick<CctpContext['router'], 'revertReason'>;
};

const ACTIVITY_MINUTES = 60;
const MAX_ACTIONS_SHOWN = 100;

/** What an operator reads about jobs. It asks only the database, so it works in any outage but that one. */
export class InspectJobs {
  constructor(
    private readonly context: InspectionContext,
    private readonly relays: ReadRelays,
  ) {}

  async overview() {
    const { jobs, index, deployment, clock } = this.context;
    const [counts, waits, activity, webhooks] = await Promise.all([
      jobs.countByStatus(),
      index.waits(deployment, clock.now()),
      index.activity(clock.now(), ACTIVITY_MINUTES),
      index.webhookBacklog(),
    ]);
    return { deployment, counts, waits, activity, webhooks };
  }

  async search({ text, ...filter }: Omit<JobFilter, 'clues'> & { text?: string }): Promise<Page<JobListing>> {
    const { index, deployment, clock } = this.context;
    const clues = text === undefined ? undefined : await this.cluesIn(text);
    const { items, nextCursor } = await index.search(deployment, { ...filter, clues }, clock.now());
    const progress = await this.relays.progressOfAll(items);
    return { nextCursor, items: progress.map((found) => this.listing(found)) };
  }

  async timeline(job: Job): Promise<JobTimeline> {
    const { events, adminLog } = this.context;
    const progress = await this.relays.progress(job);
    return {
      ...this.listing(progress),
      transfers: await Promise.all(progress.transfers.map((found) => this.story(found))),
      events: await events.after(new Map([[job.id, 0]])),
      actions: (await adminLog.list({ target: job.txHash, limit: MAX_ACTIONS_SHOWN })).items.toReversed(),
    };
  }

  private listing({ job, ...progress }: JobProgress): JobListing {
    const transfers = progress.transfers.map(({ transfer }) => transfer);
    return {
      job,
      amount: transfers.length > 0 ? transfers.reduce((total, { amount }) => total + amount, 0n) : null,
      waitingFor: progress.waitingFor,
      allowed: JOB_ACTIONS.filter((action) => !objectionTo(action, job, transfers, this.context.deployment)),
    };
  }

  private async story({
    transfer,
    waitingFor,
  }: Pick<TransferStory, 'transfer' | 'waitingFor'>): Promise<TransferStory> {
    const burn = parseBurn(transfer.message);
    const keys = Array.from({ length: transfer.tries }, (_, index) => intentKeyOf(transfer, index + 1));
    const tries = (await this.context.ledger.history(keys)).map((tried) => ({
      ...tried,
      problem: this.problemOf(tried),
    }));
    return { transfer, waitingFor, burn, forward: decodeEitherLayout(burn.hookData), tries };
  }

  private problemOf({ ending, slots }: IntentHistory): string | null {
    const reverted = (data: Hex | null) => `reverted: ${this.context.router.revertReason(data) ?? 'no reason given'}`;
    if (ending?.state === 'reverted') return `Simulation ${reverted(ending.data)}`;
    if (ending) return ending.state === 'dropped' ? `Dropped: ${ending.cause}` : `Needs ${ending.gas} gas`;
    const receipt = slots.at(-1)?.receipt;
    return receipt && !receipt.success ? `Mined and ${reverted(receipt.revertData)}` : null;
  }

  /** Hashes, nonces and padded addresses all look alike, so the text is tried as each thing that it could be. */
  private async cluesIn(text: string): Promise<JobClues> {
    const { ledger } = this.context;
    const digits = /^(?:0x)?([0-9a-f]{40}|[0-9a-f]{64})$/i.exec(text)?.[1];
    const word: Hex | null = digits === undefined ? null : addressToWord(toHex(`0x${digits}`));
    const sent = word ? { txHash: word } : /^\d{1,15}$/.test(text) ? { nonce: Number(text) } : null;
    const tried = sent ? (await ledger.intentKeysOf(sent)).map(transferIdIn) : [];
    return { burnTxHash: normalizeAnyTxHash(text), word, transferIds: word ? [word, ...tried] : tried };
  }
}

import { sum } from '../../domain/bigint.js';
import { referenceFault } from '../../domain/cctp/client.js';
import { JOB_ACTIONS, type JobAction, objectionTo } from '../../domain/cctp/job-actions.js';
import type { JobEvent } from '../../domain/cctp/job-events.js';
import type { Job } from '../../domain/cctp/job.js';
import { type Burn, parseBurn } from '../../domain/cctp/message.js';
import { hashesMeantBy, unwrapped, wordMeantBy } from '../../domain/cctp/pasted-input.js';
import { amountReceived, deliveryOf, subjectOf, type Transfer } from '../../domain/cctp/transfer.js';
import type { WaitingView } from '../../domain/cctp/waiting-view.js';
import { decodeEitherLayout, type ForwardParams } from '../../domain/cctp/xreserve.js';
import { type Hex, toHex } from '../../domain/hex.js';
import { describeDrop, keyOf } from '../../domain/sending/intent.js';
import type { AdminAction } from '../admin-log.js';
import type { Page } from '../listing.js';
import type { IntentHistory } from '../sending/sender-store.js';
import type { FailedDelivery } from './event-ports.js';
import { actionsOn } from './operate-jobs.js';
import type { CctpContext, JobClues, JobFilter } from './ports.js';
import { type JobProgress, namingPayers, type ReadRelays } from './read-relays.js';
import type { ReceiptReader } from './receiver.js';

export interface JobListing {
  job: Job;
  /** The sum of the amounts of the job's transfers, or null while the job has no transfer. */
  amount: bigint | null;
  /** The sum of what is known to have arrived, after fees, or null while nothing is. */
  received: bigint | null;
  /** Where the job's transfers go, without repeats. */
  destinations: Pick<Transfer, 'route' | 'chainId'>[];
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

type InspectionPorts = Pick<
  CctpContext,
  'jobs' | 'index' | 'events' | 'failedDeliveries' | 'adminLog' | 'ledger' | 'serving' | 'clock'
>;

const ACTIVITY_MINUTES = 60;
const MAX_ACTIONS_SHOWN = 100;

/** Answers an operator's questions about jobs from the database alone, so it works while Iris or a node is down. */
export class InspectJobs {
  constructor(
    private readonly context: InspectionPorts & { receipts: Pick<ReceiptReader, 'revertReason'> },
    private readonly relays: ReadRelays,
  ) {}

  async overview() {
    const { jobs, index, serving, clock } = this.context;
    const [counts, waits, routeWaits, activity, webhooks] = await Promise.all([
      jobs.countByStatus(),
      index.waits(clock.now()),
      index.routeWaits(clock.now()),
      index.activity(clock.now(), ACTIVITY_MINUTES),
      index.webhookBacklog(),
    ]);
    return { deployment: serving.routes[0] ?? serving.home, counts, waits, routeWaits, activity, webhooks };
  }

  async search({ text, ...filter }: Omit<JobFilter, 'clues'> & { text?: string }): Promise<Page<JobListing>> {
    const { index, clock } = this.context;
    const clues = text === undefined ? undefined : await this.cluesIn(text);
    const { items, nextCursor } = await index.search({ ...filter, clues }, clock.now());
    const progress = await this.relays.progressOfAll(items);
    return { nextCursor, items: progress.map((found) => this.listing(namingPayers(found))) };
  }

  async timeline(job: Job): Promise<JobTimeline> {
    const { events, adminLog } = this.context;
    const progress = namingPayers(await this.relays.progress(job));
    return {
      ...this.listing(progress),
      transfers: await Promise.all(progress.transfers.map((found) => this.story(found))),
      events: await events.after(new Map([[job.id, 0]])),
      actions: (await adminLog.list({ about: actionsOn(job), limit: MAX_ACTIONS_SHOWN })).items.toReversed(),
    };
  }

  failedDeliveries(page: { cursor?: string; limit: number }): Promise<Page<FailedDelivery>> {
    return this.context.failedDeliveries.list(page);
  }

  private listing({ job, ...progress }: JobProgress): JobListing {
    const transfers = progress.transfers.map(({ transfer }) => transfer);
    const destinations = new Map(transfers.map(({ route, chainId }) => [`${route} ${chainId}`, { route, chainId }]));
    const received = transfers.flatMap((transfer) => amountReceived(transfer) ?? []);
    return {
      job,
      received: received.length > 0 ? sum(received) : null,
      destinations: [...destinations.values()],
      amount: transfers.length > 0 ? transfers.reduce((total, { amount }) => total + amount, 0n) : null,
      waitingFor: progress.waitingFor,
      allowed: JOB_ACTIONS.filter((action) => !objectionTo(action, job, transfers, this.context.serving)),
    };
  }

  private async story({ transfer, waitingFor }: JobProgress['transfers'][number]): Promise<TransferStory> {
    const burn = parseBurn(transfer.message);
    const subject = subjectOf(transfer);
    const { tries: count } = deliveryOf(transfer);
    const keys = Array.from({ length: count }, (_, index) => keyOf({ subject, number: index + 1 }));
    const history = await this.context.ledger.history(keys);
    const tries = history.map((tried) => ({ ...tried, problem: this.problemOf(tried) }));
    const forward = transfer.routeKind === 'xreserve' ? decodeEitherLayout(burn.hookData) : null;
    return { transfer, waitingFor, burn, forward, tries };
  }

  private problemOf({ ending, slots }: IntentHistory): string | null {
    const reverted = (data: Hex | null) => `reverted: ${this.context.receipts.revertReason(data) ?? 'no reason given'}`;
    if (ending?.state === 'reverted') return `Simulation ${reverted(ending.data)}`;
    if (ending?.state === 'too_costly') return `Needs ${ending.gas} gas`;
    if (ending) return `Dropped: ${ending.cause === 'invalid' && !ending.words ? ending.cause : describeDrop(ending)}`;
    const receipt = slots.at(-1)?.receipt;
    return receipt && !receipt.success ? `Mined and ${reverted(receipt.revertData)}` : null;
  }

  /** Hashes, nonces and padded addresses all look alike, so the text is tried as each thing that it could be. */
  private async cluesIn(typed: string): Promise<JobClues> {
    const text = unwrapped(typed);
    const reference = referenceFault(typed) ? null : typed;
    const { ledger } = this.context;
    const word = wordMeantBy(text);
    const sent = word ? { txHash: word } : /^\d{1,15}$/.test(text) ? { nonce: Number(text) } : null;
    const tried = sent ? (await ledger.subjectsOf(sent)).map(({ id }) => toHex(id)) : [];
    return { burnTxHashes: hashesMeantBy(text), word, reference, transferIds: word ? [word, ...tried] : tried };
  }
}

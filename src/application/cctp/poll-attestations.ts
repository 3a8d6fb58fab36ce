import type { Job } from '../../domain/cctp/job.js';
import { beforePoll, shareRate } from '../../domain/cctp/poll-schedule.js';
import { afterRequest, needsRequest } from '../../domain/cctp/reattestation.js';
import type { Transfer } from '../../domain/cctp/transfer.js';
import { messageOf } from '../errors.js';
import type { NextPass } from '../runtime.js';
import { POLL_LOOP, type CctpContext } from './context.js';
import { IrisBudget } from './iris-budget.js';
import type { IrisFailure } from './iris.js';
import { recordAnswers, type Answer } from './record-answers.js';
import { lockAndChange, saveChanges } from './save-changes.js';

const MAX_OPEN_REQUESTS = 512;
const MAX_STARTED_PER_PASS = 64;

/**
 * Each pass stores the answers that have come in, and starts the requests that are due.
 * It never waits for one, so a request that hangs delays no other job.
 */
export class PollAttestations {
  private readonly budget: IrisBudget;
  private readonly requests = new Map<string, Promise<void>>();
  private readonly feeRequests = new Map<number, Promise<void>>();
  private answers: Answer[] = [];
  private turn = 0;

  constructor(private readonly context: CctpContext) {
    this.budget = new IrisBudget(context);
  }

  async run(): Promise<NextPass> {
    const { context, budget } = this;
    await this.record();
    if (await budget.isCoolingDown()) return null;
    await this.fetchWantedFees();
    const room = Math.min(budget.room(), MAX_OPEN_REQUESTS - this.requests.size, MAX_STARTED_PER_PASS);
    if (room === 0) return budget.msUntilRoom() || null;

    const now = context.clock.now();
    const busy = [...this.requests.keys(), ...this.answers.map(({ job }) => job.id)];
    const ids = shareRate(await context.jobs.due(context.deployment, now, room, busy), room, this.turn);
    if (ids.length === 0) return null;
    this.turn += 1;

    const edits = new Map(ids.map((id) => [id, (job: Job) => beforePoll(job, now, context.polling)]));
    const jobs = await context.unitOfWork.run((tx) => saveChanges(tx, { jobs: edits }, now));
    const seen = jobs.filter((job) => job.seenAt !== null).map(({ id }) => id);
    const transfersOf = seen.length > 0 ? await context.transfers.ofJobs(seen) : undefined;
    // Asked again, with nothing awaited between this and the request: a 429 may have come meanwhile.
    for (const job of jobs.slice(0, budget.room())) this.start(job, transfersOf?.get(job.id) ?? []);
    return ids.length === room ? budget.msUntilRoom() : null;
  }

  /** Waits for the open requests, and stores what they bring. */
  async drain(): Promise<void> {
    await Promise.all([...this.requests.values(), ...this.feeRequests.values()]);
    await this.record();
  }

  /** If this fails the answers are dropped: their jobs are due again anyway. */
  private async record(): Promise<void> {
    const { answers } = this;
    this.answers = [];
    if (answers.length > 0) await recordAnswers(this.context, answers);
  }

  /** Ahead of the jobs, because a caller is waiting. There is at most one for each source domain. */
  private async fetchWantedFees(): Promise<void> {
    const { fees, iris, clock, log } = this.context;
    for (const domain of await fees.wanted()) {
      if (this.feeRequests.has(domain) || this.budget.room() === 0) continue;
      const request = this.budget
        .spend(() => iris.fees(domain))
        .then((reply) => {
          if (reply.kind === 'error') log.warn(`Iris gave no fees for domain ${domain}: ${reply.detail}`);
          return fees.answer(domain, reply.kind === 'fees' ? reply.rates : null, clock.now());
        })
        .catch((error: unknown) => log.error(`Poller error: ${messageOf(error)}`))
        .finally(() => this.feeRequests.delete(domain));
      this.feeRequests.set(domain, request);
    }
  }

  private start(job: Job, transfers: Transfer[]): void {
    const request = this.ask(job, transfers)
      .catch((error: unknown) => this.context.log.error(`Poller error for ${job.txHash}: ${messageOf(error)}`))
      .finally(() => {
        this.requests.delete(job.id);
        this.context.wakeups.wake(POLL_LOOP);
      });
    this.requests.set(job.id, request);
  }

  private async ask(job: Job, transfers: Transfer[]): Promise<void> {
    const { iris, clock } = this.context;
    const expired = transfers.find((transfer) => needsRequest(transfer, clock.now()));
    // Only every other turn, so that a re-attestation route which keeps failing does not stop the polling.
    if (expired && job.polls % 2 === 0) return this.askForNewBytes(job, expired);

    const attributes = { 'xrelay.tx_hash': job.txHash, 'xrelay.source_domain': job.sourceDomain };
    await this.context.tracer.span('relay.poll', { parent: job.traceparent, attributes }, async (note) => {
      const reply = await this.budget.spend(() => iris.messages(job));
      note({ 'xrelay.iris_result': reply.kind });
      if (reply.kind === 'error') this.logFailure(job, reply);
      this.answers.push({ job, reply, at: clock.now() });
    });
  }

  private async askForNewBytes(job: Job, { id, nonce }: Transfer): Promise<void> {
    const { iris, clock, log, unitOfWork } = this.context;
    const reply = await this.budget.spend(() => iris.reattest(nonce));
    if (reply.kind === 'rate_limited') return;
    if (reply.kind === 'error') return this.logFailure(job, reply);

    log.info(`Re-attestation ${reply.kind} for ${job.txHash}`);
    const now = clock.now();
    await unitOfWork.run(async (tx) => {
      const changes = await lockAndChange(tx, [id], (transfer) =>
        afterRequest(transfer, reply.kind === 'accepted', now),
      );
      await saveChanges(tx, { transfers: changes }, now);
    });
  }

  private logFailure(job: Job, { status, detail }: Extract<IrisFailure, { kind: 'error' }>): void {
    this.context.log.error(
      status === null ? `Poller error for ${job.txHash}: Iris: ${detail}` : `Iris API error: ${status}`,
    );
  }
}

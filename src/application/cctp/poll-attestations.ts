import { type Job, NO_ROUTER } from '../../domain/cctp/job.js';
import type { PollLoad } from '../../domain/cctp/poll-delay.js';
import { beforePoll, expiryOf, type Grant, hashToPoll, shareRate } from '../../domain/cctp/poll-schedule.js';
import { DEFAULT_ROUTE, needsRequest, type Transfer } from '../../domain/cctp/transfer.js';
import { transition } from '../../domain/cctp/transition.js';
import { messageOf } from '../errors.js';
import type { Logger, NextPass } from '../runtime.js';
import { inSharedSpan, inSpan } from '../telemetry.js';
import { TtlCache } from '../ttl-cache.js';
import { type AskedOfIris, type CctpContext, type DomainPair, type IrisFailure, POLL_LOOP } from './ports.js';
import { type Answer, recordAnswers, type RecordPorts } from './record-answers.js';
import { lockAndChange, saveChanges } from './save-changes.js';

const MAX_OPEN_REQUESTS = 512;
const MAX_STARTED_PER_PASS = 64;
/** Jobs that fall due within this time of each other share a pass. */
const GATHER_MS = 25;
/** A standard burn is polled hundreds of times, so only its first polls and then every so many make spans. */
const TRACED_POLLS = { first: 30, every: 15 };

type IrisPorts = Pick<CctpContext, 'iris' | 'cooldown' | 'fees' | 'fastAllowance' | 'polling'>;
type JobPorts = Pick<CctpContext, 'jobs' | 'transfers' | 'relaying'>;
type PollPorts = IrisPorts & JobPorts & RecordPorts;

/**
 * Each pass stores the answers that have come in, and starts the requests that are due.
 * It never waits for one, so a request that hangs delays no other job.
 */
export class PollAttestations {
  private readonly budget: IrisBudget;
  private readonly requests = new Map<string, Promise<void>>();
  private readonly priceRequests = new Map<string, Promise<void>>();
  private answers: Answer[] = [];
  private readonly load: TtlCache<null, PollLoad>;
  private turn = 0;

  constructor(private readonly context: PollPorts) {
    const { clock, polling, jobs } = context;
    this.budget = new IrisBudget(context);
    this.load = new TtlCache(clock, polling.intervalMs, () => jobs.pollLoad(), { keepsFailures: false });
  }

  async run(): Promise<NextPass> {
    const { context, budget } = this;
    await this.record();
    const [isCoolingDown, wanted, live] = await Promise.all([
      budget.isCoolingDown(),
      this.wantedPrices(),
      context.liveRoutes(),
    ]);
    if (isCoolingDown) return null;
    this.fetchPrices(wanted);
    const room = Math.min(budget.room(), MAX_OPEN_REQUESTS - this.requests.size, MAX_STARTED_PER_PASS);
    if (room === 0) return budget.msUntilRoom() || null;

    const now = context.clock.now();
    const busy = [...this.requests.keys(), ...this.answers.map(({ job }) => job.id)];
    // Iris's rate limit allows only one poller, so it also polls for other replicas' routes, as during an upgrade.
    const routers = live.every(({ name }) => name === DEFAULT_ROUTE) ? [NO_ROUTER, ...live] : 'any';
    const [due, nextAt] = await Promise.all([
      context.jobs.due(routers, now, room, busy),
      context.jobs.nextPollAfter(now),
    ]);
    const untilNext = () =>
      nextAt && Math.min(Math.max(nextAt - context.clock.now(), GATHER_MS), context.polling.intervalMs);
    const { chosen: ids, turn } = shareRate(due, room, this.turn);
    this.turn = turn;
    if (ids.length === 0) return untilNext();
    const load = await this.load.get(null);

    const edits = new Map(ids.map((id) => [id, (job: Job) => beforePoll(job, now, context.polling, load)]));
    const jobs = await context.unitOfWork.run((tx) => saveChanges(tx, { jobs: edits }, now));
    const seen = jobs.filter((job) => job.seenAt !== null).map(({ id }) => id);
    const transfersOf = seen.length > 0 ? await context.transfers.ofJobs(seen) : undefined;
    // A 429 may have come since the jobs were read, so the rate budget is checked again just before the requests.
    for (const job of jobs.slice(0, budget.room())) this.start(job, transfersOf?.get(job.id) ?? []);
    return ids.length === room ? budget.msUntilRoom() : untilNext();
  }

  /** Waits for the open requests to Iris, and stores their answers. */
  async drain(): Promise<void> {
    await Promise.all([...this.requests.values(), ...this.priceRequests.values()]);
    await this.record();
  }

  /** If storing Iris's answers fails they are dropped, because their jobs are due again anyway. */
  private async record(): Promise<void> {
    const { answers } = this;
    this.answers = [];
    if (answers.length === 0) return;
    const attested = answers.filter(({ reply }) => reply.kind === 'found' && reply.complete.length > 0);
    const parents = attested.map(({ job }) => job.traceparent);
    const load = await this.load.get(null);
    await inSharedSpan(this.context, 'relay.record', parents, () => recordAnswers(this.context, answers, load));
  }

  private async wantedPrices() {
    const [pairs, allowance] = await Promise.all([this.context.fees.wanted(), this.context.fastAllowance.read()]);
    return { pairs, allowance };
  }

  /** Requests for prices go ahead of the jobs, because a caller is waiting for a quote. */
  private fetchPrices({ pairs, allowance }: { pairs: DomainPair[]; allowance: { wanted: boolean } }): void {
    const { fees, fastAllowance, iris } = this.context;
    for (const pair of pairs) {
      const what = `fees for domain ${pair.sourceDomain} to domain ${pair.destinationDomain}`;
      const ask = () => iris.fees(pair);
      this.fetchPrice(what, fees.of(pair), ask, ({ rates }) => rates);
    }
    if (allowance.wanted) {
      const ask = () => iris.fastAllowance();
      this.fetchPrice('fast allowance', fastAllowance, ask, (reply) => reply.allowance);
    }
  }

  private fetchPrice<Reply extends { kind: 'fees' | 'allowance' }, Value>(
    what: string,
    asked: AskedOfIris<Value>,
    ask: () => Promise<Reply | IrisFailure>,
    valueOf: (reply: Reply) => Value,
  ): void {
    const { clock, log } = this.context;
    if (this.priceRequests.has(what) || this.budget.room() === 0) return;
    const request = this.budget
      .spend(ask)
      .then((reply) => {
        if (reply.kind === 'error') log.warn({ reason: reply.detail }, `Iris gave no ${what}: ${reply.detail}`);
        const value = reply.kind === 'error' || reply.kind === 'rate_limited' ? null : valueOf(reply);
        return asked.answer(value, clock.now());
      })
      .catch((error: unknown) => log.error({ err: error }, `Poller error: ${messageOf(error)}`))
      .finally(() => this.priceRequests.delete(what));
    this.priceRequests.set(what, request);
  }

  private start(job: Job, transfers: Transfer[]): void {
    const request = this.ask(job, transfers)
      .catch((error: unknown) =>
        this.logOf(job).error({ err: error }, `Poller error for ${job.txHash}: ${messageOf(error)}`),
      )
      .finally(() => {
        this.requests.delete(job.id);
        this.context.wakeups.wake(POLL_LOOP);
      });
    this.requests.set(job.id, request);
  }

  private async ask(job: Job, transfers: Transfer[]): Promise<void> {
    const { iris, clock } = this.context;
    const expired = transfers.find((transfer) => needsRequest(transfer, clock.now()));
    // A re-attestation request takes only every other poll, so that polling goes on if those requests keep failing.
    if (expired && job.polls % 2 === 0) return this.askForNewBytes(job, expired);

    const attributes = { 'xrelay.tx_hash': job.txHash, 'xrelay.source_domain': job.sourceDomain };
    const isTraced = job.polls <= TRACED_POLLS.first || job.polls % TRACED_POLLS.every === 0;
    await inSpan(
      this.context,
      'relay.poll',
      { parent: isTraced ? job.traceparent : null, attributes },
      async (note) => {
        const reply = await this.budget.spend(() => iris.messages({ ...job, txHash: hashToPoll(job) }));
        note({ 'xrelay.iris_result': reply.kind });
        const messages = reply.kind === 'found' && { attested: reply.complete.length, pending: reply.pending.length };
        this.logOf(job).debug({ result: reply.kind, ...messages, polls: job.polls }, 'Polled Iris');
        if (reply.kind === 'error') this.logFailure(job, reply);
        this.answers.push({ job, reply, at: clock.now() });
      },
    );
  }

  private async askForNewBytes(job: Job, { id, nonce }: Transfer): Promise<void> {
    const { iris, clock, relaying, unitOfWork } = this.context;
    const span = { parent: job.traceparent, attributes: { 'xrelay.transfer_id': id } };
    const reply = await inSpan(this.context, 'relay.reattest', span, () =>
      this.budget.spend(() => iris.reattest(nonce)),
    );
    if (reply.kind === 'rate_limited') return;
    if (reply.kind === 'error') return this.logFailure(job, reply);

    this.logOf(job).info({ outcome: reply.kind }, `Re-attestation ${reply.kind} for ${job.txHash}`);
    const now = clock.now();
    await unitOfWork.run(async (tx) => {
      const changes = await lockAndChange(tx, [id], (transfer) =>
        transition(transfer, { kind: 'reattestation_asked', accepted: reply.kind === 'accepted' }, now, relaying),
      );
      await saveChanges(tx, { transfers: changes }, now);
    });
  }

  private logFailure(job: Job, { status, detail }: Extract<IrisFailure, { kind: 'error' }>): void {
    const text = status === null ? `Poller error for ${job.txHash}: Iris: ${detail}` : `Iris API error: ${status}`;
    this.logOf(job).error({ status, reason: detail }, text);
  }

  private logOf({ txHash, sourceDomain }: Job): Logger {
    return this.context.log.child({ txHash, sourceDomain });
  }
}

/** Keeps requests inside Iris's limit, because one request too many blocks all of them for minutes. */
export class IrisBudget {
  private grants: Grant[] = [];
  private blockedUntil = 0;

  constructor(private readonly context: Pick<CctpContext, 'clock' | 'log' | 'polling' | 'cooldown' | 'metrics'>) {}

  async isCoolingDown(): Promise<boolean> {
    const now = this.context.clock.now();
    return now < this.blockedUntil || (await this.context.cooldown.current(now)) !== null;
  }

  /** Says how many requests to Iris may start now. */
  room(): number {
    const now = this.context.clock.now();
    this.grants = this.grants.filter((grant) => expiryOf(grant) > now);
    return now < this.blockedUntil ? 0 : Math.max(0, this.context.polling.requestsPerSecond - this.grants.length);
  }

  msUntilRoom(): number {
    const soonest = this.grants.reduce((earliest, grant) => Math.min(earliest, expiryOf(grant)), Infinity);
    return this.room() > 0 ? 0 : Math.max(1, soonest - this.context.clock.now());
  }

  async spend<Reply extends { kind: string }>(ask: () => Promise<Reply | IrisFailure>): Promise<Reply | IrisFailure> {
    const { clock } = this.context;
    const grant: Grant = { startedAt: clock.now(), endedAt: null };
    this.grants.push(grant);
    const answer = await ask();
    grant.endedAt = clock.now();
    const result = (['not_found', 'rate_limited', 'error'] as const).find((kind) => kind === answer.kind) ?? 'ok';
    this.context.metrics.iris({ result });
    if ('retryAfterMs' in answer) await this.coolDown(answer.retryAfterMs ?? this.context.polling.cooldownMs);
    return answer;
  }

  private async coolDown(ms: number): Promise<void> {
    const now = this.context.clock.now();
    // Requests that were already on their way get the same 429, which is logged only once.
    if (now >= this.blockedUntil)
      this.context.log.warn({ cooldownMs: ms }, `Rate limited by Circle API, backing off ${ms / 1000}s`);
    this.blockedUntil = Math.max(this.blockedUntil, now + ms);
    await this.context.cooldown.extend({ since: now, until: this.blockedUntil });
  }
}

import { ETHEREUM_DOMAIN } from '../../domain/cctp/chains.js';
import { clientsNamed } from '../../domain/cctp/client.js';
import { slowestOf } from '../../domain/cctp/domains.js';
import { DISPLACED, type Job, NO_ROUTER } from '../../domain/cctp/job.js';
import { wordsOfRejected } from '../../domain/cctp/parties.js';
import type { PollLoad } from '../../domain/cctp/poll-delay.js';
import { afterAnswer, type PollResult } from '../../domain/cctp/poll-schedule.js';
import { defaultRule, routeMessage, type RouteRule } from '../../domain/cctp/route.js';
import { CANCELLED, isSameDeployment, newTransfer, type Transfer } from '../../domain/cctp/transfer.js';
import { transition } from '../../domain/cctp/transition.js';
import { type Hex, ZERO_WORD } from '../../domain/hex.js';
import { claimTransfer } from './claim-job.js';
import { type CctpContext, type IrisFailure, type IrisMessages, loopOf, SUBMIT_LOOP } from './ports.js';
import { type DecisionPorts, lockAndChange, saveChanges } from './save-changes.js';
import { attributesOf, fieldsOf, reportChange } from './telemetry.js';

export type RecordPorts = DecisionPorts &
  Pick<CctpContext, 'polling' | 'relaying' | 'serving' | 'sources' | 'liveRoutes' | 'wallets'>;

export interface Answer {
  job: Job;
  reply: IrisMessages | IrisFailure;
  at: number;
}

interface Reading extends Answer {
  result: PollResult;
  ours: { transfer: Transfer; mayBeFrontRun: boolean }[];
}

/** Turns Iris's answers into transfers and job states, in one transaction. */
export async function recordAnswers(context: RecordPorts, answers: Answer[], load: PollLoad): Promise<void> {
  const { clock, log, polling, relaying, unitOfWork, wakeups } = context;
  const now = clock.now();
  const live = await context.liveRoutes();
  const readings = answers.map((answer) => read(context, live, answer));
  const entries = readings.flatMap(({ job, ours }) =>
    ours.map((found) => ({ jobId: job.id, since: job.pollingSince, ...found })),
  );
  const served = new Map(entries.map(({ transfer }) => [transfer.id, transfer]));

  const { added, transfers, jobs } = await unitOfWork.run(async (tx) => {
    const added = new Set(entries.length > 0 ? await tx.transfers.add(entries) : []);
    // Existing transfers are locked even if unchanged, so that their next writer sees the job newly tied to them.
    const older = [...served.keys()].filter((id) => !added.has(id));
    const transfers = await lockAndChange(tx, older, (old) =>
      transition(old, { ...(served.get(old.id) ?? old), kind: 'served' }, now, relaying),
    );
    const edits = readings.map(
      ({ job, result, at }) => [job.id, (job: Job) => afterAnswer(job, result, at, polling, load)] as const,
    );
    const jobs = await saveChanges(tx, { transfers, jobs: new Map(edits) }, now);
    await tx.jobs.fileUnder(new Map(readings.map((reading) => [reading.job.id, wordsWithoutTransfer(reading)])));
    // An operator can cancel a job while its request is out.
    const cancelled = jobs.filter(({ pollError }) => pollError === CANCELLED).map(({ id }) => id);
    const late = entries.filter(({ jobId, transfer }) => cancelled.includes(jobId) && added.has(transfer.id));
    const cancel = (before: Transfer) => ({ before, after: transition(before, { kind: 'cancel' }, now, relaying) });
    await saveChanges(tx, { transfers: late.map(({ transfer }) => cancel(transfer)) }, now);
    // A client can post a job while its request is out, and a transfer can be older than this job.
    for (const job of jobs.filter(({ claims }) => claims.length > 0)) {
      const isBehind = ({ id, clients }: Transfer) => !added.has(id) || clients.length < job.claims.length;
      const ids = entries
        .filter(({ jobId, transfer }) => jobId === job.id && isBehind(transfer))
        .map(({ transfer }) => transfer.id);
      await saveChanges(
        tx,
        { transfers: await lockAndChange(tx, ids, (old) => claimTransfer(context, old, job)) },
        now,
      );
    }
    return { added, transfers, jobs };
  });

  const due = [...[...served.values()].filter(({ id }) => added.has(id)), ...transfers.map(({ after }) => after)];
  for (const loop of new Set(due.map((transfer) => loopOf(SUBMIT_LOOP, transfer)))) wakeups.wake(loop);
  for (const { transfer, mayBeFrontRun, since } of entries) {
    if (!added.delete(transfer.id)) continue;
    context.metrics.stage({ stage: 'attestation' }, (transfer.attestedAt - since) / 1000);
    const span = { parent: transfer.traceparent, startedAt: since, attributes: attributesOf(transfer) };
    context.tracer.span('relay.attest', span, () => {
      if (mayBeFrontRun) log.warn(fieldsOf(transfer), 'destinationCaller is zero (open) — nonce front-run risk');
      log.info(fieldsOf(transfer), `Attestation received for ${transfer.burnTxHash} (domain ${transfer.sourceDomain})`);
      if (!transfer.admitted)
        log.info(fieldsOf(transfer), `Route ${transfer.route} holds a burn that it does not allow`);
    });
  }
  for (const change of transfers) reportChange(context, change);
  for (const { status, txHash, sourceDomain, pollError, error, traceparent: parent } of jobs) {
    if (status !== 'failed' || !pollError || error !== pollError || error === DISPLACED) continue;
    context.tracer.span('relay.fail', { parent, error, attributes: { 'xrelay.tx_hash': txHash } }, () =>
      log.warn({ txHash, sourceDomain, reason: error }, `Job ${txHash} failed: ${error}`),
    );
  }
}

/** A transfer makes its job searchable by its parties. This gives those of the burns that have none, or none yet. */
function wordsWithoutTransfer({ reply, ours }: Reading): Hex[] {
  if (reply.kind !== 'found') return [];
  // A job that has a transfer ignores the strangers' burns beside it.
  const rejected = ours.length > 0 ? [] : reply.complete.flatMap(({ message }) => wordsOfRejected(message));
  return [...rejected, ...reply.pending.flatMap(({ parties }) => parties ?? [])];
}

/** Finds each of Iris's messages its route, among every replica's, as a burn may be posted to any of them. */
function read(context: RecordPorts, live: RouteRule[], answer: Answer): Reading {
  const { job, reply, at } = answer;
  if (reply.kind === 'not_found') return { ...answer, ours: [], result: reply };
  if (reply.kind !== 'found') {
    const detail = reply.kind === 'error' ? reply.detail : 'rate limited';
    return { ...answer, ours: [], result: { kind: 'unavailable', detail } };
  }

  const routes = [...routerOf(job, live, context), ...live];
  const posters = clientsNamed(
    job.claims.map(({ client }) => client),
    context.serving.clients,
  );
  const ours: Reading['ours'] = [];
  let rejection: string | null = null;
  for (const bytes of reply.complete) {
    const routed = routeMessage(bytes.message, routes, context.wallets, posters);
    if (!routed.valid) {
      rejection ??= routed.reason;
      continue;
    }
    const mayBeFrontRun = routed.route.kind !== 'mint' && routed.message.destinationCaller === ZERO_WORD;
    ours.push({ transfer: newTransfer(job, bytes, routed, at), mayBeFrontRun });
  }
  if (reply.pending.length === 0) {
    const { routesVersion } = context.serving;
    return {
      ...answer,
      ours,
      result: { kind: 'complete', rejection: ours.length > 0 ? null : rejection, routesVersion },
    };
  }
  const speed = slowestOf(reply.pending.map((entry) => entry.speed ?? null));
  const delayReason = reply.pending.find((entry) => entry.delayReason)?.delayReason ?? null;
  return { ...answer, ours, result: { kind: 'pending', delayReason, speed } };
}

/** Gives the route of the router that a job is tied to. If nobody serves it now, its burns are kept until someone does. */
function routerOf(job: Job, live: RouteRule[], { sources }: RecordPorts): RouteRule[] {
  const served = live.find((route) => isSameDeployment(route, job));
  const ethereum = sources.get(ETHEREUM_DOMAIN);
  if (served) return served.kind === 'mint' ? [] : [served];
  return ethereum && !isSameDeployment(job, NO_ROUTER) ? [defaultRule(job, ethereum.tokenMessenger)] : [];
}

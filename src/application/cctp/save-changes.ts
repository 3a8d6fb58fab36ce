import { announce } from '../../domain/cctp/job-events.js';
import { type Job, refreshed, visibleTransfers } from '../../domain/cctp/job.js';
import { deliveryOf, reattestationOf, type Transfer, tryKeyOf } from '../../domain/cctp/transfer.js';
import { transition } from '../../domain/cctp/transition.js';
import { toHex } from '../../domain/hex.js';
import type { IntentReport, IntentRequest } from '../../domain/sending/intent.js';
import { FollowReports, type ReportHandler } from '../delivery/follow-reports.js';
import { senderLoop } from '../sending/intents.js';
import { EVENTS_LOOP, type EventStore, webhookLoop } from './event-ports.js';
import {
  CCTP_POOL,
  type CctpContext,
  type CctpPorts,
  type CctpTransaction,
  loopOf,
  POLL_LOOP,
  SEARCH_LOOP,
  SUBMIT_LOOP,
} from './ports.js';
import { publicTransfer } from './public-views.js';
import { type Observers, reportChange, type TransferChange } from './telemetry.js';

export type JobEdit = (job: Job, transfers: Transfer[]) => Job;

export interface Changes {
  /** The caller must have locked every transfer that it changes. */
  transfers?: TransferChange[];
  /** The edits to jobs, by job id. Each edit is applied to its job once that job is locked. */
  jobs?: Map<string, JobEdit>;
}

/** The one way in which jobs and transfers change, so that a job shows what its transfers say, and no event is missed. */
export async function saveChanges(tx: CctpTransaction, changes: Changes, now: number): Promise<Job[]> {
  const jobIds = new Set(changes.jobs?.keys());
  const transfers = changes.transfers?.map(({ after }) => after) ?? [];
  if (transfers.length > 0) {
    await tx.transfers.save(transfers);
    for (const id of await tx.transfers.jobIdsOf(transfers.map(({ id }) => id))) jobIds.add(id);
  }
  if (jobIds.size === 0) return [];

  const locked = await tx.jobs.lock([...jobIds]);
  const transfersOf = await tx.transfers.ofJobs([...jobIds]);
  const wereSettled = new Set(
    changes.transfers?.flatMap(({ before }) => (before.state.kind === 'settled' ? before.id : [])),
  );
  const events: Parameters<EventStore['append']>[0] = [];
  const jobs = locked.map((before) => {
    const own = transfersOf.get(before.id) ?? [];
    const after = refreshed(changes.jobs?.get(before.id)?.(before, own) ?? before, own, now);
    const shown = visibleTransfers(own);
    const mayBeReorg = own.some(({ id }) => wereSettled.has(id));
    const { job, events: news } = announce(before, after, { transfers: shown, mayBeReorg, now });
    const transfers = news.length > 0 ? shown.map((transfer) => publicTransfer(transfer)) : null;
    events.push(...news.map((event) => ({ ...event, transfers, clients: job.claims.map(({ client }) => client) })));
    return job;
  });
  await tx.jobs.save(jobs);
  if (events.length > 0) {
    await tx.events.append(events);
    const webhooks = [null, ...events.flatMap(({ clients }) => clients)].map(webhookLoop);
    for (const loop of [EVENTS_LOOP, ...webhooks]) tx.wakeups.wake(loop);
  }
  return jobs;
}

/** Locks a job's transfers and then the job, in the order that every writer keeps. Gives null if they have just changed. */
export async function lockWhole(tx: CctpTransaction, id: string): Promise<{ job: Job; transfers: Transfer[] } | null> {
  const idsOf = async () => ((await tx.transfers.ofJobs([id])).get(id) ?? []).map((transfer) => transfer.id);
  const transfers = await tx.transfers.lock(await idsOf());
  const [job] = await tx.jobs.lock([id]);
  return job && (await idsOf()).length === transfers.length ? { job, transfers } : null;
}

/** Locks transfers and applies `change` to each. A transfer that comes back as the same object is left out. */
export async function lockAndChange(
  tx: CctpTransaction,
  ids: Transfer['id'][],
  change: (transfer: Transfer) => Transfer,
): Promise<TransferChange[]> {
  if (ids.length === 0) return [];
  const locked = await tx.transfers.lock(ids);
  return locked.map((before) => ({ before, after: change(before) })).filter(({ before, after }) => before !== after);
}

/** A change that was decided outside any transaction, with the try that it asks for, if any. */
export interface Decision extends TransferChange {
  intent?: IntentRequest;
}

export type DecisionPorts = Observers & Pick<CctpContext, 'unitOfWork' | 'clock' | 'wakeups'>;
type RelayingPorts = DecisionPorts & Pick<CctpContext, 'receipts' | 'relaying'>;

/** The chain was read outside the transaction, so a decision holds only if its transfer has not changed since. */
export async function commitDecisions(ports: DecisionPorts, decisions: Decision[]): Promise<void> {
  if (decisions.length === 0) return;
  const byId = new Map(decisions.map((decision) => [decision.before.id, decision]));
  const now = ports.clock.now();
  const changes = await ports.unitOfWork.run(async (tx) => {
    const changes = await lockAndChange(tx, [...byId.keys()], (current) => {
      const decision = byId.get(current.id);
      return decision?.before.version === current.version ? decision.after : current;
    });
    const givenUp = changes.flatMap(({ before, after }) => (tryKeyOf(after) ? [] : (tryKeyOf(before) ?? [])));
    await tx.intents.withdraw(givenUp);
    const started = changes.flatMap(({ after }) => byId.get(after.id)?.intent ?? []);
    await tx.intents.submit(started, now);
    await saveChanges(tx, { transfers: changes }, now);
    return changes;
  });

  const loops = new Set<string>();
  for (const { before, after } of changes) {
    if (tryKeyOf(before) !== tryKeyOf(after)) loops.add(senderLoop(after.chainId));
    if (reattestationOf(after) && !reattestationOf(before)) loops.add(POLL_LOOP);
    if (after.state.kind === 'searching' && before.state.kind !== 'searching') loops.add(loopOf(SEARCH_LOOP, after));
  }
  for (const loop of loops) ports.wakeups.wake(loop);
  for (const change of changes) reportChange(ports, change);
}

/** Makes the loop that brings transfers in step with the sender's reports. */
export function transferReports(ports: RelayingPorts): FollowReports<CctpPorts> {
  const { receipts, relaying } = ports;
  const follow = (transfer: Transfer, report: IntentReport, now: number) => {
    const settlement = report.state === 'succeeded' ? receipts.settlementIn(report, transfer) : null;
    const revertReason = report.state === 'reverted' ? receipts.revertReason(report.data) : null;
    return transition(transfer, { kind: 'reported', report, settlement, revertReason }, now, relaying);
  };
  const cctp: ReportHandler<CctpPorts> = async (tx, reports, now) => {
    const changes = await lockAndChange(tx, [...reports.keys()].map(toHex), (transfer) =>
      (reports.get(transfer.id) ?? []).reduce((current, report) => follow(current, report, now), transfer),
    );
    const outrun: string[] = [];
    for (const { before, after } of changes) {
      const [current, winner] = [tryKeyOf(before), tryKeyOf(after)];
      // An earlier try has settled the transfer, so the current try is withdrawn: it could only revert.
      if (current && winner && current !== winner) {
        outrun.push(current);
        tx.wakeups.wake(senderLoop(after.chainId));
      }
      if (deliveryOf(after).dueAt !== null) tx.wakeups.wake(loopOf(SUBMIT_LOOP, after));
    }
    await tx.intents.withdraw(outrun);
    await saveChanges(tx, { transfers: changes }, now);
    return () => {
      for (const change of changes) {
        const own = reports.get(change.after.id)?.findLast(({ key }) => key === tryKeyOf(change.after));
        reportChange(ports, { ...change, paid: own?.state === 'succeeded' ? own : undefined });
      }
    };
  };
  return new FollowReports(ports, { pool: CCTP_POOL, handlers: { cctp } });
}

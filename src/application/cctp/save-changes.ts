import { eventBetween, type JobEvent } from '../../domain/cctp/job-event.js';
import { refreshed, type Job } from '../../domain/cctp/job.js';
import type { Transfer } from '../../domain/cctp/transfer.js';
import { EVENTS_LOOP, WEBHOOK_LOOP } from './context.js';
import type { CctpTransaction } from './stores.js';

export interface TransferChange {
  before: Transfer;
  after: Transfer;
}

export interface Changes {
  /** Already locked. */
  transfers?: TransferChange[];
  /** By job id. Each is applied to the job as it is under its lock. */
  jobs?: Map<string, (job: Job) => Job>;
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
  const events: JobEvent[] = [];
  const jobs = locked.map((job) => {
    const edited = changes.jobs?.get(job.id)?.(job) ?? job;
    const after = refreshed(edited, transfersOf.get(job.id) ?? [], now);
    const event = eventBetween(job, after, now);
    if (event) events.push(event);
    return { ...after, sequence: event?.sequence ?? job.sequence };
  });
  await tx.jobs.save(jobs);
  if (events.length > 0) {
    await tx.events.append(events);
    for (const loop of [EVENTS_LOOP, WEBHOOK_LOOP]) tx.wakeups.wake(loop);
  }
  return jobs;
}

/** Locks transfers and asks `change` about each. One that comes back as the same object is left out. */
export async function lockAndChange(
  tx: CctpTransaction,
  ids: Transfer['id'][],
  change: (transfer: Transfer) => Transfer,
): Promise<TransferChange[]> {
  if (ids.length === 0) return [];
  const locked = await tx.transfers.lock(ids);
  return locked.map((before) => ({ before, after: change(before) })).filter(({ before, after }) => before !== after);
}

import { CANCELLED, type Job } from '../../domain/cctp/job.js';
import { afterPoll, type PollResult } from '../../domain/cctp/poll-schedule.js';
import { afterServing } from '../../domain/cctp/reattestation.js';
import { failed, newTransfer, type Transfer } from '../../domain/cctp/transfer.js';
import { validateMessage } from '../../domain/cctp/validation.js';
import { SUBMIT_LOOP, type CctpContext } from './context.js';
import type { IrisFailure, IrisMessages } from './iris.js';
import { reportChange } from './report-change.js';
import { lockAndChange, saveChanges } from './save-changes.js';

export interface Answer {
  job: Job;
  reply: IrisMessages | IrisFailure;
  at: number;
}

interface Reading extends Answer {
  result: PollResult;
  ours: { transfer: Transfer; openCaller: boolean }[];
}

/** Turns Iris's answers into transfers and job states, in one transaction. */
export async function recordAnswers(context: CctpContext, answers: Answer[]): Promise<void> {
  const { clock, log, polling, unitOfWork, wakeups } = context;
  const now = clock.now();
  const readings = answers.map((answer) => read(context, answer));
  const entries = readings.flatMap(({ job, ours }) =>
    ours.map((found) => ({ jobId: job.id, since: job.pollingSince, ...found })),
  );
  const served = new Map(entries.map(({ transfer }) => [transfer.id, transfer]));

  const { added, transfers, jobs } = await unitOfWork.run(async (tx) => {
    const added = new Set(entries.length > 0 ? await tx.transfers.add(entries) : []);
    // Locked even if they do not change: whoever changes one next must see the job that it is now tied to.
    const older = [...served.keys()].filter((id) => !added.has(id));
    const transfers = await lockAndChange(tx, older, (old) =>
      afterServing(old, served.get(old.id) ?? old, now, polling),
    );
    const edits = readings.map(
      ({ job, result, at }) => [job.id, (job: Job) => afterPoll(job, result, at, polling)] as const,
    );
    const jobs = await saveChanges(tx, { transfers, jobs: new Map(edits) }, now);
    // An operator can cancel a job while its request is out.
    const cancelled = jobs.filter(({ pollError }) => pollError === CANCELLED).map(({ id }) => id);
    const late = entries.filter(({ jobId, transfer }) => cancelled.includes(jobId) && added.has(transfer.id));
    await saveChanges(
      tx,
      { transfers: late.map(({ transfer }) => ({ before: transfer, after: failed(transfer, CANCELLED, now) })) },
      now,
    );
    return { added, transfers, jobs };
  });

  if (added.size > 0 || transfers.length > 0) wakeups.wake(SUBMIT_LOOP);
  for (const { transfer, openCaller, since } of entries) {
    if (!added.delete(transfer.id)) continue;
    context.metrics.stage({ stage: 'attestation' }, (transfer.attestedAt - since) / 1000);
    const attributes = { 'xrelay.tx_hash': transfer.burnTxHash, 'xrelay.transfer_id': transfer.id };
    context.tracer.span('relay.attest', { parent: transfer.traceparent, startedAt: since, attributes }, () => {
      if (openCaller) log.warn('destinationCaller is zero (open) — nonce front-run risk');
      log.info(`Attestation received for ${transfer.burnTxHash} (domain ${transfer.sourceDomain})`);
    });
  }
  for (const change of transfers) reportChange(context, change);
  for (const { status, txHash, pollError, error, traceparent: parent } of jobs) {
    if (status !== 'failed' || !pollError || error !== pollError) continue;
    context.tracer.span('relay.fail', { parent, error, attributes: { 'xrelay.tx_hash': txHash } }, () =>
      log.warn(`Job ${txHash} failed: ${error}`),
    );
  }
}

function read({ deployment }: CctpContext, answer: Answer): Reading {
  const { job, reply, at } = answer;
  if (reply.kind === 'not_found') return { ...answer, ours: [], result: reply };
  if (reply.kind !== 'found') {
    const detail = reply.kind === 'error' ? reply.detail : 'rate limited';
    return { ...answer, ours: [], result: { kind: 'unavailable', detail } };
  }

  const ours: Reading['ours'] = [];
  let rejection: string | null = null;
  for (const bytes of reply.complete) {
    const checked = validateMessage(bytes.message, deployment);
    if (checked.valid) ours.push({ transfer: newTransfer(job, bytes, checked, at), openCaller: checked.openCaller });
    else rejection ??= checked.reason;
  }
  if (reply.pending.length === 0) {
    return { ...answer, ours, result: { kind: 'complete', rejection: ours.length > 0 ? null : rejection } };
  }
  const delayReason = reply.pending.find((entry) => entry.delayReason)?.delayReason ?? null;
  return { ...answer, ours, result: { kind: 'pending', delayReason } };
}

import { type Claim, withClaim } from '../../domain/cctp/client.js';
import { presentState } from '../../domain/cctp/job-events.js';
import { type Job, visibleTransfers } from '../../domain/cctp/job.js';
import { reroute } from '../../domain/cctp/route.js';
import type { Transfer } from '../../domain/cctp/transfer.js';
import { transition } from '../../domain/cctp/transition.js';
import { Conflict } from '../errors.js';
import { webhookLoop } from './event-ports.js';
import { type CctpContext, loopOf, POLL_LOOP, SUBMIT_LOOP } from './ports.js';
import { publicTransfer } from './public-views.js';
import { lockWhole, saveChanges } from './save-changes.js';

export type ClaimPorts = Pick<CctpContext, 'unitOfWork' | 'clock' | 'serving' | 'relaying' | 'wallets'>;

/** Tells a transfer who has posted its job. One that a new client admits is admitted at once, so that it is shown. */
export function claimTransfer(ports: Omit<ClaimPorts, 'unitOfWork'>, transfer: Transfer, { claims }: Job): Transfer {
  const { clock, serving, relaying, wallets } = ports;
  const claimed = transition(
    transfer,
    { kind: 'claimed', clients: claims.map(({ client }) => client) },
    clock.now(),
    relaying,
  );
  const placed = claimed !== transfer && !claimed.admitted && reroute(claimed, serving, wallets);
  if (!placed || (placed.valid && !placed.admitted)) return claimed;
  const due = transition(claimed, { kind: 'recalled' }, clock.now(), relaying);
  // If this replica lacks the transfer's route, the replica that has it decides.
  return placed.valid ? transition(due, { kind: 'routed', ...placed }, clock.now(), relaying) : due;
}

/**
 * Links an existing job to a client, and puts the job's present state in that client's outbox. It gives null if the job
 * has just changed or was pruned, and throws Conflict if the client has given the job another reference.
 */
export async function claimJob(ports: ClaimPorts, known: Job, claim: Claim): Promise<Job | null> {
  // A claim is never taken back or changed, so a repeated post needs no lock.
  if (withClaim(known.claims, claim) === known.claims) return known;
  const now = ports.clock.now();
  return ports.unitOfWork.run(async (tx) => {
    const whole = await lockWhole(tx, known.id);
    if (!whole) return null;
    const claims = withClaim(whole.job.claims, claim);
    if (claims === 'conflict') throw new Conflict('This job already has another reference');
    // A stranger's early post must not leave the client with a long backoff, or with a deadline that is nearly over.
    const isUnseen = whole.job.incomplete && whole.job.seenAt === null && claims.length > whole.job.claims.length;
    const polling = { nextPollAt: whole.job.nextPollAt && now, ...(isUnseen && { pollingSince: now }) };
    const claimed = { ...whole.job, claims, ...polling };
    const all = whole.transfers.map((before) => ({ before, after: claimTransfer(ports, before, claimed) }));
    const transfers = all.filter(({ before, after }) => before !== after);
    const [job = claimed] = await saveChanges(tx, { transfers, jobs: new Map([[known.id, () => claimed]]) }, now);

    if (claims !== whole.job.claims) {
      const shown = visibleTransfers(all.map(({ after }) => after));
      await tx.events.offer(claim.client, {
        ...presentState(job, shown, now),
        transfers: shown.map((each) => publicTransfer(each)),
      });
    }
    const submitters = transfers.map(({ after }) => loopOf(SUBMIT_LOOP, after));
    for (const loop of [POLL_LOOP, webhookLoop(claim.client), ...submitters]) tx.wakeups.wake(loop);
    return job;
  });
}

import { followReport } from '../../domain/cctp/follow-report.js';
import { transferIdIn } from '../../domain/cctp/transfer.js';
import type { NextPass } from '../runtime.js';
import { senderLoop } from '../sending/intents.js';
import { CCTP_POOL, SUBMIT_LOOP, type CctpContext } from './context.js';
import { reportChange } from './report-change.js';
import { lockAndChange, saveChanges } from './save-changes.js';

const BATCH = 128;

/** Brings transfers in step with what the sender reports. It needs nothing but the database. */
export class ConfirmTransfers {
  constructor(private readonly context: CctpContext) {}

  async run(): Promise<NextPass> {
    const { unitOfWork, router, clock, wakeups, deployment, relaying } = this.context;
    const now = clock.now();
    const { read, changes, outrun } = await unitOfWork.run(async (tx) => {
      const reports = await tx.intents.read(CCTP_POOL, BATCH);
      const changes = await lockAndChange(
        tx,
        reports.map(({ key }) => transferIdIn(key)),
        (transfer) =>
          reports
            .filter(({ key }) => key.includes(transfer.id))
            .reduce((current, report) => followReport(current, report, router, now, relaying.intervalMs), transfer),
      );
      // An earlier try has won, so the current one could only revert.
      const outrun = changes.flatMap(({ before, after }) =>
        before.intentKey && after.intentKey && before.intentKey !== after.intentKey ? before.intentKey : [],
      );
      await tx.intents.withdraw(outrun);
      await saveChanges(tx, { transfers: changes }, now);
      return { read: reports.length, changes, outrun };
    });

    if (changes.some(({ after }) => after.dueAt !== null)) wakeups.wake(SUBMIT_LOOP);
    if (outrun.length > 0) wakeups.wake(senderLoop(deployment.chainId));
    for (const change of changes) reportChange(this.context, change);
    return read === BATCH ? 0 : null;
  }
}

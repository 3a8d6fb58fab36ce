import type { IntentReport } from '../../domain/sending/intent.js';
import type { Clock, Logger, NextPass, Transaction, UnitOfWork } from '../runtime.js';
import type { Intents } from '../sending/intents.js';

const BATCH = 128;
/** Work whose subject another transaction holds is looked at again after this long. */
export const LOCKED_RETRY_MS = 50;

/**
 * How a lane takes in the reports on one kind of subject. It runs in the transaction that marks them as read, and may
 * return what is to be done once that has committed.
 */
export type ReportHandler<Ports> = (
  tx: Transaction<Ports>,
  /** The reports by subject id, each subject's in the order in which they were read. */
  reports: Map<string, IntentReport[]>,
  now: number,
) => Promise<void> | Promise<() => void>;

export interface ReportFeed<Ports> {
  pool: string;
  /** There is one handler for each kind of subject that the pool sends. */
  handlers: Record<string, ReportHandler<Ports>>;
  /** A lane that must take its own lock first does so in `begin`, which runs before the reports are read. */
  begin?: (tx: Transaction<Ports>) => Promise<void>;
  /**
   * Locks the subjects of these reports without waiting, and gives the reports whose subjects it got. The others stay
   * unread. Waiting could deadlock, because a subject's holder may want to withdraw an intent that was just read.
   */
  admit?: (tx: Transaction<Ports>, reports: IntentReport[]) => Promise<IntentReport[]>;
}

/** Hands the sender's news of one wallet pool to its lane. It needs nothing but the database. */
export class FollowReports<Ports extends { intents: Intents }> {
  constructor(
    private readonly ports: { unitOfWork: UnitOfWork<Ports>; clock: Clock; log: Logger },
    private readonly feed: ReportFeed<Ports>,
  ) {}

  async run(): Promise<NextPass> {
    const { unitOfWork, clock, log } = this.ports;
    const { pool, handlers, begin, admit } = this.feed;
    const now = clock.now();
    const { reports, afterCommit, leftUnread } = await unitOfWork.run(async (tx) => {
      const afterCommit: (() => void)[] = [];
      await begin?.(tx);
      const found = await tx.intents.read(pool, BATCH);
      const read = admit && found.length > 0 ? await admit(tx, found) : found;
      const leftUnread = found.flatMap((report) => (read.includes(report) ? [] : report.key));
      if (leftUnread.length > 0) await tx.intents.markUnread(leftUnread);
      for (const [kind, handle] of Object.entries(handlers)) {
        const bySubject = new Map<string, IntentReport[]>();
        for (const report of read.filter(({ subject }) => subject.kind === kind)) {
          bySubject.set(report.subject.id, [...(bySubject.get(report.subject.id) ?? []), report]);
        }
        const followUp = bySubject.size > 0 && (await handle(tx, bySubject, now));
        if (typeof followUp === 'function') afterCommit.push(followUp);
      }
      return { reports: read, afterCommit, leftUnread };
    });
    for (const followUp of afterCommit) followUp();
    for (const report of reports) {
      const final = 'final' in report && report.final;
      log.debug({ pool, intent: report.key, state: report.state, final }, "Read the sender's report");
    }
    if (leftUnread.length > 0) return LOCKED_RETRY_MS;
    return reports.length === BATCH ? 0 : null;
  }
}

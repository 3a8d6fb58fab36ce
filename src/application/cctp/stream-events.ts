import { isNotice, type JobEventType, presentState } from '../../domain/cctp/job-events.js';
import type { Job } from '../../domain/cctp/job.js';
import type { Transfer } from '../../domain/cctp/transfer.js';
import { TryLater } from '../errors.js';
import type { NextPass } from '../runtime.js';
import { EVENTS_LOOP } from './event-ports.js';
import type { CctpContext } from './ports.js';
import { type PublicTransfer, publicTransfer } from './public-views.js';

export interface Listener {
  /** Sends the job as it was at the event numbered `job.sequence`. */
  send(job: Job): void;
  /** Sends news of the job's transfers, which a reader that knows only `send` must be able to ignore. */
  notify(type: JobEventType, job: Job, transfers: PublicTransfer[]): void;
  close(): void;
}

interface Stream extends Listener {
  job: Job;
  sent: number;
}

/** Feeds this replica's open streams from the stored events, whichever replica wrote them. */
export class StreamEvents {
  private readonly streams = new Set<Stream>();
  private draining = false;

  constructor(private readonly context: Pick<CctpContext, 'events' | 'limits' | 'wakeups' | 'clock'>) {}

  /** Streams a job's state, or the events that a returning reader missed. Returns a function that stops the stream. */
  open(job: Job, transfers: Transfer[], lastSeen: number | null, connect: () => Listener): () => void {
    const { limits, wakeups, clock } = this.context;
    if (this.draining) throw new TryLater('Shutting down', 1);
    if (this.streams.size >= limits.eventStreams) {
      throw new TryLater(`Too many open event streams (the limit is ${limits.eventStreams})`, 5);
    }
    const missedSome = lastSeen !== null && lastSeen < job.sequence;
    const stream = { ...connect(), job, sent: missedSome ? lastSeen : job.sequence };
    if (!missedSome) {
      stream.send(job);
      // A new reader that waits for finality would otherwise wait for an event that has already been.
      const { type } = presentState(job, transfers, clock.now());
      const shown = transfers.map((transfer) => publicTransfer(transfer));
      if (isNotice(type)) stream.notify(type, job, shown);
      if (job.announced?.remote) stream.notify('relay.remote_attested', job, shown);
    }
    this.streams.add(stream);
    wakeups.wake(EVENTS_LOOP);
    return () => this.streams.delete(stream);
  }

  async run(): Promise<NextPass> {
    const streams = [...this.streams];
    const cursors = new Map<string, number>();
    for (const { job, sent } of streams) cursors.set(job.id, Math.min(sent, cursors.get(job.id) ?? sent));
    if (cursors.size === 0) return null;

    for (const { jobId, sequence, type, summary, transfers } of await this.context.events.after(cursors)) {
      for (const stream of streams) {
        if (stream.job.id !== jobId || stream.sent >= sequence || !this.streams.has(stream)) continue;
        stream.sent = sequence;
        const job = { ...stream.job, ...summary, sequence };
        if (isNotice(type)) stream.notify(type, job, transfers ?? []);
        else stream.send(job);
      }
    }
    return null;
  }

  /** Closes every event stream at shutdown. Readers reconnect to another replica and go on from their last event. */
  drain(): Promise<void> {
    this.draining = true;
    for (const stream of this.streams) stream.close();
    this.streams.clear();
    return Promise.resolve();
  }
}

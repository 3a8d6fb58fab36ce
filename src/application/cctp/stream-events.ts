import type { Job } from '../../domain/cctp/job.js';
import { TryLater } from '../errors.js';
import type { NextPass } from '../runtime.js';
import { EVENTS_LOOP, type CctpContext } from './context.js';

export interface Listener {
  /** The job as it was at `job.sequence`. */
  send(job: Job): void;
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

  constructor(private readonly context: Pick<CctpContext, 'events' | 'limits' | 'wakeups'>) {}

  /** Sends the job as it is, or what followed the event that a returning client saw last. Returns how to stop. */
  open(job: Job, lastSeen: number | null, connect: () => Listener): () => void {
    const { limits, wakeups } = this.context;
    if (this.draining) throw new TryLater('Shutting down', 1);
    if (this.streams.size >= limits.eventStreams) {
      throw new TryLater(`Too many open event streams (the limit is ${limits.eventStreams})`, 5);
    }
    const missedSome = lastSeen !== null && lastSeen < job.sequence;
    const stream = { ...connect(), job, sent: missedSome ? lastSeen : job.sequence };
    if (!missedSome) stream.send(job);
    this.streams.add(stream);
    wakeups.wake(EVENTS_LOOP);
    return () => this.streams.delete(stream);
  }

  async run(): Promise<NextPass> {
    const streams = [...this.streams];
    const cursors = new Map<string, number>();
    for (const { job, sent } of streams) cursors.set(job.id, Math.min(sent, cursors.get(job.id) ?? sent));
    if (cursors.size === 0) return null;

    for (const { jobId, sequence, summary } of await this.context.events.after(cursors)) {
      for (const stream of streams) {
        if (stream.job.id !== jobId || stream.sent >= sequence || !this.streams.has(stream)) continue;
        stream.sent = sequence;
        stream.send({ ...stream.job, ...summary, sequence });
      }
    }
    return null;
  }

  /** Clients reconnect, to another replica, and go on from their last event. */
  drain(): Promise<void> {
    this.draining = true;
    for (const stream of this.streams) stream.close();
    this.streams.clear();
    return Promise.resolve();
  }
}

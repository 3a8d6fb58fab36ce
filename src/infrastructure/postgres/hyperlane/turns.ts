import { TryLater } from '../../../application/errors.js';

export interface TurnLimits {
  atOnce: number;
  waiting: number;
  waitMs: number;
}

/** Runs a few tasks at once, in order of arrival, and refuses those that would wait too long. */
export class Turns {
  private running = 0;
  private readonly queue = new Set<() => void>();

  constructor(private readonly limits: TurnLimits) {}

  async take<Result>(task: () => Promise<Result>): Promise<Result> {
    if (this.running < this.limits.atOnce) this.running++;
    else await this.wait();
    try {
      return await task();
    } finally {
      // The turn passes straight on, so that a newcomer cannot take it first.
      const [next] = this.queue;
      if (next) next();
      else this.running--;
    }
  }

  private wait(): Promise<void> {
    return new Promise((resolve, reject) => {
      const refuse = () => reject(new TryLater('Too many queries are waiting: try again', 1));
      if (this.queue.size >= this.limits.waiting) return refuse();
      const start = () => {
        this.queue.delete(start);
        clearTimeout(timer);
        resolve();
      };
      const timer = setTimeout(() => {
        this.queue.delete(start);
        refuse();
      }, this.limits.waitMs);
      this.queue.add(start);
    });
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '../application/runtime.js';

/** While our clock is ahead of the machine's it runs at this rate, so it loses ten minutes in a hundred. */
const SLOW_RATE = 0.9;
/** A clock that was further ahead than this was plainly wrong, and following it would falsify every date for weeks. */
export const MAX_LEAD_MS = 86_400_000;

/**
 * This clock tells the machine's time, but never goes back. Every due time, cache and rate window is measured on it,
 * and each would otherwise stand still after a step back, for as long as the step was.
 */
export class SteadyClock implements Clock {
  private anchor = { time: -Infinity, uptime: 0 };

  constructor(
    private readonly machineTime = () => Date.now(),
    private readonly uptime = () => performance.now(),
  ) {}

  now(): number {
    const time = this.machineTime();
    if (this.anchor.time > time + MAX_LEAD_MS) this.anchor = { time, uptime: this.uptime() };
    return this.advanceTo(time);
  }

  /** Makes the time no earlier than `time`, and returns it. */
  advanceTo(time: number): number {
    const uptime = this.uptime();
    const carried = Math.floor(this.anchor.time + (uptime - this.anchor.uptime) * SLOW_RATE);
    if (carried > time) return carried;
    // Within one millisecond the anchor stays, or a busy caller would keep the clock from moving.
    if (time > this.anchor.time) this.anchor = { time, uptime };
    return time;
  }

  sleep(ms: number): Promise<void> {
    return sleep(ms);
  }
}

export const systemClock = new SteadyClock();

import type { Tracer } from './telemetry.js';

export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  sleep(ms: number): Promise<void>;
}

export interface Logger {
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}

/** Starts a loop's next pass early, here and on other replicas. A lost wake-up costs one interval and nothing else. */
export interface Wakeups {
  wake(loop: string): void;
}

/** What every use case may ask of its surroundings. */
export interface Runtime {
  clock: Clock;
  log: Logger;
  wakeups: Wakeups;
  tracer: Tracer;
}

/** What a pass returns: in how many milliseconds it wants the next, or null for its loop's interval. */
export type NextPass = number | null;

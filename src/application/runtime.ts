import type { Tracer } from './telemetry.js';

export interface Clock {
  /** Gives the time in milliseconds since the epoch. */
  now(): number;
  sleep(ms: number): Promise<void>;
}

/** These fields say what a log line is about. Use them where they fit, so that one query finds a subject's lines. */
export interface LogFields {
  /** This is the hash of the burn's transaction. */
  txHash?: string;
  sourceDomain?: number;
  chainId?: number;
  wallet?: string;
  nonce?: number;
  outcome?: string | null;
  reason?: string | null;
  /** Only the name and the message of this error are written. */
  err?: unknown;
  [field: string]: unknown;
}

export interface LogMethod {
  (fields: LogFields, message: string): void;
  (message: string): void;
}

export interface Logger {
  /** These lines explain decisions. */
  debug: LogMethod;
  info: LogMethod;
  warn: LogMethod;
  error: LogMethod;
  /** Gives a logger that adds these fields to each line. */
  child(fields: LogFields): Logger;
}

export const ignore = () => undefined;
export const SILENT_LOG: Logger = { debug: ignore, info: ignore, warn: ignore, error: ignore, child: () => SILENT_LOG };

/** Starts a loop's next pass early, here and on other replicas. A lost wake-up costs one interval and nothing else. */
export interface Wakeups {
  wake(loop: string): void;
}

/** Every use case may ask these things of its surroundings. */
export interface Runtime {
  clock: Clock;
  log: Logger;
  wakeups: Wakeups;
  tracer: Tracer;
}

/** A pass returns the milliseconds until it wants the next pass, or null for its loop's interval. */
export type NextPass = number | null;

/** Leases keep replicas from doing the same work. Safety must not rest on one: a frozen holder misses its expiry. */
export interface Leases {
  /** Takes or renews the lease, and leaves a note on it for other replicas. It returns false while another has it. */
  hold(name: string, note?: object): Promise<boolean>;
  /** Works as `hold` does, but takes the lease only from a replica that has abandoned it. */
  standIn(name: string): Promise<boolean>;
  /** Gives the lease up after a failure, which may be this replica's alone. */
  abandon(name: string): Promise<void>;
  /** Makes this replica known in a group, and says where it stands among the live ones. */
  rank(group: string): Promise<{ index: number; of: number }>;
  /** Gives the lease up. Nobody gets it for the next `handoverMs`. */
  release(name: string, handoverMs: number): Promise<void>;
}

/** A transaction's wake-ups are sent after the commit, when there is something to find. */
export type Transaction<Ports> = Ports & {
  wakeups: Wakeups;
  /** Logs and metrics go through this hook, because they must not tell of what was rolled back. */
  afterCommit: (report: () => void) => void;
};

/** Runs `work` in one database transaction. Never call a node, Iris or a signer inside it. */
export interface UnitOfWork<Ports> {
  run<Result>(work: (ports: Transaction<Ports>) => Promise<Result>): Promise<Result>;
}

/** Works as Promise.all does, but throws a failure only once all have ended, so that no work outlives its pass. */
export async function allEnded<Value>(promises: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

/** Marks a read that is started before it is known to be needed. Its failure is thrown only to whoever awaits it. */
export function ahead<Value>(read: Promise<Value>): Promise<Value> {
  read.catch(ignore);
  return read;
}

import type { Wakeups } from './runtime.js';

/** Its wake-ups are sent after the commit, when there is something to find. */
export type Transaction<Ports> = Ports & {
  wakeups: Wakeups;
  /** For logs and metrics, which must not tell of what was rolled back. */
  afterCommit: (report: () => void) => void;
};

/** Runs `work` in one database transaction. Never call a node, Iris or a signer inside it. */
export interface UnitOfWork<Ports> {
  run<Result>(work: (ports: Transaction<Ports>) => Promise<Result>): Promise<Result>;
}

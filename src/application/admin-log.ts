import type { Page } from './listing.js';

/** An action is something that an operator did through `/admin`. */
export interface AdminAction {
  at: number;
  action: string;
  /** The target is a transaction hash, a wallet or a chain. */
  target: string;
  detail: string | null;
  /** This is the caller's IP address. The admin token is shared, so nothing more is known. */
  from: string;
}

/** Several things can share a target, so the actions on one are also told apart by their details and their times. */
export interface ActionSubject {
  target: string;
  /** A regular expression, in the syntax that JavaScript and PostgreSQL share. */
  detailPattern: string;
  since: number;
}

export interface AdminLog {
  /** An action must be recorded in the same database transaction as the change that it makes. */
  record(action: AdminAction): Promise<void>;
  /** Lists the actions, newest first. */
  list(filter: { about?: ActionSubject; cursor?: string; limit: number }): Promise<Page<AdminAction>>;
}

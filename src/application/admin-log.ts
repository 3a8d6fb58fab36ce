import type { Page } from './page.js';

/** Something that an operator did through `/admin`. */
export interface AdminAction {
  at: number;
  action: string;
  /** A transaction hash, a wallet or a chain. */
  target: string;
  detail: string | null;
  /** The caller's IP address. The token is shared, so nothing more is known. */
  from: string;
}

export interface AdminLog {
  /** In the transaction of the change itself. */
  record(action: AdminAction): Promise<void>;
  /** Newest first. */
  list(filter: { target?: string; cursor?: string; limit: number }): Promise<Page<AdminAction>>;
}

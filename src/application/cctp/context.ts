import type { Deployment } from '../../domain/cctp/deployment.js';
import type { RelayPolicy } from '../../domain/cctp/plan-transfer.js';
import type { PollPolicy } from '../../domain/cctp/poll-schedule.js';
import type { Address } from '../../domain/hex.js';
import type { AdminLog } from '../admin-log.js';
import type { Runtime } from '../runtime.js';
import { reportsLoop } from '../sending/intents.js';
import type { Ledger } from '../sending/ledger.js';
import type { UnitOfWork } from '../unit-of-work.js';
import type { Iris } from './iris.js';
import type { JobIndex } from './job-index.js';
import type { CctpMetrics } from './metrics.js';
import type { Router } from './router.js';
import type { CctpPorts, CooldownStore, EventStore, FeeStore, JobStore, TransferStore } from './stores.js';

export const CCTP_POOL = 'cctp';
export const POLL_LOOP = 'cctp:poll';
export const SUBMIT_LOOP = 'cctp:submit';
export const EVENTS_LOOP = 'cctp:events';
export const WEBHOOK_LOOP = 'cctp:webhooks';
export const CONFIRM_LOOP = reportsLoop(CCTP_POOL);

export interface CctpSettings {
  deployment: Deployment & { tokenMessenger: Address };
  polling: PollPolicy & { requestsPerSecond: number; cooldownMs: number };
  relaying: RelayPolicy & { confirmations: number };
  limits: { openJobs: number; eventStreams: number };
}

/** All but the first work outside any transaction. */
export interface CctpStores {
  unitOfWork: UnitOfWork<CctpPorts>;
  jobs: JobStore;
  transfers: TransferStore;
  events: EventStore;
  fees: FeeStore;
  cooldown: CooldownStore;
  index: JobIndex;
  adminLog: AdminLog;
}

/** What the lane's use cases share. */
export interface CctpContext extends Runtime, CctpSettings, CctpStores {
  iris: Iris;
  router: Router;
  metrics: CctpMetrics;
  ledger: Ledger;
}

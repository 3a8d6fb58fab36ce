import { sender } from './1-sender.js';
import { jobParties } from './10-job-parties.js';
import { boundedCosts } from './11-bounded-costs.js';
import { searches } from './12-searches.js';
import { jobPlaces } from './13-job-places.js';
import { webhookFailures } from './14-webhook-failures.js';
import { clockSteps } from './15-clock-steps.js';
import { intentSubjects } from './16-intent-subjects.js';
import { routes } from './17-routes.js';
import { clients } from './18-clients.js';
import { pace } from './19-pace.js';
import { watermark } from './20-watermark.js';
import { interopWebhooks } from './21-interop-webhooks.js';
import { cctp } from './2-cctp.js';
import { eventsAndFees } from './3-events-and-fees.js';
import { imports } from './4-imports.js';
import { operations } from './5-operations.js';
import { follower } from './6-follower.js';
import { hyperlane } from './7-hyperlane.js';
import { interop } from './8-interop.js';
import { jobTally } from './9-job-tally.js';

/** One sequence, whichever lanes are on. Each must leave the previous release able to run; never edit a released one. */
export const MIGRATIONS = [
  sender,
  cctp,
  eventsAndFees,
  imports,
  operations,
  follower,
  hyperlane,
  interop,
  jobTally,
  jobParties,
  boundedCosts,
  searches,
  jobPlaces,
  webhookFailures,
  clockSteps,
  intentSubjects,
  routes,
  clients,
  pace,
  watermark,
  interopWebhooks,
];

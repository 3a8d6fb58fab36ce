import { sender } from './1-sender.js';
import { cctp } from './2-cctp.js';
import { eventsAndFees } from './3-events-and-fees.js';
import { imports } from './4-imports.js';
import { operations } from './5-operations.js';
import { follower } from './6-follower.js';
import { hyperlane } from './7-hyperlane.js';
import { interop } from './8-interop.js';
import { jobTally } from './9-job-tally.js';
import { jobParties } from './10-job-parties.js';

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
];

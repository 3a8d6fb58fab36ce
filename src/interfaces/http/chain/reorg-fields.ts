import { z } from 'zod';
import { time, units } from '../schemas.js';

/** What names a reorg, wherever one is shown. */
export const reorgFields = {
  id: units,
  chainId: z.int(),
  detectedAt: time,
  fromBlock: z.int().describe('The first block that was orphaned'),
};

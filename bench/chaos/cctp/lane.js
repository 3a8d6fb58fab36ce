import { sizeFrom } from '../../size.js';
import { audit } from './audit.js';
import { DESTINATIONS, postBurn } from './load.js';
import { startStage } from './stage.js';

const RELAYS = sizeFrom('CHAOS_RELAYS', 1000, 20);

export const cctp = {
  load: `${RELAYS} CCTP relays of every kind to ${DESTINATIONS.length} chains`,
  steps: RELAYS,
  stepMs: 50,
  chains: DESTINATIONS.length,
  reorgs: 15 * DESTINATIONS.length,
  startStage,
  step: postBurn,
  async progress({ fleet, burns }, signal) {
    const { body } = await fleet.request('/health', {}, signal);
    return `${burns.length} posted, ${body.jobs.confirmed ?? 0} confirmed`;
  },
  openWork: `SELECT FROM cctp_job WHERE status NOT IN ('confirmed', 'failed')`,
  audit,
};

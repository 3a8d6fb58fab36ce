import { audit } from './audit.js';
import { startStage } from './stage.js';

const RELAYS = 1000;

async function post({ world, fleet, burns }, _step, signal) {
  burns.push(world.fabricate());
  const { sourceDomain, txHash } = burns.at(-1);
  const init = { method: 'POST', headers: { 'content-type': 'application/json' } };
  const { status } = await fleet.request('/relay', { ...init, body: JSON.stringify({ sourceDomain, txHash }) }, signal);
  if (status >= 300) throw new Error(`POST /relay answered ${status}`);
}

export const cctp = {
  load: `${RELAYS} CCTP relays`,
  steps: RELAYS,
  stepMs: 50,
  chains: 1,
  startStage,
  step: post,
  async progress({ fleet, burns }, signal) {
    const { body } = await fleet.request('/health', {}, signal);
    return `${burns.length} posted, ${body.jobs.confirmed ?? 0} confirmed`;
  },
  openWork: `SELECT FROM cctp_job WHERE status NOT IN ('confirmed', 'failed')`,
  audit,
};

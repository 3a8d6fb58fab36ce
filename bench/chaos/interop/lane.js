import { audit } from './audit.js';
import { sendMessages } from './load.js';
import { startStage } from './stage.js';

const STEPS = 60;

export const interop = {
  load: `${8 * STEPS} OP interop messages and their answers`,
  steps: STEPS,
  stepMs: 1000,
  chains: 2,
  reorgs: 15,
  startStage,
  step: sendMessages,
  async progress({ chains }) {
    const count = async (name) =>
      (await Promise.all(chains.map(({ messenger }) => messenger.events(name)))).flat().length;
    return `${await count('SentMessage')} sent, ${await count('RelayedMessage')} relayed`;
  },
  // A refund with no receipt is that of a relay which a reorg took away.
  openWork: `SELECT FROM interop_message WHERE status IN ('pending', 'submitted') OR relay->>'indexed' = 'false'
    UNION ALL SELECT FROM interop_refund WHERE receipt IS NOT NULL AND status <> 'failed' AND NOT indexed`,
  audit,
};

import { NO_CONTROLS } from '../../src/domain/sending/controls.js';

const ignore = () => undefined;

/** The parts of a sender's context that face an operator, of whom there is none. */
export const UNOBSERVED = {
  log: { info: ignore, warn: ignore, error: ignore },
  wakeups: { wake: ignore },
  metrics: { broadcast: ignore, replaced: ignore, paid: ignore, reorged: ignore },
  controls: { read: async () => NO_CONTROLS },
};

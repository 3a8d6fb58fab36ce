import { SILENT_LOG } from '../../src/application/runtime.js';
import { NO_CONTROLS } from '../../src/domain/sending/policy.js';

const ignore = () => undefined;

/** The parts of a sender's context that face an operator, of whom there is none. */
export const UNOBSERVED = {
  log: SILENT_LOG,
  tracer: null,
  wakeups: { wake: ignore },
  metrics: { broadcast: ignore, replaced: ignore, paid: ignore, reorged: ignore },
  controls: { read: async () => NO_CONTROLS },
};

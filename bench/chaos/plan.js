import { createHash } from 'node:crypto';

export const RELAYS = 1000;
export const REPLICAS = 3;
/** `finalized` is twice this many blocks behind the head. */
export const SLOTS_IN_EPOCH = 4;

const KILLS = 15;
const REORGS = 15;
/** Short of finality, which no reorg may pass. */
const DEEPEST_REORG = SLOTS_IN_EPOCH + 1;

/** The faults that a seed stands for. Each strikes just before the relay numbered `at` is posted. */
export function planFaults(seed) {
  let draws = 0;
  const below = (limit) => createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() % limit;
  // Not among the first posts, when there would be nothing in flight to harm.
  const at = () => 50 + below(RELAYS - 50);
  return [
    ...Array.from({ length: KILLS }, () => ({ at: at(), kind: 'kill', replica: below(REPLICAS) })),
    ...Array.from({ length: REORGS }, () => ({ at: at(), kind: 'reorg', depth: 1 + below(DEEPEST_REORG) })),
    { at: at(), kind: 'database', downMs: 1000 + below(3000) },
  ];
}

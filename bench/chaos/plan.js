import { createHash } from 'node:crypto';

export const REPLICAS = 3;
/** `finalized` is twice this many blocks behind the head. */
export const SLOTS_IN_EPOCH = 4;

const KILLS = 15;
const REORGS = 15;
/** Short of finality, which no reorg may pass. */
const DEEPEST_REORG = SLOTS_IN_EPOCH + 1;

/** The faults that a seed stands for. Each strikes just before the step of the load numbered `at`. */
export function planFaults(seed, { steps, chains }) {
  let draws = 0;
  const below = (limit) => createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() % limit;
  // Not among the first steps, when there would be nothing in flight to harm.
  const at = () => steps / 20 + below(steps - steps / 20);
  return [
    ...Array.from({ length: KILLS }, () => ({ at: at(), kind: 'kill', replica: below(REPLICAS) })),
    ...Array.from({ length: REORGS }, (_, index) => ({
      at: at(),
      kind: 'reorg',
      chain: index % chains,
      depth: 1 + below(DEEPEST_REORG),
    })),
    { at: at(), kind: 'database', downMs: 1000 + below(3000) },
  ];
}

import { createHash } from 'node:crypto';

export const REPLICAS = 3;
/** `finalized` is twice this many blocks behind the head. */
export const SLOTS_IN_EPOCH = 4;

/** All replicas share this limit on each chain, and are not told of it. */
export const RPC_PLAN = { callsPerSecond: 100 };

const KILLS = 15;
/** Short of finality, which no reorg may pass. */
const DEEPEST_REORG = SLOTS_IN_EPOCH + 1;

/** The faults that a seed stands for. Each strikes just before the step of the load numbered `at`. */
export function planFaults(seed, { steps, chains, reorgs }) {
  let draws = 0;
  const below = (limit) => createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() % limit;
  // Not among the first steps, when there would be nothing in flight to harm.
  const first = Math.ceil(steps / 20);
  const at = () => first + below(steps - first);
  return [
    ...Array.from({ length: KILLS }, () => ({ at: at(), kind: 'kill', replica: below(REPLICAS) })),
    ...Array.from({ length: reorgs }, (_, index) => ({
      at: at(),
      kind: 'reorg',
      chain: index % chains,
      depth: 1 + below(DEEPEST_REORG),
    })),
    { at: at(), kind: 'database', downMs: 1000 + below(3000) },
    { at: at(), kind: 'failover' },
  ];
}

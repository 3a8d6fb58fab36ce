import type { Address } from '../../domain/hex.js';
import { dripNameOf } from './top-up.js';

/** A drip sends `amount` wei to a wallet that holds less than `threshold`, at most once in `interval` seconds. */
export interface DripTerms {
  /** This is the CheckBalanceLow contract, which compares the balance with the threshold. */
  check: Address;
  threshold: bigint;
  amount: bigint;
  interval: number;
}

export type DripStep = 'create' | 'activate';
type DripState = 'absent' | 'paused' | 'active' | 'archived' | 'other_terms';

/** A Drippie as its owner uses it, for drips on one set of terms. */
export interface DripAdmin {
  stateOf(name: string, wallet: Address): Promise<DripState>;
  /** Resolves once the step's transaction is mined. */
  perform(step: DripStep, name: string, wallet: Address): Promise<void>;
}

/** A drip has the `steps` that it needed, or a `problem` that no step mends. */
export type DripReport = { name: string } & ({ steps: DripStep[] } | { problem: string });

const PLANS: Record<DripState, { steps: DripStep[] } | { problem: string }> = {
  absent: { steps: ['create', 'activate'] },
  paused: { steps: ['activate'] },
  active: { steps: [] },
  archived: { problem: 'is archived, and Drippie never frees a name' },
  other_terms: { problem: 'exists with other terms, and Drippie cannot change a drip' },
};

/** Gives a wallet an active drip. It starts from what the contract holds, so it is safe to run again. */
export async function setUpDrip(drippie: DripAdmin, wallet: Address, dryRun: boolean): Promise<DripReport> {
  const name = dripNameOf(wallet);
  const plan = PLANS[await drippie.stateOf(name, wallet)];
  if ('steps' in plan && !dryRun) {
    for (const step of plan.steps) await drippie.perform(step, name, wallet);
  }
  return { name, ...plan };
}

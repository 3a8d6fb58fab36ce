import type { Address, Hex } from '../../domain/hex.js';
import type { RelayPolicy } from '../../domain/interop/plan-message.js';
import type { Runtime } from '../runtime.js';
import type { UnitOfWork } from '../unit-of-work.js';
import type { InteropChain } from './interop-chain.js';
import type { InteropMetrics } from './metrics.js';
import type { InteropPorts, InteropStores } from './stores.js';

export const RELAY_POOL = 'interop-relay';
export const CLAIM_POOL = 'interop-claim';

// A loop for each chain, so that a dead one delays no other.
export const relayLoop = (chainId: number | bigint): string => `interop:relay:${chainId}`;
export const claimLoop = (chainId: number): string => `interop:claim:${chainId}`;

interface InteropPolicy extends RelayPolicy {
  sponsored: 'all' | { chainId: number; target: Address }[];
}

/** What the lane's use cases share. Its stores work outside any transaction. */
export interface InteropContext extends Runtime, InteropStores {
  policy: InteropPolicy;
  /** The dependency set. */
  chains: ReadonlyMap<number, InteropChain>;
  relayWallets: Address[];
  claimWallets: Address[];
  unitOfWork: UnitOfWork<InteropPorts>;
  metrics: InteropMetrics;
  /** A revert in words. */
  explain(revertData: Hex | null): string;
}

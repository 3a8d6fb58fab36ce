import type { SendingPolicy } from '../../domain/sending/policy.js';
import type { Runtime } from '../runtime.js';
import type { Bases } from './bases.js';
import type { Chain } from './chain.js';
import type { SenderMetrics } from './metrics.js';
import type { ControlStore, IntentQueue, SlotStore } from './sender-store.js';
import type { Signer } from './signer.js';

export interface WalletPool {
  name: string;
  signers: Signer[];
  /** Wei that the pool may spend in any 24 hours. */
  dailyBudget: bigint | null;
  /** Of one call. Only for saying how long a balance will last. */
  typicalGas: bigint;
  /** A stuck wallet takes no new work at all, rather than only when no other can pay. */
  sparesStuckWallets?: boolean;
}

/** What the parts of one chain's sender share. */
export interface SenderContext extends Runtime {
  chain: Chain;
  bases: Pick<Bases, 'stands' | 'backoffCeiling'>;
  intents: IntentQueue;
  slots: SlotStore;
  controls: ControlStore;
  metrics: SenderMetrics;
  pools: WalletPool[];
  policy: SendingPolicy;
}

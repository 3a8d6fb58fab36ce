import { CLAIM_POOL, type InteropContext, RELAY_POOL } from '../../application/interop/ports.js';
import { interopMetrics } from '../../application/interop/telemetry.js';
import type { WalletPool } from '../../application/sending/signer.js';
import { ZERO_ADDRESS } from '../../domain/hex.js';
import type { InteropConfig } from '../../infrastructure/config/chain-config.js';
import { EvmInteropChain, explainRevert } from '../../infrastructure/evm/interop/evm-interop-chain.js';
import { pgInteropPorts } from '../../infrastructure/postgres/interop/pg-interop-ports.js';
import { type InteropSigners, loadInteropSigners } from '../../infrastructure/signers/interop-signers.js';
import type { Platform } from '../platform.js';
import type { Senders } from '../sending/sending.module.js';

/**
 * The lane sends from the same two wallet pools on every chain of the dependency set. Only relays have a budget: the
 * tank repays a claim's gas, and a claim that is held back can expire.
 */
export const interopPools = ({ relay, claim }: InteropSigners, dailyBudget: bigint | null = null): WalletPool[] => [
  { name: RELAY_POOL, signers: relay, dailyBudget, typicalGas: 200_000n, sparesStuckWallets: true },
  { name: CLAIM_POOL, signers: claim, dailyBudget: null, typicalGas: 300_000n, sparesStuckWallets: true },
];

export async function createContext(
  platform: Platform,
  policy: InteropConfig,
  senders: Senders,
): Promise<InteropContext> {
  const { config, database, runtime, meter } = platform;
  const signers = await loadInteropSigners(policy);
  const relayWallets = signers.relay.map(({ address }) => address);
  const chains = config.chains.flatMap((chain) => {
    if (!chain.interop) return [];
    const sender = senders.on(chain);
    for (const pool of interopPools(signers, chain.interop.dailyBudget))
      if (pool.signers.length > 0) sender.sendFrom(pool);
    return new EvmInteropChain(sender.rpc, sender.chain, chain.interop, relayWallets[0] ?? ZERO_ADDRESS);
  });
  const chainIds = chains.map(({ chainId }) => chainId);
  const { events, messages, refunds } = pgInteropPorts(database.manager);
  return {
    ...runtime,
    events,
    messages,
    refunds,
    policy,
    chains: new Map(chains.map((chain) => [chain.chainId, chain])),
    relayWallets,
    claimWallets: signers.claim.map(({ address }) => address),
    hasWebhook: policy.webhook !== null,
    unitOfWork: database.unitOfWork(runtime.wakeups, pgInteropPorts),
    metrics: interopMetrics(meter, chainIds),
    explain: explainRevert,
  };
}

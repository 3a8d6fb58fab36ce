import type { InteropContext } from '../../application/interop/context.js';
import { interopMetrics } from '../../application/interop/metrics.js';
import { ZERO_ADDRESS } from '../../domain/hex.js';
import type { InteropConfig } from '../../infrastructure/config/chain-config.js';
import { EvmInteropChain } from '../../infrastructure/evm/interop/evm-interop-chain.js';
import { explainRevert } from '../../infrastructure/evm/interop/interop-abi.js';
import { pgInteropPorts } from '../../infrastructure/postgres/interop/pg-interop-ports.js';
import { interopPools } from './pools.js';
import type { Platform } from '../platform.js';
import type { Senders } from '../sending/sending.module.js';

export function createContext(
  { config, database, runtime, meter }: Platform,
  policy: InteropConfig,
  senders: Senders,
): InteropContext {
  const { relay, claim } = interopPools(policy);
  const relayWallets = relay.signers.map(({ address }) => address);
  const chains = config.chains.flatMap((chain) => {
    if (!chain.interop) return [];
    const sender = senders.on(chain);
    for (const pool of [relay, claim]) if (pool.signers.length > 0) sender.sendFrom(pool);
    return new EvmInteropChain(sender.rpc, sender.chain, chain.interop, relayWallets[0] ?? ZERO_ADDRESS);
  });
  const { events, messages, refunds } = pgInteropPorts(database.manager);
  return {
    ...runtime,
    events,
    messages,
    refunds,
    policy,
    chains: new Map(chains.map((chain) => [chain.chainId, chain])),
    relayWallets,
    claimWallets: claim.signers.map(({ address }) => address),
    unitOfWork: database.unitOfWork(runtime.wakeups, pgInteropPorts),
    metrics: interopMetrics(
      meter,
      chains.map(({ chainId }) => chainId),
    ),
    explain: explainRevert,
  };
}

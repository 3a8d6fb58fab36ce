import { type Diagnosis, examine } from '../../application/diagnosis.js';
import { diagnoseInterop, diagnoseWebhook } from '../../application/interop/health.js';
import { ZERO_ADDRESS } from '../../domain/hex.js';
import { MESSENGER } from '../../domain/interop/protocol.js';
import type { ChainConfig, InteropConfig } from '../../infrastructure/config/chain-config.js';
import { diagnoseContracts } from '../../infrastructure/evm/diagnose-chain.js';
import { EvmChain } from '../../infrastructure/evm/evm-chain.js';
import { EvmInteropChain } from '../../infrastructure/evm/interop/evm-interop-chain.js';
import type { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import type { Database } from '../../infrastructure/postgres/database.js';
import { pgNotices } from '../../infrastructure/postgres/interop/pg-notices.js';
import { type InteropSigners, loadInteropSigners } from '../../infrastructure/signers/interop-signers.js';
import { systemClock } from '../../infrastructure/system-clock.js';
import { diagnoseWallets } from '../sending/doctor.js';
import { interopPools } from './context.js';

/** The checks of all chains share one load, because a keystore takes seconds to open. */
const loads = new WeakMap<InteropConfig, Promise<InteropSigners>>();

function signersOf(config: InteropConfig): Promise<InteropSigners> {
  const load = loads.get(config) ?? loadInteropSigners(config);
  loads.set(config, load);
  return load;
}

export async function diagnoseLane(config: InteropConfig, database: Database | null): Promise<Diagnosis[]> {
  const remedy = 'Check the keystores and their password, or the KMS keys and their credentials.';
  return [
    ...(await examine('Interop keys', remedy, () => signersOf(config).then(() => []))),
    ...(database ? await diagnoseWebhook(pgNotices(database.manager), systemClock.now()) : []),
  ];
}

export async function diagnoseMember(
  config: InteropConfig,
  chain: ChainConfig,
  rpc: RpcPool,
  database: Database | null,
): Promise<Diagnosis[]> {
  const { name, finality, interop } = chain;
  if (!interop) return [];
  const { dailyBudget, ...contracts } = interop;
  // `diagnoseLane` reports a key that cannot be loaded.
  const signers = await signersOf(config).catch(() => null);
  return [
    ...(await diagnoseContracts(rpc, name, { messenger: MESSENGER, ...contracts })),
    ...(await diagnoseInterop(name, new EvmInteropChain(rpc, new EvmChain(rpc, finality), contracts, ZERO_ADDRESS))),
    ...(signers ? await diagnoseWallets(chain, rpc, interopPools(signers, dailyBudget), database) : []),
  ];
}

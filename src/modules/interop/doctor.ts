import type { Finding } from '../../application/finding.js';
import { diagnoseInterop } from '../../application/interop/diagnose-interop.js';
import { ZERO_ADDRESS } from '../../domain/hex.js';
import { MESSENGER } from '../../domain/interop/protocol.js';
import type { ChainConfig, InteropConfig } from '../../infrastructure/config/chain-config.js';
import { diagnoseContracts } from '../../infrastructure/evm/diagnose-contracts.js';
import { EvmChain } from '../../infrastructure/evm/evm-chain.js';
import { EvmInteropChain } from '../../infrastructure/evm/interop/evm-interop-chain.js';
import type { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import type { Database } from '../../infrastructure/postgres/database.js';
import { interopPools } from './pools.js';
import { diagnoseWallets } from '../sending/doctor.js';

export async function diagnoseInteropOn(
  config: InteropConfig | null,
  chain: ChainConfig,
  rpc: RpcPool,
  database: Database | null,
): Promise<Finding[]> {
  const { name, finality, interop } = chain;
  if (!interop) return [];
  return [
    ...(await diagnoseContracts(rpc, name, { messenger: MESSENGER, ...interop })),
    ...(await diagnoseInterop(name, new EvmInteropChain(rpc, new EvmChain(rpc, finality), interop, ZERO_ADDRESS))),
    ...(config ? await diagnoseWallets(chain, rpc, Object.values(interopPools(config)), database) : []),
  ];
}

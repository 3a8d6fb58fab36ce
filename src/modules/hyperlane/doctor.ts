import type { Finding } from '../../application/finding.js';
import type { ChainConfig } from '../../infrastructure/config/chain-config.js';
import { diagnoseContracts, diagnoseDomain } from '../../infrastructure/evm/diagnose-contracts.js';
import type { RpcPool } from '../../infrastructure/evm/rpc-pool.js';

export async function diagnoseHyperlane({ name, hyperlane }: ChainConfig, rpc: RpcPool): Promise<Finding[]> {
  if (!hyperlane) return [];
  const { mailbox, interchainGasPaymaster, merkleTreeHook, domain } = hyperlane;
  return [
    ...(await diagnoseContracts(rpc, name, { mailbox, interchainGasPaymaster, merkleTreeHook })),
    ...(await diagnoseDomain(rpc, name, { key: 'hyperlane', contract: mailbox, domain })),
  ];
}

import { stringify } from 'yaml';
import { indexSettings, type NamedDeployment } from '../../../domain/hyperlane/registry.js';

export function xrelayConfig(chains: NamedDeployment[], source: string): string {
  const heading = `# From ${source}. Each variable takes RPC URLs in failover order, separated by commas.`;
  return `${heading}\n${stringify({ chains: Object.fromEntries(chains.map((chain) => [chain.name, entryOf(chain)])) })}`;
}

function entryOf(chain: NamedDeployment) {
  const { chainId, domain, mailbox, interchainGasPaymaster, merkleTreeHook, nativeToken, testnet } = chain;
  const { variablePrefix, ...settings } = indexSettings(chain);
  return {
    chainId,
    rpc: `\${${variablePrefix}_RPC}`,
    ...settings,
    hyperlane: { domain, mailbox, interchainGasPaymaster, merkleTreeHook, nativeToken, testnet },
  };
}

import { stringify } from 'yaml';
import { REGISTRY } from './registry.js';

export function xrelayConfig(chains) {
  const entries = chains.map(({ name, chainId, rpcVariable, startBlock, finality, pollIntervalMs, hyperlane }) => [
    name,
    { chainId, rpc: `\${${rpcVariable}}`, startBlock, finality, pollIntervalMs, hyperlane },
  ]);
  const heading = `# From ${REGISTRY}. Each variable takes RPC URLs in failover order, separated by commas.`;
  return `${heading}\n${stringify({ chains: Object.fromEntries(entries) })}`;
}

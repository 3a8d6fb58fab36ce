import { KNOWN_CHAINS } from '../../domain/cctp/chains.js';
import { DEFAULT_ROUTE } from '../../domain/cctp/transfer.js';
import type { ConfigFile } from './file-schema.js';

export interface FileProblem {
  path: PropertyKey[];
  message: string;
}

/** Finds the values of `xrelay.yaml` that are each well formed but contradict one another. */
export function conflictsIn({ chains, cctp, interop }: ConfigFile): FileProblem[] {
  const entries = Object.entries(chains);
  const problems: FileProblem[] = [];
  const add = (message: string, ...path: PropertyKey[]) => problems.push({ path, message });

  const unique = (path: string[], valueOf: (chain: ConfigFile['chains'][string]) => number | undefined) => {
    for (const [name, chain] of entries) {
      const [first = name] = entries.find(([, other]) => valueOf(other) === valueOf(chain)) ?? [];
      if (valueOf(chain) !== undefined && first !== name) add(`${first} has the same`, 'chains', name, ...path);
    }
  };
  unique(['chainId'], ({ chainId }) => chainId);
  unique(['cctp', 'domain'], ({ cctp, chainId }) => cctp && (cctp.domain ?? KNOWN_CHAINS.get(chainId)?.domain));
  for (const [name, chain] of entries) {
    if (chain.cctp && chain.cctp.domain === undefined && !KNOWN_CHAINS.has(chain.chainId))
      add(`required, since chain ${chain.chainId} is not in the built-in table`, 'chains', name, 'cctp', 'domain');
  }
  for (const [name, route] of Object.entries(cctp?.routes ?? {})) {
    const refuse = (message: string, ...keys: string[]) => add(message, 'cctp', 'routes', name, ...keys);
    const { kind } = route;
    if (name === DEFAULT_ROUTE) refuse('this name is kept for the route that ROUTER_ADDRESS makes');
    if (kind === 'mint' && route.contract) refuse("a mint calls the chain's transmitter, and takes none", 'contract');
    if (kind !== 'mint' && !route.contract) refuse('required', 'contract');
    if (kind === 'wrapper' && !route.function) refuse('required, such as settle(bytes,bytes)', 'function');
    if (kind !== 'wrapper' && route.function) refuse('only a route of kind wrapper takes one', 'function');
    if (kind !== 'mint' && route.ignoreHooks !== undefined) refuse('only a route of kind mint takes it', 'ignoreHooks');
    if (kind !== 'xreserve' && route.fee) refuse('only a route of kind xreserve can pay one', 'fee');
    if (route.fee?.priceFeed && new Set(route.chains).size > 1)
      refuse('a feed is on one chain, so give the route only one', 'fee', 'priceFeed');
    const hasList = route.allow === 'anyone' || route.allow.senders.length + route.allow.recipients.length > 0;
    if (route.discover && !hasList) refuse('it would find nothing, since the route has no `allow`', 'discover');
  }
  unique(['hyperlane', 'domain'], ({ hyperlane }) => hyperlane?.domain);

  const set = entries.filter(([, chain]) => chain.interop);
  const [firstInSet] = set[0] ?? [];
  if (!interop) {
    if (firstInSet) add('needs the top-level `interop` section, with its keys', 'chains', firstInSet, 'interop');
    return problems;
  }
  if (!firstInSet) add('no chain has an `interop` key', 'interop');
  const tank = set.find(([, chain]) => chain.interop?.gasTank)?.[1].interop?.gasTank;
  for (const [name, { interop: contracts }] of set) {
    if (contracts?.gasTank && contracts.gasTank !== tank) {
      add('expected the same address on every chain, as a claim checks it', 'chains', name, 'interop', 'gasTank');
    }
  }
  const { relayKeys = [], claimKeys = [], sponsored } = interop;
  if (!(interop.relayKeys ?? interop.relayKeystores ?? interop.relayKmsKeyIds))
    add('required, unless there are relayKeystores or relayKmsKeyIds', 'interop', 'relayKeys');
  if (tank && !(interop.claimKeys ?? interop.claimKeystores ?? interop.claimKmsKeyIds))
    add('required with a gasTank, unless there are claimKeystores or claimKmsKeyIds', 'interop', 'claimKeys');
  if ((interop.relayKeystores ?? interop.claimKeystores) && !interop.keystorePassword)
    add('required with a keystore', 'interop', 'keystorePassword');
  if (claimKeys.some((key) => relayKeys.includes(key))) {
    add('a key is also in relayKeys: the two pools must not share one', 'interop', 'claimKeys');
  }
  for (const [index, { chain }] of sponsored === 'all' ? [] : sponsored.entries()) {
    if (!set.some(([name, { chainId }]) => chain === name || chain === String(chainId))) {
      add('expected the name or id of a chain that has `interop`', 'interop', 'sponsored', index, 'chain');
    }
  }
  return problems;
}

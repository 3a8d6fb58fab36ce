import type { ConfigFile } from './file-schema.js';

export interface FileProblem {
  path: PropertyKey[];
  message: string;
}

/** What is wrong between values that are each well formed. */
export function conflictsIn({ chains, interop }: ConfigFile): FileProblem[] {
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
  unique(['cctp', 'domain'], ({ cctp }) => cctp?.domain);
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
  const { relayKeys, claimKeys = [], sponsored } = interop;
  if (claimKeys.length === 0 && tank) add('required with a gasTank', 'interop', 'claimKeys');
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

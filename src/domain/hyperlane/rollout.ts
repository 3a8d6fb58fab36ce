import type { NamedDeployment, Registry } from './registry.js';

const ENVIRONMENTS = ['mainnet3', 'testnet4'] as const;
export const isEnvironment = (name: string): boolean => ENVIRONMENTS.some((known) => known === name);

/** An environment is the set of chains that Hyperlane's own team runs. The registry also lists others' deployments. */
const CORE_DEPLOYER = 'Abacus Works';

const CANARY_MAINNETS = ['base', 'optimism', 'polygon'];
const BUSY_MAINNETS = ['ethereum', 'arbitrum', 'bsc', 'avalanche'];

/** One deployment serves a whole environment, so each wave of mainnets includes the waves before it. */
export const WAVES = {
  1: ['sepolia', 'arbitrumsepolia', 'optimismsepolia', 'basesepolia', 'polygonamoy'],
  2: CANARY_MAINNETS,
  3: [...CANARY_MAINNETS, ...BUSY_MAINNETS],
  4: [...CANARY_MAINNETS, ...BUSY_MAINNETS, 'mainnet3'],
};
export type Wave = `${keyof typeof WAVES}`;

export interface Selection {
  chains: NamedDeployment[];
  /** These chains are missing from an environment that was asked for, each for the reason given. */
  leftOut: { name: string; why: string }[];
  /** These say why a chain that was asked for cannot be indexed. A selection that has any must not be used. */
  problems: string[];
}

/** Chooses chains by their own names or their environment's. A chain that is named is taken even if it is disabled. */
export function selectChains(registry: Registry, names: string[]): Selection {
  const problems: string[] = [];
  const environments = new Map([...new Set(names)].filter(isEnvironment).map((it) => [it, membersOf(registry, it)]));
  for (const [name, { members }] of environments) {
    if (members.length === 0) problems.push(`${name}: ${registry.source} has none of its chains`);
  }

  const chains: NamedDeployment[] = [];
  const wanted = new Set(names.flatMap((name) => environments.get(name)?.members ?? name));
  for (const name of wanted) {
    const entry = registry.entries.get(name);
    if (!entry) problems.push(`${name}: no such chain in ${registry.source}`);
    else if (entry.kind !== 'deployment') problems.push(`${name}: ${entry.why}`);
    else {
      const twin = chains.find(({ chainId, domain }) => chainId === entry.chainId || domain === entry.domain);
      if (!twin) chains.push({ name, ...entry });
      else
        problems.push(`${name}: ${twin.name} has the same ${twin.chainId === entry.chainId ? 'chain id' : 'domain'}`);
    }
  }
  const leftOut = [...environments.values()].flatMap(({ others }) => others).filter(({ name }) => !wanted.has(name));
  return { chains, leftOut, problems };
}

function membersOf({ entries }: Registry, environment: string) {
  const members: string[] = [];
  const others: Selection['leftOut'] = [];
  for (const [name, entry] of entries) {
    // An entry that cannot be read may belong to either environment, so both report it.
    if (entry.kind === 'unreadable') others.push({ name, why: entry.why });
    if (entry.kind !== 'deployment' || entry.testnet !== (environment === 'testnet4')) continue;
    if (entry.disabled) others.push({ name, why: 'the registry marks them as disabled or deprecated' });
    else if (entry.deployer !== CORE_DEPLOYER) others.push({ name, why: `${CORE_DEPLOYER} did not deploy them` });
    else members.push(name);
  }
  return { members, others };
}

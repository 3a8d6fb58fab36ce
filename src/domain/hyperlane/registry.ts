/** Hyperlane's registry describes each chain that has Hyperlane. These are the facts that an index needs of it. */
export interface Registry {
  /** Names the registry in messages, and in the heading of a file. */
  source: string;
  entries: ReadonlyMap<string, RegistryEntry>;
}

export type RegistryEntry = Deployment | { kind: 'unusable' | 'unreadable'; why: string };

/** An EVM chain that has a mailbox. */
interface Deployment {
  kind: 'deployment';
  chainId: number;
  domain: number;
  testnet: boolean;
  deployer?: string;
  /** The registry marks a chain as disabled when it is deprecated or no longer answers. */
  disabled: boolean;
  nativeToken?: string;
  firstBlock?: number;
  blockSeconds?: number;
  /** This is a depth in blocks, or a tag such as `finalized`. */
  reorgPeriod?: number | string;
  mailbox: string;
  interchainGasPaymaster?: string;
  merkleTreeHook?: string;
}

export type NamedDeployment = Deployment & { name: string };

/** Many reorg periods are 0, at which any reorg would halt the chain. A greater depth delays nothing. */
const MIN_FINALITY = 128;

/** Gives the settings with which a chain is indexed. */
export function indexSettings({ name, firstBlock = 0, reorgPeriod, blockSeconds = 4 }: NamedDeployment) {
  return {
    // A shell takes no variable whose name starts with a digit.
    variablePrefix: name.toUpperCase().replace(/\W/g, '_').replace(/^\d/, '_$&'),
    startBlock: firstBlock,
    // Any tag, or no period at all, gets the most careful choice.
    finality: typeof reorgPeriod === 'number' ? Math.max(reorgPeriod, MIN_FINALITY) : 'finalized',
    pollIntervalMs: Math.min(2000, Math.max(200, Math.round(blockSeconds * 250))),
  };
}

import { parseEther } from 'ethers';
import {
  ACCOUNTS,
  type ChainName,
  CHAINS,
  CONTRACTS,
  ETHEREUM,
  type Key,
  ROUTERS,
  type RouterVariant,
  sandboxKey,
  SOURCE,
} from './addresses.js';
import { Admin } from './admin.js';
import { type Anvil, type AnvilOptions, startAnvil } from './anvil.js';
import { attest, ATTESTERS } from './attesters.js';
import { Audit } from './audit.js';
import { batch, type Call, tokenMessenger } from './contracts.js';
import { deploy, fundBurners } from './deploy.js';
import { Destination } from './destination.js';
import { eventNonce, type IrisEntry } from './iris/entries.js';
import { Iris } from './iris/iris.js';
import { burnFields, burnMessage, type BurnOptions, randomHash, toBytes32 } from './messages.js';
import { Outsider } from './outsider.js';

export interface WorldOptions {
  /** The router meant wherever none is named. All three are deployed. Default: `forwarded`. */
  router?: RouterVariant;
  ethereum?: AnvilOptions;
  /** Starts Ethereum's node. Default: anvil. */
  startEthereum?: (options: AnvilOptions) => Promise<Anvil>;
  source?: AnvilOptions;
  irisPort?: number;
}

export interface Transfer {
  sourceDomain: number;
  txHash: string;
  router: RouterVariant;
  nonce: string;
  message: string;
  attestation: string;
  /** Iris's own record: set `entry.pending`, say, to change what it answers. */
  entry: IrisEntry;
}

export interface FabricateOptions extends BurnOptions {
  txHash?: string;
  /** These bytes, instead of a burn made from the other options. */
  message?: string;
  /** False leaves Iris ignorant, until `iris.publish(sourceDomain, txHash, [entry])`. */
  publish?: boolean;
}

/** What a depositor can choose. The chain and Iris decide the rest. */
export type DepositOptions = Pick<
  BurnOptions,
  | 'router'
  | 'forward'
  | 'amount'
  | 'destinationDomain'
  | 'mintRecipient'
  | 'destinationCaller'
  | 'maxFee'
  | 'minFinalityThreshold'
  | 'hookData'
> & {
  /** The chain that burns. Default: Base. */
  on?: ChainName;
};

/** Each starts with 100 ETH. */
export const RELAYERS: Key[] = Array.from({ length: 8 }, (_, index) => sandboxKey(`relayer ${index}`));

const attesterAddresses = ATTESTERS.map(({ address }) => address);

/** Ethereum with Circle's contracts and the routers, other chains as they are needed, and an Iris between them. */
export class World {
  readonly router: RouterVariant;
  readonly relayers = RELAYERS;
  /** The key in `env()`. */
  readonly relayer = sandboxKey('relayer 0');
  readonly admin: Admin;
  readonly outsider: Outsider;
  readonly audit: Audit;
  private readonly started = new Map<ChainName, Promise<Destination>>();
  private readonly funded = new Map<ChainName, Promise<Anvil>>();

  constructor(
    readonly ethereum: Anvil,
    readonly iris: Iris,
    private readonly sources: Map<number, Anvil>,
    private readonly options: WorldOptions,
  ) {
    this.router = options.router ?? 'forwarded';
    this.admin = new Admin(ethereum);
    this.outsider = new Outsider(ethereum);
    this.audit = new Audit(ethereum, this.router);
    this.started.set('ethereum', Promise.resolve(new Destination('ethereum', ethereum)));
  }

  /** All that the service needs to relay in this world. */
  env(variant = this.router) {
    return {
      ROUTER_ADDRESS: ROUTERS[variant],
      ETHEREUM_RPC_URL: this.ethereum.url,
      RELAYER_PRIVATE_KEY: this.relayer.privateKey,
      TRANSMITTER_ADDRESS: CONTRACTS.transmitter,
      IRIS_API_URL: this.iris.url,
    };
  }

  /** A chain to deliver to, on which the relayers have gas. It starts on first use, and `options` count only then. */
  chain(name: ChainName, options?: AnvilOptions): Promise<Destination> {
    const chain =
      this.started.get(name) ?? this.startChain(name, options ?? (name === 'base' ? this.options.source : {}));
    this.started.set(name, chain);
    return chain;
  }

  /** A chain on which the user has USDC to burn. It starts on first use, since most tests fabricate their burns. */
  source(name: ChainName = 'base'): Promise<Anvil> {
    const fund = async ({ anvil }: Destination) => {
      await fundBurners(anvil, name);
      return anvil;
    };
    const source = this.funded.get(name) ?? this.chain(name).then(fund);
    this.funded.set(name, source);
    return source;
  }

  /** A signed message that Iris knows, with no source transaction behind it. */
  fabricate(options: FabricateOptions = {}): Transfer {
    const { txHash = randomHash(), publish = true, router = this.router, message, ...fields } = options;
    const { sourceDomain = SOURCE.domain } = fields;
    const entry = { message: message ?? burnMessage({ router, ...fields }) };
    if (publish) this.iris.publish(sourceDomain, txHash, [entry]);
    return this.transfer(sourceDomain, txHash, router, entry);
  }

  /** The user burns USDC on the source chain. */
  async burn(options: DepositOptions = {}): Promise<Transfer> {
    const [transfer] = await this.deposit(this.depositCall(options), [options]);
    if (!transfer) throw new Error('The burn sent no message');
    return transfer;
  }

  /** Several burns in one source transaction, made by a contract. */
  burnMany(burns: DepositOptions[]): Promise<Transfer[]> {
    const calls = burns.map((burn) => this.depositCall(burn));
    return this.deposit(batch.call('execute', calls), burns);
  }

  async stop(): Promise<void> {
    await Promise.allSettled([...this.started.values(), ...this.funded.values()]);
    await Promise.all([this.iris, ...this.sources.values()].map((part) => part.stop()));
  }

  private async startChain(name: ChainName, options?: AnvilOptions): Promise<Destination> {
    const anvil = await startAnvil({ chainId: CHAINS[name].chainId, ...options });
    this.sources.set(CHAINS[name].domain, anvil);
    await prepare(anvil, name);
    return new Destination(name, anvil);
  }

  private depositCall({ on = 'base', ...options }: DepositOptions): Call {
    const b = burnFields({ router: this.router, burnToken: CHAINS[on].usdc, ...options });
    const [recipient, caller] = [b.mintRecipient, b.destinationCaller].map(toBytes32);
    const args = [b.amount, b.destinationDomain, recipient, b.burnToken, caller, b.maxFee, b.minFinalityThreshold];
    return b.hookData === '0x'
      ? tokenMessenger.call('depositForBurn', ...args)
      : tokenMessenger.call('depositForBurnWithHook', ...args, b.hookData);
  }

  private async deposit(call: Call, burns: DepositOptions[]): Promise<Transfer[]> {
    const on = burns[0]?.on ?? 'base';
    const { transactionHash } = await (await this.source(on)).transact({ from: ACCOUNTS.user, ...call });
    const entries = await this.iris.lookUp(CHAINS[on].domain, transactionHash);
    return entries.map((entry, index) =>
      this.transfer(CHAINS[on].domain, transactionHash, burns[index]?.router ?? this.router, entry),
    );
  }

  private transfer(sourceDomain: number, txHash: string, router: RouterVariant, entry: IrisEntry): Transfer {
    const { message } = entry;
    const attestation = attest(message, this.iris.attesters);
    return { sourceDomain, txHash, router, nonce: eventNonce(message), message, attestation, entry };
  }
}

async function prepare(chain: Anvil, name: ChainName): Promise<void> {
  await Promise.all(RELAYERS.map(({ address }) => chain.setBalance(address, parseEther('100'))));
  await deploy(chain, name, attesterAddresses);
}

export async function startWorld(options: WorldOptions = {}): Promise<World> {
  const { startEthereum = startAnvil } = options;
  const ethereum = await startEthereum({ chainId: ETHEREUM.chainId, ...options.ethereum });
  try {
    await prepare(ethereum, 'ethereum');
    const sources = new Map<number, Anvil>([[ETHEREUM.domain, ethereum]]);
    return new World(ethereum, await Iris.start({ ethereum, sources }, options.irisPort), sources, options);
  } catch (error) {
    await ethereum.stop();
    throw error;
  }
}

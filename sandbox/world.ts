import { parseEther } from 'ethers';
import {
  ACCOUNTS,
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
import { deployEthereum, deploySource } from './deploy.js';
import { eventNonce, type IrisEntry } from './iris/entries.js';
import { Iris } from './iris/iris.js';
import { burnFields, burnMessage, type BurnOptions, randomHash, toBytes32 } from './messages.js';
import { Outsider } from './outsider.js';

export interface WorldOptions {
  /** The router meant wherever none is named. All three are deployed. Default: `forwarded`. */
  router?: RouterVariant;
  ethereum?: AnvilOptions;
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
>;

/** Each starts with 100 ETH. */
export const RELAYERS: Key[] = Array.from({ length: 8 }, (_, index) => sandboxKey(`relayer ${index}`));

const attesterAddresses = ATTESTERS.map(({ address }) => address);

/** Ethereum with Circle's contracts and the routers, a source chain, and an Iris between them. */
export class World {
  readonly router: RouterVariant;
  readonly relayers = RELAYERS;
  /** The key in `env()`. */
  readonly relayer = sandboxKey('relayer 0');
  readonly admin: Admin;
  readonly outsider: Outsider;
  readonly audit: Audit;
  private sourceStarted: Promise<Anvil> | undefined;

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

  /** The source chain. It starts on first use, since most tests fabricate their burns. */
  source(): Promise<Anvil> {
    return (this.sourceStarted ??= this.startSource());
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
    await this.sourceStarted?.catch(() => undefined);
    await Promise.all([this.iris, this.ethereum, ...this.sources.values()].map((part) => part.stop()));
  }

  private async startSource(): Promise<Anvil> {
    const chain = await startAnvil({ chainId: SOURCE.chainId, ...this.options.source });
    this.sources.set(SOURCE.domain, chain);
    await deploySource(chain, attesterAddresses);
    return chain;
  }

  private depositCall(options: DepositOptions): Call {
    const b = burnFields({ router: this.router, ...options });
    const [recipient, caller] = [b.mintRecipient, b.destinationCaller].map(toBytes32);
    const args = [b.amount, b.destinationDomain, recipient, b.burnToken, caller, b.maxFee, b.minFinalityThreshold];
    return b.hookData === '0x'
      ? tokenMessenger.call('depositForBurn', ...args)
      : tokenMessenger.call('depositForBurnWithHook', ...args, b.hookData);
  }

  private async deposit(call: Call, burns: DepositOptions[]): Promise<Transfer[]> {
    const { transactionHash } = await (await this.source()).transact({ from: ACCOUNTS.user, ...call });
    const entries = await this.iris.lookUp(SOURCE.domain, transactionHash);
    return entries.map((entry, index) =>
      this.transfer(SOURCE.domain, transactionHash, burns[index]?.router ?? this.router, entry),
    );
  }

  private transfer(sourceDomain: number, txHash: string, router: RouterVariant, entry: IrisEntry): Transfer {
    const { message } = entry;
    const attestation = attest(message, this.iris.attesters);
    return { sourceDomain, txHash, router, nonce: eventNonce(message), message, attestation, entry };
  }
}

export async function startWorld(options: WorldOptions = {}): Promise<World> {
  const ethereum = await startAnvil({ chainId: ETHEREUM.chainId, ...options.ethereum });
  try {
    await Promise.all(RELAYERS.map(({ address }) => ethereum.setBalance(address, parseEther('100'))));
    await deployEthereum(ethereum, attesterAddresses);
    const sources = new Map<number, Anvil>();
    return new World(ethereum, await Iris.start({ ethereum, sources }, options.irisPort), sources, options);
  } catch (error) {
    await ethereum.stop();
    throw error;
  }
}

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Interface, type JsonFragment } from 'ethers';
import { CONTRACTS, ROUTERS, type RouterVariant } from './addresses.js';

export type ContractName =
  | 'Batch'
  | 'Mailbox'
  | 'Usdc'
  | 'Transmitter'
  | 'TokenMessenger'
  | 'TokenMinter'
  | 'XReserve'
  | 'Gateway'
  | 'HookExecutor'
  | 'Vault'
  | 'HookWrapper'
  | 'HookTarget'
  | 'PriceFeed'
  | 'ForwardedRouter'
  | 'SpecRouter'
  | 'RelayFeeRouter'
  | 'Drippie'
  | 'GasPriceOracle'
  | 'GasTank'
  | 'InteropInbox'
  | 'InteropMessenger'
  | 'InteropTarget';

interface Artifact {
  abi: JsonFragment[];
  code: string;
  /** The storage slot of each state variable. */
  slots: Record<string, number>;
}

export interface Call {
  to: string;
  data: string;
}

let artifacts: Record<ContractName, Artifact> | undefined;

function loadArtifacts(): Record<ContractName, Artifact> {
  try {
    const path = createRequire(import.meta.url).resolve('#dist/sandbox/contracts.json');
    return (JSON.parse(readFileSync(path, 'utf8')) as { contracts: Record<ContractName, Artifact> }).contracts;
  } catch (cause) {
    throw new Error('The sandbox contracts are not compiled. Run: npm run build:sandbox', { cause });
  }
}

/** A stand-in contract and its address. Its build is read on first use. */
export class StandIn {
  private parsed: Interface | undefined;

  constructor(
    readonly name: ContractName,
    readonly address: string,
  ) {}

  get artifact(): Artifact {
    return (artifacts ??= loadArtifacts())[this.name];
  }

  get abi(): Interface {
    return (this.parsed ??= new Interface(this.artifact.abi));
  }

  call(method: string, ...args: unknown[]): Call {
    return { to: this.address, data: this.abi.encodeFunctionData(method, args) };
  }
}

export const batch = new StandIn('Batch', CONTRACTS.batch);
export const mailbox = new StandIn('Mailbox', CONTRACTS.mailbox);
export const usdc = new StandIn('Usdc', CONTRACTS.usdc);
export const sourceUsdc = new StandIn('Usdc', CONTRACTS.sourceUsdc);
export const transmitter = new StandIn('Transmitter', CONTRACTS.transmitter);
export const tokenMessenger = new StandIn('TokenMessenger', CONTRACTS.tokenMessenger);
export const xReserve = new StandIn('XReserve', CONTRACTS.xReserve);
export const tokenMinter = new StandIn('TokenMinter', CONTRACTS.tokenMinter);
export const gateway = new StandIn('Gateway', CONTRACTS.gateway);
export const hookExecutor = new StandIn('HookExecutor', CONTRACTS.hookExecutor);
export const vault = new StandIn('Vault', CONTRACTS.vault);
export const hookWrapper = new StandIn('HookWrapper', CONTRACTS.hookWrapper);
export const hookTarget = new StandIn('HookTarget', CONTRACTS.hookTarget);
export const priceFeed = new StandIn('PriceFeed', CONTRACTS.priceFeed);
export const routers: Record<RouterVariant, StandIn> = {
  forwarded: new StandIn('ForwardedRouter', ROUTERS.forwarded),
  spec: new StandIn('SpecRouter', ROUTERS.spec),
  'relay-fee': new StandIn('RelayFeeRouter', ROUTERS['relay-fee']),
};

export interface Attested {
  message: string;
  attestation: string;
}

/** `receiveAndForward` in the form that this router has. */
export function routerCall(variant: RouterVariant, { message, attestation }: Attested, relayFee = 0n): Call {
  const fee = variant === 'relay-fee' ? [relayFee] : [];
  return routers[variant].call('receiveAndForward', message, attestation, ...fee);
}

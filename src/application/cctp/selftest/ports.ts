import type { Speed } from '../../../domain/cctp/domains.js';
import type { FeeRates } from '../../../domain/cctp/quote.js';
import type { Kind, ReportedJob, ReportedTransfer, Settlement } from '../../../domain/cctp/selftest/judge.js';
import type { Address, Hex } from '../../../domain/hex.js';
import type { Log } from '../../../domain/sending/intent.js';
import type { Clock } from '../../runtime.js';
import type { IrisFailure, IrisMessages } from '../ports.js';
import type { Journal } from './journal.js';

export interface SelftestRequest {
  route?: string;
  /** The source is named as in `xrelay.yaml`, and the destination by its name, domain or chain id. */
  from?: string;
  to?: string;
  amount: bigint;
  speed?: Speed;
  recipient?: string;
  remoteDomain?: number;
  hookData?: string;
  /** A block counts as final at this depth. By default the node's `finalized` tag decides. */
  finality?: number;
  resume?: Hex;
  allowMainnet?: boolean;
}

export interface RouteChain {
  name: string;
  chainId: number;
  domain: number;
  transmitter: Address;
  usdc: Address | null;
}

export interface ServedRoute {
  name: string;
  kind: Kind;
  contract: Address | null;
  chains: RouteChain[];
}

export interface QuoteQuery {
  sourceDomain: number;
  destinationDomain: number;
  amount: bigint;
  speed: Speed;
  sender: Address;
  recipient: string;
  remoteDomain?: number;
}

export interface ServiceQuote {
  kind: Kind;
  contract: Address | null;
  router: Address | null;
  chainId: number;
  sourceDomain: number;
  destinationDomain: number;
  remoteDomain: number | null;
  amount: bigint;
  speed: Speed;
  sourceTokenMessenger: Address | null;
  sourceUsdc: Address | null;
  fees: { cctp: bigint; cctpExpected: bigint };
  minimumAmount: bigint;
  amountReceived: bigint;
  accepting: boolean;
  reason: string | null;
  /** The SDK builds the burn from the quote as it was served. */
  served: unknown;
}

export interface Progress {
  job: ReportedJob;
  waitingFor: { code: string; detail: string | null } | null;
  transfers: ReportedTransfer[];
}

export interface BurnId {
  sourceDomain: number;
  txHash: Hex;
}

/** Each method throws Unavailable for what may pass, and Stop for a refusal that will not. */
export interface Service {
  /** Resolves if the service is ready, and would take a post from us. */
  verifyAccess(): Promise<void>;
  routes(): Promise<ServedRoute[]>;
  quote(route: string, query: QuoteQuery): Promise<ServiceQuote>;
  post(burn: BurnId): Promise<void>;
  /** Gives null if the service has no such job. */
  progress(burn: BurnId): Promise<Progress | null>;
}

export interface Receipt {
  transactionHash: Hex;
  blockNumber: number;
  blockHash: Hex;
  status: number;
  gasUsed: bigint;
  effectiveGasPrice?: bigint | null;
  logs: Log[];
}

export interface Call {
  to: Address;
  data: Hex;
}

export interface Chain {
  chainId: number;
  head(): Promise<number>;
  /** Gives the number of the `finalized` block, or null if the node has no such tag. */
  finalized(): Promise<number | null>;
  blockHash(number: number): Promise<Hex | null>;
  canSimulate(): Promise<boolean>;
  hasCode(address: Address): Promise<boolean>;
  /** Gives the domain that a transmitter, or a messenger's transmitter, says it serves, or null if it is neither. */
  domainOf(contract: Address): Promise<number | null>;
  /** Gives the USDC that an XReserveRouter uses, or null for any other contract. */
  usdcOf(router: Address | null): Promise<Address | null>;
  balance(token: Address, account: Address, block?: number): Promise<bigint>;
  allowance(token: Address, owner: Address, spender: Address): Promise<bigint>;
  receipt(txHash: Hex): Promise<Receipt | null>;
  /** Lists the token's transfers in the receipt's block that other transactions made. */
  otherTransfers(token: Address, receipt: Receipt): Promise<Log[]>;
  messagesIn(receipt: Receipt): Hex[];
  settlementIn(receipt: Receipt, target: SettlementTarget): Settlement | null;
}

export interface SettlementTarget {
  route: ServedRoute;
  transmitter: Address;
  usdc: Address;
  mintRecipient: Address;
  nonce: Hex;
}

export interface SignedCall {
  txHash: Hex;
  /** Throws Stop if the node refuses the transaction, and Unavailable if it is unknown whether the node has it. */
  broadcast(): Promise<void>;
}

export interface Wallet {
  address: Address;
  /** Gives the balance in the gas token, and the most that this much gas would cost now. */
  gasFunds(gas: bigint): Promise<{ has: bigint; needs: bigint }>;
  hasPendingTransaction(): Promise<boolean>;
  /** Throws Unavailable if the call would revert, since a node may not have seen the approval yet. */
  sign(call: Call): Promise<SignedCall>;
}

export interface IrisWitness {
  fees(sourceDomain: number, destinationDomain: number): Promise<{ kind: 'fees'; rates: FeeRates } | IrisFailure>;
  messages(burn: BurnId): Promise<IrisMessages | IrisFailure>;
}

/** Which nodes and which Iris to ask is known only once the service has named the route's chains. */
export interface SelftestPorts {
  clock: Clock;
  journal: Journal;
  service: Service;
  /** The wallet is null without a key, and the domain is null unless `xrelay.yaml` gives one. */
  openSource(): Promise<{ chain: Chain; wallet: Wallet | null; domain: number | null }>;
  openDestination(candidates: RouteChain[]): Promise<Chain>;
  openIris(sourceChainId: number): IrisWitness;
  build(quote: ServiceQuote, options: BuildOptions): Promise<{ approve: Call; burn: Call; hookData: Hex }>;
}

export interface BuildOptions {
  recipient?: string;
  fallbackRecipient: Address;
  hookData?: string;
}

import { type Address, checksummed, type Hex } from '../../domain/hex.js';
import type { Fees } from '../../domain/sending/fees.js';
import type { Call, IntentRequest } from '../../domain/sending/intent.js';
import type { Attempt, Slot } from '../../domain/sending/slot.js';
import type { Clock } from '../runtime.js';
import { inSpan, type Tracer } from '../telemetry.js';
import type { Chain, ChainSnapshot } from './chain.js';

export interface UnsignedTransaction extends Call, Fees {
  chainId: number;
  nonce: number;
  gasLimit: bigint;
  /** A legacy transaction is for a chain with no base fee, and `maxFeePerGas` is its gas price. */
  legacy: boolean;
}

export interface Signer {
  readonly address: Address;
  /** Signs a transaction, and throws Unavailable when the key cannot be reached. */
  sign(transaction: UnsignedTransaction): Promise<{ raw: Hex; hash: Hex }>;
}

/** The wallets that send one kind of call, such as relays, and share a queue and a budget. */
export interface WalletPool {
  name: string;
  signers: Signer[];
  /** The wei that the pool may spend in any 24 hours, on calls that no other payer pays for. */
  dailyBudget: bigint | null;
  /** The same for each other payer. One that is not listed may be known only to a newer replica, and pays nothing here. */
  payerBudgets?: ReadonlyMap<string, bigint | null>;
  /** The gas of a typical call, used only to tell operators how long a balance will last. */
  typicalGas: bigint;
  /** If `sparesStuckWallets` is set, a stuck wallet takes no new work even when no other wallet can pay. */
  sparesStuckWallets?: boolean;
  /** Whether the pool's calls pay their caller, so that a call which reverts from one wallet may pass from another. */
  callerMatters?: boolean;
}

export const poolOf = (pools: WalletPool[], wallet: Address): WalletPool | undefined =>
  pools.find(({ signers }) => signers.some(({ address }) => address === wallet));

/** A draft is an attempt before it is signed. */
export interface Draft extends Pick<Attempt, 'kind' | 'gasLimit' | 'rollupFee'> {
  nonce: number;
  call: Call & Pick<IntentRequest, 'traceparent'>;
  fees: Fees;
}

/** Gives the attributes of every span about an attempt. Fees are in wei, as text, since they can pass 2^53. */
export function attemptAttributes(
  { address, nonce }: Pick<Slot, 'address' | 'nonce'>,
  attempt: Fees & { gasLimit: bigint },
) {
  return {
    'xrelay.wallet': checksummed(address),
    'xrelay.nonce': nonce,
    'xrelay.gas_limit': Number(attempt.gasLimit),
    'xrelay.max_fee_per_gas': String(attempt.maxFeePerGas),
    'xrelay.max_priority_fee_per_gas': String(attempt.maxPriorityFeePerGas),
  };
}

export async function signAttempt(
  { chain, clock, tracer }: { chain: Pick<Chain, 'chainId'>; clock: Clock; tracer: Tracer },
  snapshot: ChainSnapshot,
  signer: Signer,
  { kind, nonce, call: { to, data, accessList, traceparent = null }, gasLimit, rollupFee, fees }: Draft,
): Promise<Attempt> {
  const legacy = (await snapshot.market()).baseFee === null;
  const unsigned = { chainId: chain.chainId, nonce, to, data, accessList, gasLimit, legacy, ...fees };
  const span = { parent: traceparent, attributes: attemptAttributes({ address: signer.address, nonce }, unsigned) };
  const signed = await inSpan({ tracer }, 'relay.sign', span, () => signer.sign(unsigned));
  return { kind, gasLimit, rollupFee, ...fees, ...signed, signedAt: clock.now(), signedAtBlock: snapshot.head.number };
}

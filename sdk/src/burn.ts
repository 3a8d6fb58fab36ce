import { encodeCall, type Hex, MAX_UINT256, toBytes, type Transaction } from './abi.js';
import { readAddress } from './address.js';
import { about, DepositError, type Refuse } from './deposit-error.js';
import type { Quote, RouteQuote } from './generated/index.js';

/** Send both on the source chain, `approve` first. */
export interface Deposit {
  approve: Transaction;
  burn: Transaction;
  /** What the burn tells the destination's contract, for a contract that makes the burn itself. */
  hookData: Hex;
}

export interface SourceOptions {
  /** USDC's address on the source chain. Default: the quote's `sourceUsdc`. */
  usdc?: string;
}

/** A service that has no routes leaves the newer fields out of its quotes. */
type AnyQuote = Omit<Quote | RouteQuote, 'destinationDomain'> & { destinationDomain?: number };

/** A route's kind decides these arguments of a burn. */
export interface Addressing {
  mintRecipient: Hex;
  /** If this is null, anyone may deliver the burn. */
  destinationCaller: Hex | null;
  hookData: Hex;
}

const APPROVE = '0x095ea7b3';
const DEPOSIT_FOR_BURN = '0x8e0250ee';
const DEPOSIT_FOR_BURN_WITH_HOOK = '0x779b432d';
export const ETHEREUM_DOMAIN = 0;
const MAX_UINT32 = 2n ** 32n - 1n;
/** A burn's body is this many bytes of fixed fields, and then its hookData. */
const BURN_FIELDS_BYTES = 228;
/** Circle's transmitter reverts on a body that is longer than its `maxMessageBodySize`. */
const MAX_BODY_BYTES = 8192;

/** Reads the terms that every kind of route shares. */
export function readTerms(quote: AnyQuote) {
  if (!quote.accepting) {
    throw new DepositError('not_accepting', `The relayer is not accepting this deposit: ${String(quote.reason)}`);
  }
  const destinationDomain = readUint32(quote.destinationDomain ?? ETHEREUM_DOMAIN, 'quote.destinationDomain');
  if (destinationDomain === quote.sourceDomain) throw about('quote.destinationDomain')('is the source domain');
  return {
    destinationDomain,
    amount: readUint(quote.amount, about('quote.amount')),
    cctpFee: readUint(quote.fees.cctp, about('quote.fees.cctp')),
    finality: readUint32(quote.minFinalityThreshold, 'quote.minFinalityThreshold'),
  };
}

/** Reads the contracts that an EVM wallet calls. `advice` tells a caller on any other chain what to do instead. */
export function readSource(quote: AnyQuote, options: SourceOptions, advice: string) {
  if (quote.sourceTokenMessenger === null) {
    throw new DepositError('unsupported_source', `Source domain ${quote.sourceDomain} is not an EVM chain: ${advice}`);
  }
  const messenger = readAddress(quote.sourceTokenMessenger, about('quote.sourceTokenMessenger'));
  const refuseUsdc = about('usdc', 'invalid_usdc');
  const usdc = options.usdc ?? quote.sourceUsdc ?? null;
  if (usdc === null) throw refuseUsdc(`is missing, and the quote names none for source domain ${quote.sourceDomain}`);
  return { messenger, usdc: readAddress(usdc, refuseUsdc) };
}

export function encodeBurn(
  { amount, destinationDomain, cctpFee, finality }: ReturnType<typeof readTerms>,
  { messenger, usdc }: ReturnType<typeof readSource>,
  { mintRecipient, destinationCaller, hookData }: Addressing,
): Deposit {
  const values = [amount, destinationDomain, mintRecipient, usdc, destinationCaller ?? 0, cctpFee, finality];
  // The messenger's function with a hook reverts if the hook is empty.
  const data =
    hookData === '0x'
      ? encodeCall(DEPOSIT_FOR_BURN, values)
      : encodeCall(DEPOSIT_FOR_BURN_WITH_HOOK, [...values, { bytes: hookData }]);
  return {
    approve: { to: usdc, data: encodeCall(APPROVE, [messenger, amount]) },
    burn: { to: messenger, data },
    hookData,
  };
}

export function refuseLongBody(hookData: Hex, refuse: Refuse): void {
  const bytes = BURN_FIELDS_BYTES + toBytes(hookData).length;
  if (bytes <= MAX_BODY_BYTES) return;
  throw refuse(`is too long: the burn's body would have ${bytes} bytes, and Circle takes at most ${MAX_BODY_BYTES}`);
}

export function readUint(value: bigint | number | string | null, refuse: Refuse, max = MAX_UINT256): bigint {
  const digits = String(value);
  if (!/^\d+$/.test(digits)) throw refuse(`is not a whole number of zero or more: ${digits}`);
  if (BigInt(digits) > max) throw refuse('is too large');
  return BigInt(digits);
}

export const readUint32 = (value: number | null, field: string): number =>
  Number(readUint(value, about(field), MAX_UINT32));

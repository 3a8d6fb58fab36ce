import { encodeStruct, type Hex, toHex } from './abi.js';
import { isSameAddress, readAddress } from './address.js';
import {
  type Deposit,
  encodeBurn,
  readSource,
  readTerms,
  readUint,
  readUint32,
  refuseLongBody,
  type SourceOptions,
} from './burn.js';
import { about, DepositError, type Refuse } from './deposit-error.js';
import type { Quote, RouteQuote } from './generated/index.js';
import { readDestination, type RecipientOptions } from './remote/destination.js';
import { routerAbi } from './router.js';

export interface HookDataOptions extends RecipientOptions {
  /** Gets the USDC on the router's chain if xReserve refuses the deposit. The user must control it there. */
  fallbackRecipient: string;
  /**
   * The most that xReserve may take on the remote chain, in USDC's smallest unit. With `recipient` the default is the
   * chain's usual one: 0.10 USDC on Aleo and 10 USDC on Cardano. In every other case it is 0.
   */
  xReserveMaxFee?: bigint | string;
}

export interface BuildDepositOptions extends HookDataOptions, SourceOptions {}

/** A program may read `usdc` and the raw recipient back from these options. `BuildDepositOptions` needs neither. */
export interface DepositOptions extends BuildDepositOptions {
  usdc: string;
  remoteRecipient: string;
}

type Terms = ReturnType<typeof readQuote>;

/** Builds a deposit to a raw `remoteRecipient`, which is checked against its chain only on Ethereum and Sepolia. */
export function buildDeposit(quote: Quote, options: DepositOptions): Deposit;
/** Builds the transactions that deposit a quoted amount. A burn cannot be undone, so anything doubtful is a DepositError. */
export function buildDeposit(quote: Quote | RouteQuote, options: BuildDepositOptions): Deposit;
export function buildDeposit(quote: Quote | RouteQuote, options: BuildDepositOptions): Deposit {
  const terms = readQuote(quote);
  const advice = 'make the burn with its own tools, and take the hookData from encodeHookData';
  const source = readSource(quote, options, advice);
  const hookData = hookDataFor(terms, options);
  // The router is also the destinationCaller, so that nobody can mint to it without forwarding.
  return encodeBurn(terms, source, { mintRecipient: terms.router, destinationCaller: terms.router, hookData });
}

/**
 * Encodes the hookData for a burn that the caller makes, on Solana or in a contract, with the checks of `buildDeposit`.
 * Those checks hold only if the burn takes its amount and its maxFee (`fees.cctp`) from the same quote.
 */
export function encodeHookData(quote: Quote | RouteQuote, options: HookDataOptions): Hex {
  return hookDataFor(readQuote(quote), options);
}

function hookDataFor(terms: Terms, options: HookDataOptions): Hex {
  const { router, takesRelayFee, amount, cctpFee, relayFee, remoteDomain, chainId } = terms;
  const fallback = readFallback(options.fallbackRecipient, router, about('fallbackRecipient', 'invalid_fallback'));
  const { recipient, hook, minimum, defaultMaxFee } = readDestination(remoteDomain, chainId, options);
  const maxFee = readUint(options.xReserveMaxFee ?? defaultMaxFee, about('xReserveMaxFee', 'invalid_max_fee'));

  const leastDeposited = amount - cctpFee - relayFee;
  if (maxFee >= leastDeposited) {
    const fees = `Circle ${String(cctpFee)}, relay ${String(relayFee)}, xReserve ${String(maxFee)}`;
    throw new DepositError('fees_exceed_amount', `The fees (${fees}) would leave nothing of ${String(amount)}`);
  }
  if (leastDeposited < minimum) {
    const limit = `Remote domain ${remoteDomain} has a minimum of ${String(minimum)}`;
    throw new DepositError('below_minimum', `${limit}, and the fees may leave only ${String(leastDeposited)}`);
  }

  const maxFees = takesRelayFee ? [maxFee, relayFee] : [maxFee];
  const hookData = encodeStruct([fallback, remoteDomain, toHex(recipient), ...maxFees, { bytes: toHex(hook) }]);
  refuseLongBody(hookData, about('xReserveHookData', 'invalid_hook_data'));
  return hookData;
}

function readQuote(quote: Quote | RouteQuote) {
  if ('kind' in quote && quote.kind !== 'xreserve') {
    throw new DepositError('wrong_kind', `Route ${quote.route} is a ${quote.kind}, not a router: use buildTransfer`);
  }
  return {
    ...readTerms(quote),
    ...routerAbi(quote.routerVariant, (message) => new DepositError('unknown_variant', message)),
    chainId: quote.chainId,
    router: readAddress(quote.router, about('quote.router')),
    relayFee: readUint(quote.fees.relay, about('quote.fees.relay')),
    remoteDomain: readUint32(quote.remoteDomain, 'quote.remoteDomain'),
  };
}

function readFallback(text: string, router: Hex, refuse: Refuse): Hex {
  const address = readAddress(text, refuse);
  if (isSameAddress(address, router)) throw refuse('is the router, which cannot give money back');
  return address;
}

import { encodeCall, encodeStruct, type Hex, isHex, MAX_UINT256, type Transaction } from './abi.js';
import { readAddress } from './address.js';
import type { Quote } from './generated/index.js';
import { routerAbi } from './router.js';

export interface DepositOptions {
  /** USDC's address on the source chain. */
  usdc: string;
  /** Gets the USDC on Ethereum if xReserve refuses the deposit. The user must control it there. */
  fallbackRecipient: string;
  /** 32 bytes in the remote chain's own encoding, or an EVM address, which is padded on the left. */
  remoteRecipient: string;
  /** The most that xReserve may take on the remote chain, in USDC's smallest unit. Default: 0. */
  xReserveMaxFee?: bigint | string;
  /** Handed on to xReserve. Default: none. */
  xReserveHookData?: string;
}

/** Send both on the source chain, `approve` first. */
export interface Deposit {
  approve: Transaction;
  burn: Transaction;
  /** What the burn tells the router, for a contract that makes the burn itself. */
  hookData: Hex;
}

export type DepositErrorCode =
  | 'not_accepting'
  | 'unsupported_source'
  | 'unknown_variant'
  | 'invalid_quote'
  | 'invalid_usdc'
  | 'invalid_fallback'
  | 'invalid_recipient'
  | 'invalid_max_fee'
  | 'invalid_hook_data'
  | 'fees_exceed_amount';

export class DepositError extends Error {
  override readonly name = 'DepositError';

  constructor(
    readonly code: DepositErrorCode,
    message: string,
  ) {
    super(message);
  }
}

type Refuse = (problem: string) => DepositError;

const APPROVE = '0x095ea7b3';
const DEPOSIT_FOR_BURN_WITH_HOOK = '0x779b432d';
const ETHEREUM_DOMAIN = 0;
const MAX_UINT32 = 2n ** 32n - 1n;

const about =
  (field: string, code: DepositErrorCode = 'invalid_quote'): Refuse =>
  (problem) =>
    new DepositError(code, `${field} ${problem}`);

/** The transactions that deposit a quoted amount. A burn cannot be undone, so anything doubtful is a DepositError. */
export function buildDeposit(quote: Quote, options: DepositOptions): Deposit {
  const { router, messenger, takesRelayFee, amount, cctpFee, relayFee, remoteDomain, finality } = readQuote(quote);
  const usdc = readAddress(options.usdc, about('usdc', 'invalid_usdc'));
  const fallback = readFallback(options.fallbackRecipient, router, about('fallbackRecipient', 'invalid_fallback'));
  const recipient = readRecipient(options.remoteRecipient, about('remoteRecipient', 'invalid_recipient'));
  const maxFee = readUint(options.xReserveMaxFee ?? 0n, about('xReserveMaxFee', 'invalid_max_fee'));
  const bytes = options.xReserveHookData ?? '0x';
  if (!isHex(bytes)) throw new DepositError('invalid_hook_data', 'xReserveHookData is not 0x and whole bytes of hex');

  if (cctpFee + relayFee + maxFee >= amount) {
    const fees = `Circle ${String(cctpFee)}, relay ${String(relayFee)}, xReserve ${String(maxFee)}`;
    throw new DepositError('fees_exceed_amount', `The fees (${fees}) would leave nothing of ${String(amount)}`);
  }

  const maxFees = takesRelayFee ? [maxFee, relayFee] : [maxFee];
  const hookData = encodeStruct([fallback, remoteDomain, recipient, ...maxFees, { bytes }]);
  // The router is also the destinationCaller, so that nobody can mint to it without forwarding.
  const burn = [amount, ETHEREUM_DOMAIN, router, usdc, router, cctpFee, finality, { bytes: hookData }];
  return {
    approve: { to: usdc, data: encodeCall(APPROVE, [messenger, amount]) },
    burn: { to: messenger, data: encodeCall(DEPOSIT_FOR_BURN_WITH_HOOK, burn) },
    hookData,
  };
}

function readQuote(quote: Quote) {
  if (!quote.accepting) {
    throw new DepositError('not_accepting', `The relayer is not accepting this deposit: ${String(quote.reason)}`);
  }
  if (quote.sourceTokenMessenger === null) {
    throw new DepositError('unsupported_source', `Source domain ${quote.sourceDomain} is not an EVM chain`);
  }
  return {
    ...routerAbi(quote.routerVariant, (message) => new DepositError('unknown_variant', message)),
    router: readAddress(quote.router, about('quote.router')),
    messenger: readAddress(quote.sourceTokenMessenger, about('quote.sourceTokenMessenger')),
    amount: readUint(quote.amount, about('quote.amount')),
    cctpFee: readUint(quote.fees.cctp, about('quote.fees.cctp')),
    relayFee: readUint(quote.fees.relay, about('quote.fees.relay')),
    remoteDomain: readUint(quote.remoteDomain, about('quote.remoteDomain'), MAX_UINT32),
    finality: readUint(quote.minFinalityThreshold, about('quote.minFinalityThreshold'), MAX_UINT32),
  };
}

function readFallback(text: string, router: Hex, refuse: Refuse): Hex {
  const address = readAddress(text, refuse);
  if (BigInt(address) === BigInt(router)) throw refuse('is the router, which cannot give money back');
  return address;
}

/** xReserve checks nothing about it, so this is the only check that it gets. */
function readRecipient(text: string, refuse: Refuse): Hex {
  if (isHex(text, 20)) return readAddress(text, refuse);
  if (!isHex(text, 32)) throw refuse('is malformed: expected 0x and 64 hex digits, or an EVM address');
  if (BigInt(text) === 0n) throw refuse('is zero');
  return text;
}

function readUint(value: bigint | number | string, refuse: Refuse, max = MAX_UINT256): bigint {
  if (!/^\d+$/.test(String(value))) throw refuse(`is not a whole number of zero or more: ${String(value)}`);
  if (BigInt(value) > max) throw refuse('is too large');
  return BigInt(value);
}

import { type Hex, isHex } from './abi.js';
import { isSameAddress, readAddress } from './address.js';
import {
  type Addressing,
  type Deposit,
  encodeBurn,
  readSource,
  readTerms,
  refuseLongBody,
  type SourceOptions,
} from './burn.js';
import { about, DepositError, type Refuse } from './deposit-error.js';
import type { RouteQuote } from './generated/index.js';
import { asksForAction } from './hook-data.js';

/** The call that Circle's hook wrapper makes after the mint. It carries no ether and no USDC. */
export interface Hook {
  target: string;
  /** Default: none. */
  calldata?: string;
}

export interface TransferOptions extends SourceOptions {
  /** Gets the USDC on a `mint` or `hook-wrapper` route. A `wrapper` takes none, since the USDC is minted to it. */
  recipient?: string;
  /** A `wrapper` needs it, in that contract's own layout. Pass `0x` for a wrapper that reads none. */
  hookData?: string;
  /** For a `hook-wrapper`, in place of `hookData`. */
  hook?: Hook;
}

/** Circle's hook wrapper reads hookData as an address, which has this many hex digits, and then its calldata. */
const TARGET_DIGITS = 40;

const refuseRecipient = about('recipient', 'invalid_recipient');
const refuseHookData = about('hookData', 'invalid_hook_data');
const refuseHook = about('hook', 'invalid_hook_data');

/**
 * Builds the transactions that send a quoted amount along a `mint`, `wrapper` or `hook-wrapper` route. A burn cannot be
 * undone, so anything doubtful is a DepositError.
 */
export function buildTransfer(quote: RouteQuote, options: TransferOptions): Deposit {
  const address = addressingOf(quote);
  const terms = readTerms(quote);
  const source = readSource(quote, options, 'make the burn with its own tools');
  if (terms.cctpFee >= terms.amount) {
    const fee = `Circle's fee (${String(terms.cctpFee)})`;
    throw new DepositError('fees_exceed_amount', `${fee} would leave nothing of ${String(terms.amount)}`);
  }
  if (options.hook && quote.kind !== 'hook-wrapper') {
    throw refuseHook(`is only for a hook-wrapper, and route ${quote.route} is a ${quote.kind}`);
  }

  const addressing = address(options, quote);
  // These two are the addresses most easily pasted in the wrong place.
  if ([source.usdc, source.messenger].some((contract) => isSameAddress(contract, addressing.mintRecipient))) {
    throw refuseRecipient("is USDC's contract or Circle's messenger, which cannot give money back");
  }
  refuseLongBody(addressing.hookData, options.hook ? refuseHook : refuseHookData);
  return encodeBurn(terms, source, addressing);
}

const KINDS = { mint: toWallet, wrapper: toWrapper, 'hook-wrapper': throughHookWrapper };

function addressingOf(quote: Partial<RouteQuote>): (options: TransferOptions, quote: RouteQuote) => Addressing {
  // A quote of `GET /quote` has no kind, and is the default router's.
  const { kind = 'xreserve' } = quote;
  if (kind === 'xreserve') {
    throw new DepositError('wrong_kind', 'The quote is for a deposit through an xReserve router: use buildDeposit');
  }
  if (!Object.hasOwn(KINDS, kind)) {
    throw new DepositError('unknown_kind', `Unknown kind of route "${kind}": update xrelay-sdk`);
  }
  return KINDS[kind];
}

/** The burn names no caller, so that anyone can deliver it if the relayer does not. */
function toWallet(options: TransferOptions): Addressing {
  const mintRecipient = readAddress(options.recipient, refuseRecipient);
  const hookData = readBytes(options.hookData ?? '0x', refuseHookData);
  if (asksForAction(hookData)) {
    throw refuseHookData(
      "asks for an action, which a plain mint would never run: leave it out, or use a wrapper's route",
    );
  }
  return { mintRecipient, destinationCaller: null, hookData };
}

/** The wrapper is also the destinationCaller, so that nobody can mint to it without running its action. */
function toWrapper(options: TransferOptions, quote: RouteQuote): Addressing {
  const wrapper = readAddress(quote.contract, about('quote.contract'));
  const { recipient = null, hookData = null }: { recipient?: unknown; hookData?: unknown } = options;
  if (recipient !== null && !isSameAddress(readAddress(recipient, refuseRecipient), wrapper)) {
    throw refuseRecipient('would not be paid: the USDC is minted to the wrapper, which learns the rest from hookData');
  }
  // A wrapper that cannot read its hookData reverts for ever, and nobody else may mint the burn.
  if (hookData === null) throw refuseHookData('is missing: pass what the wrapper expects, or 0x if it reads none');
  return { mintRecipient: wrapper, destinationCaller: wrapper, hookData: readBytes(hookData, refuseHookData) };
}

/** The wrapper is the destinationCaller, so that nobody can mint without running the hook. */
function throughHookWrapper(options: TransferOptions, quote: RouteQuote): Addressing {
  const wrapper = readAddress(quote.contract, about('quote.contract'));
  const mintRecipient = readAddress(options.recipient, refuseRecipient);
  if (isSameAddress(mintRecipient, wrapper)) {
    throw refuseRecipient("is the hook wrapper, from which anyone's next hook could take the USDC");
  }
  if (options.hook && options.hookData) throw refuseHook('and hookData are both given: pass only one');
  const hook = options.hook ?? unpackHook(readBytes(options.hookData ?? '0x', refuseHookData));
  return { mintRecipient, destinationCaller: wrapper, hookData: hook ? packHook(hook, wrapper) : '0x' };
}

function unpackHook(hookData: Hex): Hook | null {
  if (hookData === '0x') return null;
  const end = 2 + TARGET_DIGITS;
  if (hookData.length < end) throw refuseHookData("is shorter than a target's 20 bytes, so no hook would run");
  return { target: hookData.slice(0, end), calldata: `0x${hookData.slice(end)}` };
}

function packHook(hook: Hook, wrapper: Hex): Hex {
  const refuseTarget = about('hook.target', 'invalid_hook_data');
  const target = readAddress(hook.target, refuseTarget);
  if (isSameAddress(target, wrapper)) throw refuseTarget('is the hook wrapper, which takes calls only from its owner');
  const calldata = readBytes(hook.calldata ?? '0x', about('hook.calldata', 'invalid_hook_data'));
  return `0x${target.slice(2).toLowerCase()}${calldata.slice(2)}`;
}

function readBytes(text: unknown, refuse: Refuse): Hex {
  if (!isHex(text)) throw refuse('is not 0x and whole bytes of hex');
  return `0x${text.slice(2).toLowerCase()}`;
}

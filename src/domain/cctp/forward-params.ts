import { max, min } from '../bigint.js';
import { byteLength, readUint, slice, wordToAddress, type Address, type Hex } from '../hex.js';
import type { Burn } from './message.js';

export const ROUTER_VARIANTS = ['forwarded', 'spec', 'relay-fee'] as const;
export type RouterVariant = (typeof ROUTER_VARIANTS)[number];

/** A burn's hookData, as the router reads it. */
export interface ForwardParams {
  fallbackRecipient: Address;
  remoteDomain: number;
  remoteRecipient: Hex;
  maxFee: bigint;
  /** Zero in the layouts that have no relay fee. */
  relayMaxFee: bigint;
  hookData: Hex;
}

/** Follows Solidity's decoder. Null where the router would send the money to its operator instead. */
export function decodeForwardParams(data: Hex, variant: RouterVariant): ForwardParams | null {
  const size = BigInt(byteLength(data));
  const word = (offset: bigint) => readUint(data, Number(offset));
  const headBytes = variant === 'relay-fee' ? 192n : 160n;
  if (size < 32n) return null;
  const tuple = word(0n);
  if (tuple + headBytes > size) return null;

  const fallbackRecipient = wordToAddress(slice(data, Number(tuple), 32));
  const remoteDomain = word(tuple + 32n);
  const inner = tuple + word(tuple + headBytes - 32n);
  if (!fallbackRecipient || remoteDomain >= 2n ** 32n || inner + 32n > size) return null;
  if (inner + 32n + word(inner) > size) return null;
  return {
    fallbackRecipient,
    remoteDomain: Number(remoteDomain),
    remoteRecipient: slice(data, Number(tuple) + 64, 32),
    maxFee: word(tuple + 96n),
    relayMaxFee: variant === 'relay-fee' ? word(tuple + 128n) : 0n,
    hookData: slice(data, Number(inner) + 32, Number(word(inner))),
  };
}

/** The least of our fee, the user's maximum, and what the router allows: it must have something left to forward. */
export function relayFeeFor(burn: Burn, params: ForwardParams | null, ourFee: bigint): bigint {
  return max(0n, min(min(ourFee, params?.relayMaxFee ?? 0n), burn.amount - burn.feeExecuted - 1n));
}

/** For display, where the router's ABI may not be known. The offset of a well-formed tuple's last field tells its layout. */
export function decodeEitherLayout(data: Hex): ForwardParams | null {
  const hasFiveFields = byteLength(data) >= 192 && readUint(data, 160) === 160n;
  return (hasFiveFields ? null : decodeForwardParams(data, 'relay-fee')) ?? decodeForwardParams(data, 'forwarded');
}

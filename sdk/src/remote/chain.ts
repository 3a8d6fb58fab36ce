import { bech32, bech32m } from '@scure/base';
import type { Refuse } from '../deposit-error.js';

export type Network = 'mainnet' | 'testnet';

/** By these two values xReserve tells a remote chain whom to pay. */
export interface Payee {
  /** These are the 32 bytes of xReserve's `remoteRecipient`. */
  recipient: Uint8Array;
  /** This is xReserve's own `hookData`, which the router's hookData carries as its last field. */
  hook: Uint8Array;
}

/** A notation is how a chain's users write a recipient. */
interface Notation {
  /** This completes the sentence "recipient is not …". */
  description: string;
  /** This matches text that is meant for this chain, valid or not, so that an error can name a mix-up of chains. */
  resembles: RegExp;
  /** Encodes text that `resembles` matches. The result has a network only if the notation names one. */
  parse(text: string, refuse: Refuse): Payee & { network?: Network };
}

/** This is what the SDK knows of one of xReserve's partner chains. Amounts are in USDC's smallest unit. */
export interface RemoteChain {
  name: string;
  notation?: Notation;
  minimum?: Record<Network, bigint>;
  /** A chain has this if its minter charges a fee, since a maxFee of zero may then strand the deposit. */
  usualMaxFee?: bigint;
  /** Throws unless the chain can pay what the caller has encoded. */
  check(payee: Payee, refuse: Record<keyof Payee, Refuse>, network: Network): void;
}

export const NO_HOOK: Uint8Array = new Uint8Array();
export const BAD_CHECKSUM = 'has a wrong checksum, so it is probably mistyped';

export const isZero = (bytes: Uint8Array): boolean => bytes.every((byte) => byte === 0);

/** The variant is passed by name, because the SDK's declarations must not refer to a library that is only bundled. */
export function decodeBech32(
  variant: 'bech32' | 'bech32m',
  text: string,
  refuse: Refuse,
): { prefix: string; bytes: Uint8Array } {
  if (text !== text.toLowerCase() && text !== text.toUpperCase()) throw refuse('mixes upper and lower case');
  try {
    // The length is not limited, because a Cardano base address exceeds bech32's usual 90 characters.
    return { bech32, bech32m }[variant].decodeToBytes(text, false);
  } catch {
    throw refuse(BAD_CHECKSUM);
  }
}

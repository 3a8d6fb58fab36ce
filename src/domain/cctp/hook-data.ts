import { byteLength, type Hex, readUint, slice, ZERO_WORD } from '../hex.js';
import { NOT_FORWARDED_TO } from './chains.js';
import type { Message } from './message.js';

const NAME_BYTES = 24;
const FRAME_HEADER_BYTES = 32;
/** The name is `cctp-forward` in ASCII, padded with zeros. */
const FORWARD_NAME = '0x636374702d666f7277617264000000000000000000000000';

/** What Iris says of Circle's own delivery of a burn. */
export type ForwardState = 'pending' | 'sent' | 'failed';

/** Finds the frame that asks Circle to forward. Real burns put it second too, so every frame is looked at. */
function forwardFrameIn(hookData: Hex): { version: number } | null {
  const size = byteLength(hookData);
  for (let at = 0; at + FRAME_HEADER_BYTES <= size;) {
    const end = at + FRAME_HEADER_BYTES + Number(readUint(hookData, at + NAME_BYTES + 4, 4));
    if (end > size) return null;
    if (slice(hookData, at, NAME_BYTES) === FORWARD_NAME) {
      return { version: Number(readUint(hookData, at + NAME_BYTES, 4)) };
    }
    at = end;
  }
  return null;
}

/** Says whether hookData asks for more than a mint. The transmitter ignores it, so only a wrapper could act on it. */
export function asksForAction(hookData: Hex): boolean {
  const isLoneForwardFrame = byteLength(hookData) === FRAME_HEADER_BYTES && forwardFrameIn(hookData) !== null;
  return hookData !== '0x' && !isLoneForwardFrame;
}

/** Says whether a message asks Circle's Forwarding Service for a delivery of a kind that the service makes. */
export function asksForForwarding({ burn, destinationDomain, destinationCaller }: Message): boolean {
  const frame = burn && forwardFrameIn(burn.hookData);
  if (!frame || NOT_FORWARDED_TO.includes(destinationDomain)) return false;
  return frame.version > 0 || destinationCaller === ZERO_WORD;
}

/** Circle's CCTPHookWrapper reads hookData as a 20-byte target and its calldata. Anything shorter runs no hook. */
export const hasWrapperHook = (hookData: Hex): boolean => byteLength(hookData) >= 20;

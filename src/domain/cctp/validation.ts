import { addressToWord, byteLength, checksummed, readableWord, ZERO_WORD, type Address, type Hex } from '../hex.js';
import { BURN_BYTES, MESSAGE_VERSION, parseBurn, parseMessage, versionOf, type Burn, type Message } from './message.js';

export type Validation =
  { valid: true; message: Message; burn: Burn; openCaller: boolean } | { valid: false; reason: string };

export const NOT_THE_MESSENGER = 'is not the TokenMessenger';

const V1_BURN_BYTES = 248;
const invalid = (reason: string): Validation => ({ valid: false, reason });

/** Whether a message is a burn to our router. The reasons, and their order, are public interface. */
export function validateMessage(bytes: Hex, ours: { router: Address; tokenMessenger: Address }): Validation {
  // A whole v1 burn is named as such, rather than as too short for v2.
  if (byteLength(bytes) < V1_BURN_BYTES) return invalid('message too short');
  if (versionOf(bytes) !== MESSAGE_VERSION) return invalid(`unsupported message version ${versionOf(bytes)}`);
  if (byteLength(bytes) < BURN_BYTES) return invalid('message too short');

  const message = parseMessage(bytes);
  const burn = parseBurn(bytes);
  const router = addressToWord(ours.router);
  const openCaller = message.destinationCaller === ZERO_WORD;

  if (message.destinationDomain !== 0)
    return invalid(`destination domain ${message.destinationDomain} != 0 (Ethereum)`);
  if (!openCaller && message.destinationCaller !== router) {
    return invalid(`destinationCaller ${message.destinationCaller} != router or zero`);
  }
  if (burn.mintRecipient !== router) {
    return invalid(`mintRecipient ${readableWord(burn.mintRecipient)} != router ${checksummed(ours.router)}`);
  }
  // The router's recovery path trusts the body of any attested message, burn or not.
  if (message.recipient !== addressToWord(ours.tokenMessenger)) {
    return invalid(`recipient ${message.recipient} ${NOT_THE_MESSENGER}`);
  }
  return { valid: true, message, burn, openCaller };
}

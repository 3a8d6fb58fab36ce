import { addressToWord, byteLength, type Hex, readUint, slice } from '../hex.js';
import { type Burn, readBurnMessage } from './message.js';
import { decodeEitherLayout } from './xreserve.js';

/** A CCTP v1 burn has this length, and holds its recipient and its sender at these bytes. */
const V1 = { bytes: 248, recipientAt: 152, senderAt: 216 };

/** Lists a burn's sender and recipients as words. A burn to a router names its real recipients in its hookData. */
export function partiesOf({
  messageSender,
  mintRecipient,
  hookData,
}: Pick<Burn, 'messageSender' | 'mintRecipient' | 'hookData'>): Hex[] {
  const deposit = decodeEitherLayout(hookData);
  return [
    messageSender,
    ...(deposit ? [addressToWord(deposit.fallbackRecipient), deposit.remoteRecipient] : [mintRecipient]),
  ];
}

/** Lists the words by which an operator may search for a message that no route takes. */
export function wordsOfRejected(bytes: Hex): Hex[] {
  const read = readBurnMessage(bytes);
  if (read.valid) return [...partiesOf(read.burn), read.burn.mintRecipient, read.message.nonce];
  const isV1 = byteLength(bytes) === V1.bytes && readUint(bytes, 0, 4) === 0n;
  return isV1 ? [slice(bytes, V1.senderAt, 32), slice(bytes, V1.recipientAt, 32)] : [];
}

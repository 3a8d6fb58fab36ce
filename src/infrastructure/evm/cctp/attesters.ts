import { recoverAddress } from 'ethers';
import { MessageError } from '../../../domain/cctp/message.js';
import { byteLength, type Hex, isHex, keccak, slice } from '../../../domain/hex.js';

const SIGNATURE_BYTES = 65;

/** Recovers who signed a message, which does not say whether they are Circle's attesters. */
export function recoverAttesters(message: Hex, attestation: string): string[] {
  if (!isHex(attestation))
    throw new MessageError('attestation is not hex: expected 0x and an even number of hex digits');
  const length = byteLength(attestation);
  if (length === 0 || length % SIGNATURE_BYTES !== 0) {
    throw new MessageError(`attestation has ${length} bytes, which is not a whole number of 65-byte signatures`);
  }
  const digest = keccak(message);
  return Array.from({ length: length / SIGNATURE_BYTES }, (_, index) => {
    try {
      return recoverAddress(digest, slice(attestation, index * SIGNATURE_BYTES, SIGNATURE_BYTES));
    } catch {
      throw new MessageError(`signature ${index + 1} of the attestation is not a valid signature`);
    }
  });
}

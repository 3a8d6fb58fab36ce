import { MESSAGE_VERSION, parseMessage, transferIdOf } from '../../domain/cctp/message.js';
import { toHex, type Hex } from '../../domain/hex.js';

export interface DecodeOptions {
  attestation?: string;
  json?: boolean;
}

const withPrefix = (text: string): Hex => toHex(`0x${text.trim().replace(/^0x/i, '')}`);

/** Every field of a CCTP v2 message, as text to print. Throws MessageError. */
export function decode(
  hex: string,
  { attestation, json }: DecodeOptions,
  recoverAttesters: (message: Hex, attestation: string) => string[],
): string {
  const bytes = withPrefix(hex);
  const { burn, messageBody, ...header } = parseMessage(bytes);
  const { version: bodyVersion, ...burnFields } = burn ?? {};
  const fields = {
    ...header,
    ...(bodyVersion === MESSAGE_VERSION ? { bodyVersion, ...burnFields } : { messageBody }),
    transferId: transferIdOf(header),
    ...(attestation !== undefined && { signers: recoverAttesters(bytes, withPrefix(attestation)) }),
  };
  if (json)
    return JSON.stringify(fields, (_key, value: unknown) => (typeof value === 'bigint' ? String(value) : value), 2);

  const width = Math.max(...Object.keys(fields).map((name) => name.length)) + 2;
  return Object.entries(fields)
    .map(([name, value]) => name.padEnd(width) + [value].flat().join(`\n${' '.repeat(width)}`))
    .join('\n');
}

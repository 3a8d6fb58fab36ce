import { decodeEitherLayout } from '../../domain/cctp/forward-params.js';
import { MESSAGE_VERSION, parseMessage, transferIdOf } from '../../domain/cctp/message.js';
import { toHex, type Hex } from '../../domain/hex.js';
import { unquoted } from '../../domain/text.js';

export interface DecodeOptions {
  attestation?: string;
  json?: boolean;
}

/** Hex that is copied from a terminal or from JSON comes wrapped or quoted. */
const withPrefix = (text: string): Hex => toHex(`0x${unquoted(text).replace(/\s/g, '').replace(/^0x/i, '')}`);

/** Every field of a CCTP v2 message, as text to print. Throws MessageError. */
export function decode(
  hex: string,
  { attestation, json }: DecodeOptions,
  recoverAttesters: (message: Hex, attestation: string) => string[],
): string {
  const bytes = withPrefix(hex);
  const { burn, messageBody, ...header } = parseMessage(bytes);
  const { version: bodyVersion, ...burnFields } = burn ?? {};
  const forward = burn && decodeEitherLayout(burn.hookData);
  const fields = {
    ...header,
    ...(bodyVersion === MESSAGE_VERSION
      ? { bodyVersion, ...burnFields, ...(forward && { forward }) }
      : { messageBody }),
    transferId: transferIdOf(header),
    ...(attestation !== undefined && { signers: recoverAttesters(bytes, withPrefix(attestation)) }),
  };
  if (json)
    return JSON.stringify(fields, (_key, value: unknown) => (typeof value === 'bigint' ? String(value) : value), 2);

  const rows = Object.entries(fields).flatMap(([name, value]): [string, unknown][] =>
    forward && value === forward
      ? Object.entries(forward).map(([key, inner]) => [`${name}.${key}`, inner])
      : [[name, value]],
  );
  const width = Math.max(...rows.map(([name]) => name.length)) + 2;
  return rows.map(([name, value]) => name.padEnd(width) + [value].flat().join(`\n${' '.repeat(width)}`)).join('\n');
}

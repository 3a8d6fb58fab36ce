import { MESSAGE_VERSION, parseMessage, transferIdOf } from '../../domain/cctp/message.js';
import { decodeEitherLayout } from '../../domain/cctp/xreserve.js';
import { type Hex, toHex } from '../../domain/hex.js';
import { unquoted } from '../../domain/text.js';

export interface DecodeOptions {
  attestation?: string;
  json?: boolean;
}

type RecoverAttesters = (message: Hex, attestation: string) => string[];

/** Hex that was copied from a terminal or from JSON comes wrapped or quoted, so spaces and quotes are dropped. */
const withPrefix = (text: string): Hex => toHex(`0x${unquoted(text).replace(/\s/g, '').replace(/^0x/i, '')}`);

/** Formats every field of a CCTP v2 message for printing. A malformed message throws `MessageError`. */
export function decode(hex: string, { attestation, json }: DecodeOptions, recoverAttesters: RecoverAttesters): string {
  const bytes = withPrefix(hex);
  const { burn, messageBody, ...header } = parseMessage(bytes);
  const { version: bodyVersion, ...burnFields } = burn ?? {};
  const forward = burn && decodeEitherLayout(burn.hookData);
  const burnBody = { bodyVersion, ...burnFields, ...(forward && { forward }) };
  const fields = {
    ...header,
    ...(bodyVersion === MESSAGE_VERSION ? burnBody : { messageBody }),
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

import { closeSync, openSync, readSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { unquoted } from '../../domain/text.js';

/** By default, a file may be as large as Linux allows one variable to be. */
const MAX_VARIABLE_BYTES = 128 * 1024;

/** Reads UTF-8, or UTF-16 with a byte-order mark. It counts bytes as it reads, since a pipe has no size. */
export function readText(path: string, maxBytes = MAX_VARIABLE_BYTES): string {
  const bytes = Buffer.alloc(maxBytes + 1);
  const descriptor = openSync(path, 'r');
  let length = 0;
  try {
    let more: number;
    do length += more = readSync(descriptor, bytes, length, bytes.length - length, null);
    while (more > 0 && length <= maxBytes);
  } finally {
    closeSync(descriptor);
  }
  if (length > maxBytes) throw new Error(`it is over ${maxBytes} bytes`);
  const text = legacyHookDecode(bytes.subarray(0, length));
  // PowerShell's `>>` appends UTF-16 to a UTF-8 file, and the NULs in the mixed text are the only sign of it.
  if (text.includes('\0')) throw new Error('it is binary, or partly UTF-16: save it as UTF-8');
  return text;
}

// This normaliser undoes what editors, web pages and launchers do to text, so that dotenv, yaml and zod can
// read the configuration as they are. It refuses nothing: a doubtful value is left as it is, for its schema to refuse.

/** This character stands in for a `#` inside a value, where dotenv would start a comment and a shell would not. */
const HASH = '\uE000';

export const normalise = {
  /** Splits a `.env` file into trimmed lines for dotenv, whatever its line ends. */
  envLines: (text: string): string[] =>
    text
      .replace(/(?<=[^\s"'`])#/g, HASH)
      .split(/\r\n?|[\n\u2028\u2029]/)
      .map((line) => line.trim()),

  /** Puts back the `#` signs that `envLines` hid from dotenv. */
  envValue: (value: string): string => value.replaceAll(HASH, '#'),

  /** The YAML parser ends no line at a lone CR, and takes no indentation of no-break spaces, as web pages have. */
  yaml: (text: string): string => text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' '),

  /** An empty variable counts as unset, which is how Compose and Helm pass one. A password keeps its quotes. */
  variable: (name: string, text: string): string | undefined =>
    (name.endsWith('_PASSWORD') ? text.trim() : unquoted(text)) || undefined,
};

import { closeSync, openSync, readSync } from 'node:fs';
import { decodeText } from '../../domain/text.js';

/** Its message, unlike the system's, never holds the path. */
export class UnreadableText extends Error {
  override readonly name = 'UnreadableText';
}

/** The limit is on what is read, since a pipe has no size to ask for. */
export function readText(path: string, maxBytes: number): string {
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
  if (length > maxBytes) throw new UnreadableText(`it is over ${maxBytes} bytes`);
  const text = decodeText(bytes.subarray(0, length));
  // PowerShell's `>>` appends UTF-16 to whatever is there.
  if (text.includes('\0')) throw new UnreadableText('it is binary, or partly UTF-16: save it as UTF-8');
  return text;
}

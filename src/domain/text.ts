/** Makes outside text safe to store and to log: PostgreSQL refuses NUL and half of a surrogate pair. */
export function printable(text: string, maxLength = 256): string {
  const cut = text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
  return cut.replace(/[\p{Cc}\p{Cs}]/gu, '\uFFFD');
}

/** As editors save it: UTF-8 or, from Windows, UTF-16, with or without UTF-8's byte-order mark. */
export function decodeText(bytes: Uint8Array): string {
  const mark = bytes.subarray(0, 2).join();
  return new TextDecoder(mark === '255,254' ? 'utf-16le' : mark === '254,255' ? 'utf-16be' : 'utf-8').decode(bytes);
}

/** Quotes stay on a value that comes through `docker run --env-file` or Windows' `set`, and word processors curl them. */
export function unquoted(text: string): string {
  const trimmed = text.trim();
  return /^("[^"]*"|'[^']*'|[“„][^“”]*[”“]|‘[^‘’]*’)$/.test(trimmed) ? trimmed.slice(1, -1).trim() : trimmed;
}

/** Spells out what a terminal would not show, such as a zero-width space that was pasted with a value. */
export const visible = (text: string): string =>
  text.replace(/(?! )[\p{C}\p{Z}]/gu, (sign) => `\\u{${(sign.codePointAt(0) ?? 0).toString(16)}}`);

/** Makes outside text safe to store and to log: PostgreSQL refuses NUL and half of a surrogate pair. */
export function printable(text: string, maxLength = 256): string {
  const cut = text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
  return cut.replace(/[\p{Cc}\p{Cs}]/gu, '\uFFFD');
}

/** Quotes stay on a value that comes through `docker run --env-file` or Windows' `set`, and word processors curl them. */
export function unquoted(text: string): string {
  const trimmed = text.trim();
  return /^("[^"]*"|'[^']*'|[“„][^“”]*[”“]|‘[^‘’]*’)$/.test(trimmed) ? trimmed.slice(1, -1).trim() : trimmed;
}

/** Spells out what a terminal would not show, such as a zero-width space that was pasted with a value. */
export const visible = (text: string): string =>
  text.replace(/(?! )[\p{C}\p{Z}]/gu, (sign) => `\\u{${(sign.codePointAt(0) ?? 0).toString(16)}}`);

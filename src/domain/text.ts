/** Makes outside text safe to store and to log: PostgreSQL refuses NUL and half of a surrogate pair. */
export function printable(text: string, maxLength = 256): string {
  const cut = text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
  return cut.replace(/[\p{Cc}\p{Cs}]/gu, '\uFFFD');
}

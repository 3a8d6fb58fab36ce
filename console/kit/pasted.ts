const UNSEEN = /[\p{C}\p{Z}]/gu;

const lastRun = (text: string, digits: number): string | undefined =>
  text.match(new RegExp(`(?<![\\da-f])[\\da-f]{${digits}}(?![\\da-f])`, 'g'))?.at(-1);

/**
 * Finds the hash, or else the address, in pasted text: with or without `0x`, broken by spaces, quoted, or inside a link.
 * It comes back with `0x` and in lower case. Text that holds neither comes back as it was, but trimmed.
 */
export function pastedHex(pasted: string): string {
  const text = pasted.toLowerCase();
  const joined = text.replace(UNSEEN, '');
  const digits = lastRun(text, 64) ?? lastRun(joined, 64) ?? lastRun(text, 40) ?? lastRun(joined, 40);
  return digits === undefined ? pasted.trim() : `0x${digits}`;
}

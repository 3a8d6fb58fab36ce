import { bytesToHex } from '@noble/hashes/utils.js';
import { base58 } from '@scure/base';
import { addressToWord, type Hex, toHex } from '../hex.js';
import { printable, unquoted, visible } from '../text.js';
import { SOURCE_DOMAINS } from './domains.js';
import { feltSpellings, HASH_FORMATS, normalizeAnyTxHash } from './tx-hash.js';

const NOT_SOURCES = new Map([
  [4, 'Noble has only CCTP v1, which is not relayed'],
  [17, 'BNB Smart Chain has no USDC under CCTP'],
]);
const UNSEEN = /[\p{C}\p{Z}]/u;
const LINK = /^https?:\/\/[^?#]*\/([^/?#]+)\/?(?:[?#].*)?$/i;

/** Says why a value is not a source domain, or returns null if there is no obvious cause. */
export function domainFault(value: unknown): string | null {
  if (typeof value === 'number') return NOT_SOURCES.get(value) ?? chainIdFault(value);
  if (typeof value !== 'string') return null;
  const text = unquoted(value).toLowerCase();
  if (/^(0x[0-9a-f]+|\d+)$/.test(text)) {
    const number = Number(text);
    return SOURCE_DOMAINS.has(number) ? `Write the number ${number}, with no quotes or spaces` : domainFault(number);
  }
  const named = [...SOURCE_DOMAINS].find(([, { name }]) =>
    [name, name.split(' ')[0]].some((known) => known?.toLowerCase() === text),
  );
  return named ? `Give the domain's number: ${named[1].name} is ${named[0]}` : null;
}

function chainIdFault(chainId: number): string | null {
  const found = [...SOURCE_DOMAINS].find(([, { chainIds }]) => chainIds.includes(chainId));
  return found ? `${chainId} is a chain id: the CCTP domain of ${found[1].name} is ${found[0]}` : null;
}

/** Says why text is not a transaction hash of the domain's chain, or returns null if there is no obvious cause. */
export function hashFault(sourceDomain: number, text: string): string | null {
  const source = SOURCE_DOMAINS.get(sourceDomain);
  if (!source || text === '') return null;
  const { shape, read } = HASH_FORMATS[source.hashFormat];
  const unseen = UNSEEN.exec(text)?.[0];
  if (unseen) return `txHash holds ${unseen === ' ' ? 'a space' : `the unseen character ${visible(unseen)}`}`;
  if (unquoted(text) !== text) return 'txHash has quotes inside its quotes';
  if (LINK.test(text)) return 'txHash is a link: give only the hash in it';
  if (/…|\.\.\./.test(text)) return 'txHash is shortened with dots: copy all of it';
  if (read(text.replace(/^0X/, '0x'))) return 'txHash must start with 0x, not 0X';
  if (text.length > 32 && read(`0x${text}`)) return 'txHash must start with 0x';
  if (read(text.replace(/^0x/i, ''))) return `txHash must not start with 0x on ${source.name}`;
  if (text.length < 32) return null;
  const digits = /^(?:0x)?([0-9a-f]+)$/i.exec(text)?.[1];
  const found = digits ? `has ${digits.length} hex digits` : `is ${JSON.stringify(printable(text, 90))}`;
  return `A hash on ${source.name} is ${shape}, and txHash ${found}`;
}

/** Takes a hash or an address out of its quotes, spaces or explorer link. */
export function unwrapped(text: string): string {
  const bare = unquoted(text.split(UNSEEN).join(''));
  // Explorers put the hash anywhere in a link, but nothing else in one is as long.
  const [longest] = bare.match(/[0-9a-z]{32,}/gi)?.sort((a, b) => b.length - a.length) ?? [];
  return (/…|\.\.\./.test(bare) ? undefined : longest) ?? LINK.exec(bare)?.[1] ?? bare;
}

/** Reads a hash, a nonce or an address, in hex or in Solana's base58, as the 32 bytes that a message would hold. */
export function wordMeantBy(text: string): Hex | null {
  // Starknet drops an address's leading zeros.
  const digits = /^(?:0x)?([0-9a-f]{40,64})$/i.exec(text)?.[1];
  if (digits !== undefined) return addressToWord(toHex(`0x${digits}`));
  return HASH_FORMATS.sui.read(text) === null ? null : `0x${bytesToHex(base58.decode(text))}`;
}

/** Lists the stored hashes that an operator may mean: with or without `0x` and leading zeros. */
export function hashesMeantBy(text: string): string[] {
  // Up to 40 hex digits with no `0x` are taken for a nonce or an address, and not for a hash.
  const hash = normalizeAnyTxHash(/^[0-9a-f]{41,64}$/i.test(text) ? `0x${text}` : text);
  const spellings = feltSpellings(hash ?? '');
  return [normalizeAnyTxHash(text), ...spellings, spellings.at(-1)?.slice(2)].flatMap((meant) => meant ?? []);
}

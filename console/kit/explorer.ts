import { h, type Child } from './dom.js';
import { plural, shorten } from './format.js';
import { muted } from './widgets.js';

const BYTES_SHOWN = 256;

const CHAINS: Record<number, { name: string; explorer: string } | undefined> = {
  1: { name: 'Ethereum', explorer: 'https://etherscan.io' },
  11155111: { name: 'Sepolia', explorer: 'https://sepolia.etherscan.io' },
};

export const chainName = (chainId: number): string => CHAINS[chainId]?.name ?? `chain ${chainId}`;

/** A hash or an address, whole or shortened, and a link if there is somewhere to go. */
export function hash(value: string, { url, whole = false }: { url?: string | null; whole?: boolean } = {}) {
  const attributes = { class: whole ? 'hash whole' : 'hash', title: whole ? null : value };
  const text = whole ? value : shorten(value);
  return url
    ? h('a', { ...attributes, href: url, target: '_blank', rel: 'noreferrer' }, text)
    : h('span', attributes, text);
}

/** Hex of any length, cut to what a card can hold. */
export function bytes(hex: string): Child {
  const length = hex.length / 2 - 1;
  if (length === 0) return muted('Empty');
  const rest = length - BYTES_SHOWN;
  return [
    hash(hex.slice(0, 2 + 2 * BYTES_SHOWN), { whole: true }),
    rest > 0 && muted(` and ${plural(rest, 'more byte')}`),
  ];
}

export function onChain(chainId: number, kind: 'tx' | 'address', value: string, whole = false) {
  const explorer = CHAINS[chainId]?.explorer;
  return hash(value, { url: explorer && `${explorer}/${kind}/${encodeURIComponent(value)}`, whole });
}

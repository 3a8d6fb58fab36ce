import { h, type Child } from './dom.js';
import { plural, shorten } from './format.js';
import { NETWORKS } from './networks.js';
import { muted } from './widgets.js';

const BYTES_SHOWN = 256;

/** Shows a hash or an address, whole or shortened, as a link if it has a URL. */
export function hash(value: string, { url, whole = false }: { url?: string | null; whole?: boolean } = {}) {
  const attributes = { class: whole ? 'hash whole' : 'hash', title: whole ? undefined : value };
  const text = whole ? value : shorten(value);
  return url
    ? h('a', { ...attributes, href: url, target: '_blank', rel: 'noreferrer' }, text)
    : h('span', attributes, text);
}

/** Shows hex of any length, cut to what a card can hold. */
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
  const explorer = NETWORKS.get(chainId)?.explorer;
  return hash(value, { url: explorer && `${explorer}/${kind}/${encodeURIComponent(value)}`, whole });
}

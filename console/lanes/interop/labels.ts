import { read } from '../../kit/api.js';
import { h } from '../../kit/dom.js';
import { shorten, words } from '../../kit/format.js';
import { hrefOf } from '../../kit/route.js';
import type { ChainPage, InteropRefund, InteropStatus } from '../../kit/types.js';
import { badge, searchBox, type Tone } from '../../kit/widgets.js';

export const STATUS_TONES: Record<InteropStatus, Tone> = {
  pending: 'busy',
  submitted: 'busy',
  relayed: 'good',
  failed: 'bad',
  expired: 'warn',
  skipped: 'plain',
  orphaned: 'warn',
};
const REFUND_TONES: Record<InteropRefund['status'], Tone> = { pending: 'busy', claimed: 'good', failed: 'bad' };

export const statusBadge = (status: InteropStatus) => badge(STATUS_TONES[status], words(status));
export const refundBadge = ({ status }: InteropRefund) => badge(REFUND_TONES[status], `Refund ${status}`);

export const messageLink = (hash: string) =>
  h('a', { class: 'hash', title: hash, href: hrefOf(`interop/${hash}`) }, shorten(hash));

export const tankHref = (chainId: number, provider: string): string => hrefOf('interop/tank', { chainId, provider });

export const messageSearch = (text: string | null = null) =>
  searchBox('interop', 'Search messages', 'Message hash, transaction or address', text);

export type ChainNames = (chainId: number | string) => string;

export const readChains = async () => (await read<ChainPage>('chains')).items;

export const namesOf =
  (chains: ChainPage['items']): ChainNames =>
  (chainId) =>
    chains.find((chain) => String(chain.chainId) === String(chainId))?.name ?? `chain ${chainId}`;

export const readChainNames = () => readChains().then(namesOf);

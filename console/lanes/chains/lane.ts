import { read } from '../../kit/api.js';
import { h, type Child } from '../../kit/dom.js';
import type { Lane } from '../../kit/lane.js';
import { hrefOf } from '../../kit/route.js';
import type { ChainPage, ReorgPage } from '../../kit/types.js';
import { card, heading, notice, pager } from '../../kit/widgets.js';
import { chainTable, isUnseen } from './chains.js';
import { reorgTable } from './reorgs.js';

const readChains = async () => (await read<ChainPage>('chains')).items;

async function chainsView(cursor: string | null): Promise<Child> {
  const [chains, reorgs] = await Promise.all([readChains(), read<ReorgPage>('reorgs', { cursor, limit: 15 })]);
  return [
    heading('Chains', 'How far each is indexed, and the reorgs that were mended.'),
    card('Followed', null, chainTable(chains)),
    card('Reorgs', null, reorgTable(reorgs.items, chains), pager('chains', { cursor }, reorgs.nextCursor)),
  ];
}

async function notices(): Promise<Child> {
  const say = (title: string, rest: string) =>
    notice('bad', h('strong', {}, title), ` ${rest} `, h('a', { href: hrefOf('chains') }, 'See the chains'));
  return (await readChains()).map((chain) =>
    chain.halted === null
      ? isUnseen(chain) && say(`${chain.name} is not being read.`, 'Check its RPC endpoints.')
      : say(`${chain.name} is halted:`, `${chain.halted}. Replace its node, or rewind it.`),
  );
}

export const lane: Lane = {
  tabs: [{ path: 'chains', title: 'Chains', render: ({ query }) => chainsView(query.get('cursor')) }],
  notices,
};

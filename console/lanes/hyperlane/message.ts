import { read } from '../../kit/api.js';
import type { Child } from '../../kit/dom.js';
import { bytes, hash } from '../../kit/explorer.js';
import { count, inGasToken, plural } from '../../kit/format.js';
import type { Chain, ChainPage, HyperlaneMessage } from '../../kit/types.js';
import { badge, card, columns, facts, heading, notice } from '../../kit/widgets.js';
import { history } from './history.js';
import { deliveryBadge, domainName } from './labels.js';

type State = NonNullable<HyperlaneMessage['state']>;

const whole = (value: string) => hash(value, { whole: true });

const details = ({ origin, destination, nonce, sender, recipient, body, payments }: State) =>
  facts({
    From: domainName(origin.name, origin.domain),
    To: domainName(destination.name, destination.domain),
    Nonce: count(nonce),
    Sender: whole(sender),
    Recipient: whole(recipient),
    Paid:
      payments.count === 0
        ? 'Nothing'
        : `${inGasToken(payments.totalPayment, 'of the origin’s gas token')}, in ${plural(payments.count, 'payment')}`,
    'Gas bought': `${count(BigInt(payments.totalGasAmount))} gas`,
    Body: bytes(body),
  });

function caveat(state: State | null, chains: Chain[]): Child {
  if (state === null) return notice('warn', 'Its dispatch was orphaned, or is in a block that has not been indexed.');
  const isWatched = state.delivery !== null || chains.some(({ chainId }) => chainId === state.destination.chainId);
  return !isWatched && notice('plain', 'Its destination is not followed, so a delivery would not show here.');
}

export async function messageView(text: string): Promise<Child> {
  const [{ id, state, history: entries, reorgs }, { items: chains }] = await Promise.all([
    read<HyperlaneMessage>(`hyperlane/messages/${encodeURIComponent(text)}`),
    read<ChainPage>('chains'),
  ]);
  const known = state ?? reorgs.findLast(({ before }) => before)?.before;
  const status = state ? deliveryBadge(state.status === 'delivered') : badge('warn', 'No dispatch');
  return [
    heading(['Message ', status], whole(id)),
    caveat(state, chains),
    columns(
      known && card(state ? 'Message' : 'Before the reorg', null, details(known)),
      card('History', null, history(entries, chains)),
    ),
  ];
}

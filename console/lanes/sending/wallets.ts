import type { VNode } from 'preact';
import { h, type Child } from '../../kit/dom.js';
import { onChain } from '../../kit/explorer.js';
import { age, count, inGasToken, plural, words } from '../../kit/format.js';
import { chainName } from '../../kit/networks.js';
import { hrefOf } from '../../kit/route.js';
import { table } from '../../kit/table.js';
import type { SenderStatus, Wallet } from '../../kit/types.js';
import { badge, card, chips, heading, muted, stats } from '../../kit/widgets.js';
import { drainButton, feeCapButton, pauseButtons } from './actions.js';
import { isEmpty, isLow, stoppedPools } from './notices.js';
import { hasSeveralChains } from './scope.js';

const inGwei = (text: string): string =>
  `${Number(text).toLocaleString('en-US', { maximumSignificantDigits: 4 })} gwei`;

function stateOf(wallet: Wallet, { paused, gasToken, overFeeCap }: SenderStatus): VNode {
  if (wallet.pool === null) return badge('bad', 'Key is gone');
  if (wallet.stuck > 0) return badge('bad', 'Stuck');
  if (wallet.draining) return badge('plain', wallet.inFlight > 0 ? 'Draining' : 'Drained');
  if (wallet.balanceWei === null) return badge('plain', 'Unknown');
  if (isEmpty(wallet)) return badge('bad', `Out of ${gasToken}`);
  if (isLow(wallet)) return badge('warn', `Low on ${gasToken}`);
  if (wallet.inFlight > 0) return badge('busy', 'Sending');
  if (paused) return badge('warn', 'Paused');
  return overFeeCap ? badge('warn', 'Gas over the cap') : badge('good', 'Ready');
}

/** Only the base fee must fit under the cap. The tip is lowered to make the rest fit. */
function gasNote({ gasPriceGwei, maxFeePerGasGwei, overFeeCap }: SenderStatus): string {
  if (overFeeCap) return 'Over the cap';
  return Number(gasPriceGwei) > Number(maxFeePerGasGwei) ? 'The tip is lowered to fit the cap' : 'Base fee and tip';
}

function summary(sender: SenderStatus): VNode {
  const { wallets, gasPriceGwei, maxFeePerGasGwei, configuredMaxFeePerGasGwei } = sender;
  const total = (figure: (wallet: Wallet) => number) => wallets.reduce((sum, wallet) => sum + figure(wallet), 0);
  const balance = wallets.reduce((sum, { balanceWei }) => sum + BigInt(balanceWei ?? 0), 0n);
  const known = wallets.every(({ balanceWei }) => balanceWei !== null);
  const stuck = total((wallet) => wallet.stuck);
  const relays = total(({ draining, relaysRemaining }) => (draining ? 0 : (relaysRemaining ?? 0)));
  const stopped = stoppedPools(sender);
  const reach = wallets.every(({ draining }) => draining)
    ? 'Every wallet is drained'
    : `About ${plural(relays, 'relay')}`;
  return stats(
    {
      label: 'Balance',
      value: known ? inGasToken(String(balance), sender.gasToken, 3) : 'Unknown',
      note: known ? reach : 'The node does not answer',
      tone: stopped.length > 0 ? 'bad' : 'plain',
    },
    {
      label: 'In flight',
      value: count(total((wallet) => wallet.inFlight)),
      note: stuck > 0 ? `${count(stuck)} stuck` : 'None stuck',
      tone: stuck > 0 ? 'bad' : 'plain',
    },
    {
      label: 'Gas price',
      value: gasPriceGwei === null ? 'Unknown' : inGwei(gasPriceGwei),
      note: gasNote(sender),
      tone: sender.overFeeCap ? 'warn' : 'plain',
    },
    {
      label: 'Fee cap',
      value: `${maxFeePerGasGwei} gwei`,
      note: sender.feeCapOverridden ? `Overrides the configured ${configuredMaxFeePerGasGwei} gwei` : 'As configured',
    },
  );
}

function chainChips({ chainId: shown, chainIds }: SenderStatus): VNode {
  const chip = (chainId: number) => ({
    label: words(chainName(chainId)),
    href: hrefOf('wallets', { chainId }),
    current: chainId === shown,
  });
  return chips('Chain', chainIds.map(chip));
}

export function walletsView(sender: SenderStatus): Child {
  const known = (value: number | null) => (value === null ? muted('–') : count(value));
  const wallets = table({
    rows: sender.wallets,
    key: ({ address }) => address,
    whenEmpty: 'No wallet is configured.',
    columns: [
      { title: 'Wallet', cell: ({ address }) => onChain(sender.chainId, 'address', address, true) },
      { title: 'Pool', cell: ({ pool }) => h('span', { class: 'unbroken' }, pool ?? muted('–')) },
      { title: 'State', cell: (wallet) => stateOf(wallet, sender) },
      {
        title: 'Balance',
        end: true,
        cell: ({ balanceWei }) => (balanceWei === null ? muted('–') : inGasToken(balanceWei, sender.gasToken, 4)),
      },
      { title: 'Relays left', end: true, cell: ({ relaysRemaining }) => known(relaysRemaining) },
      { title: 'Nonce', end: true, cell: ({ nonce }) => known(nonce) },
      {
        title: 'In flight',
        end: true,
        cell: ({ inFlight, oldestInFlightAt: at }) => [count(inFlight), at && h('small', {}, muted(`for ${age(at)}`))],
      },
      { title: 'Stuck', end: true, cell: ({ stuck }) => count(stuck) },
      { title: 'Action', end: true, cell: (wallet) => wallet.pool !== null && drainButton(wallet, sender) },
    ],
  });
  return [
    heading('Wallets', `They pay for gas on ${chainName(sender.chainId)}.`, feeCapButton(sender), pauseButtons(sender)),
    hasSeveralChains(sender) && chainChips(sender),
    summary(sender),
    card('Relayer wallets', 'Relays left are at the present gas price', wallets),
  ];
}

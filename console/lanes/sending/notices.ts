import { h, type Child } from '../../kit/dom.js';
import { count, plural } from '../../kit/format.js';
import { hrefOf } from '../../kit/route.js';
import type { SenderStatus, Wallet } from '../../kit/types.js';
import { notice, type Tone } from '../../kit/widgets.js';
import { where } from './scope.js';

const FEW_RELAYS = 20;

export const isLow = ({ relaysRemaining }: Wallet): boolean => relaysRemaining !== null && relaysRemaining < FEW_RELAYS;

export const isOverCap = ({ gasPriceGwei, maxFeePerGasGwei }: SenderStatus): boolean =>
  Number(gasPriceGwei) > Number(maxFeePerGasGwei);

export function senderNotices(sender: SenderStatus): Child {
  const href = hrefOf('wallets', { chainId: sender.chainId });
  const say = (tone: Tone, title: string, rest: string) =>
    notice(tone, h('strong', {}, `${title}${where(sender)}.`), ` ${rest} `, h('a', { href }, 'See the wallets'));
  const stuck = sender.wallets.reduce((total, wallet) => total + wallet.stuck, 0);
  const low = sender.wallets.filter((wallet) => !wallet.draining && isLow(wallet)).length;
  return [
    sender.paused && say('warn', 'Sending is paused', 'Work is accepted, but no new relay is signed.'),
    sender.gasPriceGwei === null && say('bad', 'The node does not answer', 'Work waits until it does.'),
    isOverCap(sender) && say('warn', 'Gas is over the fee cap', 'Work waits until it falls or the cap is raised.'),
    low > 0 && say('warn', `${plural(low, 'wallet')} low on ETH`, `Under ${count(FEW_RELAYS)} relays left.`),
    stuck > 0 && say('warn', `${plural(stuck, 'transaction')} stuck`, 'Fees are bumped up to the cap.'),
  ];
}

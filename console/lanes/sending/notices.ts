import { h, type Child } from '../../kit/dom.js';
import { count, plural } from '../../kit/format.js';
import { chainName } from '../../kit/networks.js';
import { hrefOf } from '../../kit/route.js';
import type { SenderStatus, Wallet } from '../../kit/types.js';
import { notice, type Tone } from '../../kit/widgets.js';

const FEW_RELAYS = 20;

export const isLow = ({ relaysRemaining }: Wallet): boolean => relaysRemaining !== null && relaysRemaining < FEW_RELAYS;

/** A wallet must cover a relay's worst-case cost, which is about twice what the relay will really cost. */
export const isEmpty = ({ balanceWei, relaysRemaining }: Wallet): boolean =>
  balanceWei === '0' || (relaysRemaining !== null && relaysRemaining < 2);

/** Lists the pools that can send nothing, since each of their wallets is drained or empty. */
export function stoppedPools({ wallets }: SenderStatus): { pool: string; cause: 'drained' | 'empty' }[] {
  return [...new Set(wallets.flatMap(({ pool }) => pool ?? []))].flatMap((pool) => {
    const working = wallets.filter((wallet) => wallet.pool === pool && !wallet.draining);
    return working.every(isEmpty) ? { pool, cause: working.length === 0 ? 'drained' : 'empty' } : [];
  });
}

export function senderNotices(sender: SenderStatus): Child {
  const href = hrefOf('wallets', { chainId: sender.chainId });
  const say = (tone: Tone, title: string, rest: string) =>
    notice(
      tone,
      h('strong', {}, `${title} on ${chainName(sender.chainId)}.`),
      ` ${rest} `,
      h('a', { href }, 'See the wallets'),
    );
  const stuck = sender.wallets.reduce((total, wallet) => total + wallet.stuck, 0);
  const stopped = stoppedPools(sender);
  const low = sender.wallets.filter(
    (wallet) => !wallet.draining && isLow(wallet) && !stopped.some(({ pool }) => pool === wallet.pool),
  ).length;
  const hasSeveralPools = new Set(sender.wallets.flatMap(({ pool }) => pool ?? [])).size > 1;
  return [
    stopped.map(({ pool, cause }) => {
      const wallet = hasSeveralPools ? `wallet of pool ${pool}` : 'wallet';
      return cause === 'drained'
        ? say('bad', `Every ${wallet} is drained`, 'Nothing new is sent until you resume or add one.')
        : say('bad', `No ${wallet} can pay for gas`, `Each is drained or nearly empty. Send ${sender.gasToken}.`);
    }),
    sender.paused && say('warn', 'Sending is paused', 'Work is accepted, but no new relay is signed.'),
    sender.gasPriceGwei === null && say('bad', 'The node does not answer', 'Work waits until it does.'),
    sender.overFeeCap && say('warn', 'Gas is over the fee cap', 'Work waits until it falls or the cap is raised.'),
    low > 0 &&
      say('warn', `${plural(low, 'wallet')} short of ${sender.gasToken}`, `Under ${count(FEW_RELAYS)} relays left.`),
    stuck > 0 && say('warn', `${plural(stuck, 'transaction')} stuck`, 'Fees are bumped up to the cap.'),
  ];
}

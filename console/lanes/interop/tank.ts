import { read } from '../../kit/api.js';
import type { Child } from '../../kit/dom.js';
import { onChain } from '../../kit/explorer.js';
import { count, eth, plural } from '../../kit/format.js';
import type { GasTankAccount } from '../../kit/types.js';
import { card, facts, heading, stats } from '../../kit/widgets.js';
import { readChainNames } from './labels.js';

export async function tankView(query: URLSearchParams): Promise<Child> {
  const part = (name: string) => encodeURIComponent(query.get(name) ?? '-');
  const [account, nameOf] = await Promise.all([
    read<GasTankAccount>(`interop/gas-tanks/${part('chainId')}/${part('provider')}`),
    readChainNames(),
  ]);
  const { chainId, indexed } = account;
  return [
    heading(`Gas tank account on ${nameOf(chainId)}`, onChain(chainId, 'address', account.provider, true)),
    stats(
      { label: 'Spendable', value: eth(account.spendableWei, 4), note: `Of a balance of ${eth(account.balanceWei)}` },
      { label: 'Unclaimed', value: eth(account.unclaimedWei, 4), note: plural(account.unclaimedReceipts, 'receipt') },
      { label: 'In flight', value: eth(account.inFlightWei, 4), note: 'Set aside for our relays' },
      { label: 'Withdrawing', value: eth(account.pendingWithdrawalWei, 4), note: 'Asked for by the provider' },
    ),
    card(
      'History',
      "Since the chain's startBlock",
      facts({
        Deposited: eth(indexed.depositedWei),
        Claimed: eth(indexed.claimedWei),
        Withdrawn: eth(indexed.withdrawnWei),
        Authorizations: count(indexed.authorizations),
        'Gas tank': onChain(chainId, 'address', account.gasTank, true),
      }),
    ),
  ];
}

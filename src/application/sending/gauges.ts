import { checksummed } from '../../domain/hex.js';
import type { Meter } from '../telemetry.js';
import type { SenderStatus, WalletStatus } from './read-wallets.js';

export function publishSenderGauges(meter: Meter, read: () => Promise<SenderStatus>): void {
  const perChain = (name: string, help: string, valueOf: (status: SenderStatus) => number | null) =>
    meter.gauge(name, help, ['chain_id'], async () => {
      const status = await read();
      const value = valueOf(status);
      return value === null ? [] : [{ labels: { chain_id: String(status.chainId) }, value }];
    });
  const perWallet = (name: string, help: string, valueOf: (wallet: WalletStatus) => number | null) =>
    meter.gauge(name, help, ['chain_id', 'wallet', 'pool'], async () => {
      const { chainId, wallets } = await read();
      return wallets.flatMap((wallet) => {
        const value = valueOf(wallet);
        const labels = { chain_id: String(chainId), wallet: checksummed(wallet.address), pool: wallet.pool ?? 'none' };
        return value === null ? [] : { labels, value };
      });
    });

  perChain('xrelay_node_up', 'Whether an RPC endpoint answers', ({ market }) => Number(market !== null));
  perChain('xrelay_sender_paused', 'Whether an operator has paused sending', ({ controls }) => Number(controls.paused));
  perChain(
    'xrelay_fee_cap_gwei',
    'The fee cap in force',
    (status) => Number(status.controls.maxFeePerGas ?? status.configuredMaxFeePerGas) / 1e9,
  );
  perChain(
    'xrelay_gas_price_gwei',
    'The next base fee plus the going tip',
    ({ market }) => market && Number((market.baseFee ?? 0n) + market.tip) / 1e9,
  );
  perWallet(
    'xrelay_wallet_balance_eth',
    "A wallet's balance",
    ({ account }) => account && Number(account.balance) / 1e18,
  );
  perWallet(
    'xrelay_wallet_relays_remaining',
    'How many relays its balance pays for at the present gas price',
    (wallet) => wallet.callsRemaining,
  );
  perWallet('xrelay_wallet_in_flight_nonces', 'Its unmined transactions', (wallet) => wallet.inFlight);
  perWallet('xrelay_wallet_stuck_nonces', 'Those unmined for longer than FEE_BUMP_AFTER_MS', (wallet) => wallet.stuck);
  perWallet('xrelay_wallet_draining', 'Whether an operator has told it to take no new work', (wallet) =>
    Number(wallet.draining),
  );
}

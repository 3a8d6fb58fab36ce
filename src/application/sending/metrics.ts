import { checksummed } from '../../domain/hex.js';
import { SEND_RESULTS, type SendResult } from '../../domain/sending/send-result.js';
import type { Meter } from '../telemetry.js';
import type { SenderStatus, WalletStatus } from './read-wallets.js';

export type SenderMetrics = ReturnType<typeof senderMetrics>;

export function senderMetrics(meter: Meter, chainId: number, gasToken: string) {
  const chain = { chain_id: String(chainId) };
  const counter = <Extra extends Record<string, readonly string[]>>(name: string, help: string, labels: Extra) =>
    meter.counter(name, help, { chain_id: [chain.chain_id], ...labels });
  const broadcasts = counter('xrelay_broadcasts_total', "Broadcasts, by the node's answer", { result: SEND_RESULTS });
  const replacements = counter(
    'xrelay_replacements_total',
    'Fee bumps, cancelling no-ops and no-ops that fill a hole',
    { kind: ['bump', 'cancel', 'fill'] },
  );
  const gasHelp = 'Gas paid for mined transactions, reverts and no-ops included';
  const gas = counter('xrelay_gas_spent_total', `${gasHelp}, in the chain's own token`, { token: [gasToken] });
  const gasInEth = gasToken === 'ETH' ? counter('xrelay_gas_spent_eth_total', gasHelp, {}) : null;
  const reorgs = counter('xrelay_sender_reorgs_total', 'Blocks that held a nonce of ours and were reorged out', {});
  return {
    broadcast: (result: SendResult) => broadcasts({ ...chain, result }),
    replaced: (kind: 'bump' | 'cancel' | 'fill') => replacements({ ...chain, kind }),
    paid(wei: bigint) {
      gas({ ...chain, token: gasToken }, Number(wei) / 1e18);
      gasInEth?.(chain, Number(wei) / 1e18);
    },
    reorged: () => reorgs(chain),
  };
}

export function publishSenderGauges(meter: Meter, read: () => Promise<SenderStatus>): void {
  const perChain = (name: string, help: string, valueOf: (status: SenderStatus) => number | null) =>
    meter.gauge(name, help, ['chain_id'], async () => {
      const status = await read();
      const value = valueOf(status);
      return value === null ? [] : [{ labels: { chain_id: String(status.chainId) }, value }];
    });
  type Reading = (wallet: WalletStatus, status: SenderStatus) => number | null;
  const perWallet = (name: string, help: string, valueOf: Reading, { namesToken = false } = {}) =>
    meter.gauge(name, help, ['chain_id', 'wallet', 'pool', ...(namesToken ? ['token'] : [])], async () => {
      const status = await read();
      return status.wallets.flatMap((wallet) => {
        const value = valueOf(wallet, status);
        const owner = {
          chain_id: String(status.chainId),
          wallet: checksummed(wallet.address),
          pool: wallet.pool ?? 'none',
        };
        return value === null ? [] : { labels: { ...owner, ...(namesToken && { token: status.gasToken }) }, value };
      });
    });
  const balance: Reading = ({ account }) => account && Number(account.balance) / 1e18;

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
  perWallet('xrelay_wallet_balance', "A wallet's balance, in the chain's own token", balance, { namesToken: true });
  perWallet('xrelay_wallet_balance_eth', "A wallet's balance, where gas is paid in ETH", (wallet, status) =>
    status.gasToken === 'ETH' ? balance(wallet, status) : null,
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

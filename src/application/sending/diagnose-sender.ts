import { decimal } from '../../domain/bigint.js';
import { checksummed } from '../../domain/hex.js';
import { isPricedOut } from '../../domain/sending/fees.js';
import { fail, ok, warn, type Finding } from '../finding.js';
import type { SenderStatus, WalletStatus } from './read-wallets.js';

const LOW_BALANCE = 10n ** 17n;

export function diagnoseSender({
  chainId,
  controls,
  configuredMaxFeePerGas,
  market,
  wallets,
}: SenderStatus): Finding[] {
  const subject = `Sender on chain ${chainId}`;
  const cap = controls.maxFeePerGas ?? configuredMaxFeePerGas;
  const findings = wallets.flatMap((wallet) => diagnoseWallet(chainId, wallet));
  if (controls.paused) {
    findings.push(warn(subject, 'an operator has paused it', 'Resume it in the console, or POST /admin/resume.'));
  }
  if (market && isPricedOut(market, cap)) {
    const text = `gas costs more than the cap of ${decimal(cap, 9)} gwei`;
    findings.push(warn(subject, text, 'Wait for gas to fall, or raise the fee cap in the console.'));
  }
  return findings;
}

function diagnoseWallet(
  chainId: number,
  { address, pool, account, callsRemaining, ...wallet }: WalletStatus,
): Finding[] {
  const subject = `Chain ${chainId}, wallet ${checksummed(address)}`;
  if (pool === null) {
    const remedy =
      'Configure its key again until they are mined, and drain the wallet before you remove it. ' +
      'Without the key they are still rebroadcast, but cannot be bumped or cancelled.';
    return [fail(subject, `its key is gone, with nonces in flight: ${wallet.inFlight}`, remedy)];
  }
  if (!account) return [warn(subject, 'its balance cannot be read', 'Mend the RPC endpoints first.')];

  const enoughFor = callsRemaining === null ? '' : `, about ${callsRemaining} relays at the present gas price`;
  const holds = `${decimal(account.balance, 18)} ETH${enoughFor}`;
  const isEmpty = account.balance === 0n || (callsRemaining !== null && callsRemaining < 2);
  const findings = [
    (account.balance >= LOW_BALANCE && !isEmpty) || (wallet.draining && wallet.inFlight === 0)
      ? ok(subject, holds)
      : (isEmpty ? fail : warn)(subject, `low on gas: ${holds}`, 'Send it ETH, to well above 0.1.'),
  ];
  if (account.delegated) {
    const text = 'it has an EIP-7702 delegation, so it sends one transaction at a time';
    findings.push(warn(subject, text, 'Clear the delegation. If you did not set it, the key has leaked: replace it.'));
  }
  if (wallet.stuck > 0) {
    const remedy = 'They are bumped up to the fee cap. If they stay, raise it in the console, or fund the wallet.';
    findings.push(warn(subject, `transactions that blocks have passed over: ${wallet.stuck}`, remedy));
  }
  if (wallet.draining) {
    const text = `it is draining, with ${wallet.inFlight} in flight`;
    findings.push(
      warn(subject, text, 'Resume it in the console, or remove its key once its last transaction is final.'),
    );
  }
  return findings;
}

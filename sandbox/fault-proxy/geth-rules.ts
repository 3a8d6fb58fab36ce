import type { PoolTransaction } from './transaction.js';

const PRICE_BUMP_PERCENT = 10n;
const NO_FUNDS = 'insufficient funds for gas * price + value';

export interface Sender {
  nonce: number;
  balance: bigint;
  /** Has code under EIP-7702. */
  delegated: boolean;
  /** Its unmined transactions, by nonce. */
  pooled: Map<number, PoolTransaction>;
}

export interface GethLimits {
  /** In wei per gas. A lower tip is refused. */
  minimumTip: bigint;
  /** In wei, on gas limit times fee cap. Zero lifts it. */
  feeCeiling: bigint;
}

/** Why geth would refuse the transaction, in its words and in the order that it checks. */
export function gethRefusal(offered: PoolTransaction, sender: Sender, limits: GethLimits): string | undefined {
  const rival = sender.pooled.get(offered.nonce);
  const fee = offered.gasLimit * offered.maxFeePerGas;
  const tip = offered.maxPriorityFeePerGas;

  if (limits.feeCeiling > 0n && fee > limits.feeCeiling) {
    return `tx fee (${ether(fee)} ether) exceeds the configured cap (${ether(limits.feeCeiling)} ether)`;
  }
  if (rival?.hash === offered.hash) return 'already known';
  if (tip < limits.minimumTip) {
    return `transaction gas price below minimum: gas tip cap ${String(tip)}, minimum needed ${String(limits.minimumTip)}`;
  }
  if (offered.nonce < sender.nonce) return `nonce too low: next nonce ${sender.nonce}, tx nonce ${offered.nonce}`;

  const overdraft = fundsRefusal(offered, rival, sender);
  if (overdraft) return overdraft;
  if (rival) return outbids(offered, rival) ? undefined : 'replacement transaction underpriced';
  if (!sender.delegated) return undefined;
  if (sender.pooled.size > 0) return 'in-flight transaction limit reached for delegated accounts';
  return offered.nonce === sender.nonce ? undefined : 'gapped-nonce tx from delegated accounts';
}

function fundsRefusal(offered: PoolTransaction, rival: PoolTransaction | undefined, { balance, pooled }: Sender) {
  const own = cost(offered);
  if (own > balance) return noFunds({ balance, 'tx cost': own, overshot: own - balance });

  const queued = [...pooled.values()].reduce((sum, transaction) => sum + cost(transaction), 0n);
  const added = rival ? own - cost(rival) : own;
  const overshot = queued + added - balance;
  if (overshot <= 0n) return undefined;
  return noFunds({ balance, 'queued cost': queued, [rival ? 'tx bumped' : 'tx cost']: added, overshot });
}

function noFunds(figures: Record<string, bigint>): string {
  const details = Object.entries(figures).map(([name, wei]) => `${name} ${String(wei)}`);
  return `${NO_FUNDS}: ${details.join(', ')}`;
}

/** Strictly higher as well, since ten percent of a few wei rounds to nothing. */
function outbids(offered: PoolTransaction, rival: PoolTransaction): boolean {
  return (['maxFeePerGas', 'maxPriorityFeePerGas'] as const).every(
    (field) => offered[field] > rival[field] && offered[field] >= (rival[field] * (100n + PRICE_BUMP_PERCENT)) / 100n,
  );
}

const cost = ({ gasLimit, maxFeePerGas, value }: PoolTransaction) => gasLimit * maxFeePerGas + value;

const ether = (wei: bigint) => (Number(wei) / 1e18).toFixed(2);

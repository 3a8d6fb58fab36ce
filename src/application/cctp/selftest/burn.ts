import { dividedUp } from '../../../domain/bigint.js';
import { chainNameOf, gasTokenOf } from '../../../domain/cctp/chains.js';
import { type BurnMessage, readBurnMessage } from '../../../domain/cctp/message.js';
import { judgeBalance } from '../../../domain/cctp/selftest/judge.js';
import { check, usdc } from '../../../domain/cctp/selftest/report.js';
import { checksummed, type Hex, slice } from '../../../domain/hex.js';
import { balanceChange } from './balance.js';
import { Stop } from './journal.js';
import type { Plan } from './plan.js';
import type { Call, Receipt, SignedCall, Wallet } from './ports.js';
import type { Setting } from './survey.js';

export interface MinedBurn {
  receipt: Receipt;
  sent: BurnMessage;
}

const SIGNING_TRIES = 5;

export async function makeBurn(setting: Setting, plan: Plan): Promise<MinedBurn> {
  const { journal, source, destination } = setting;
  const { wallet, quote } = plan;
  if (plan.approve) {
    journal.begin('approval');
    const approval = await sign(setting, wallet, plan.approve);
    journal.say(`Approving ${usdc(quote.amount)} in ${approval.txHash}`);
    if ((await mine(setting, approval)).status !== 1) throw new Stop(`The approval ${approval.txHash} reverted.`);
  }

  journal.begin('burn');
  const signed = await sign(setting, wallet, plan.burn);
  journal.stopIfClosed();
  // The hash is shown before the broadcast, since a broadcast whose answer is lost may still be mined.
  journal.facts.burnTxHash = signed.txHash;
  journal.isInTransit = true;
  journal.say(
    `Burning ${usdc(quote.amount)} on ${chainNameOf(source.chainId)} for ${chainNameOf(destination.chainId)}`,
  );
  journal.say(`Burn: ${signed.txHash}`);
  const receipt = await mine(setting, signed);
  journal.isInTransit = receipt.status === 1;
  const mined = readBurn(setting, receipt);

  const { amount, maxFee, hookData, messageSender } = mined.sent.burn;
  const isAsBuilt =
    amount === quote.amount &&
    maxFee === quote.fees.cctp &&
    hookData === plan.hookData &&
    slice(messageSender, 12) === wallet.address;
  journal.record(check('burn', isAsBuilt, `The source's message ${isAsBuilt ? 'is' : 'is not'} the one that we built`));
  return mined;
}

/** Finds the burn of an earlier run. */
export async function findBurn(setting: Setting, txHash: Hex): Promise<MinedBurn> {
  const { source, journal } = setting;
  const receipt = await source.receipt(txHash);
  if (!receipt) {
    throw new Stop(`${txHash} is not mined on ${chainNameOf(source.chainId)}. If it is still pending, resume later.`);
  }
  const mined = readBurn(setting, receipt);
  journal.facts.burnTxHash = txHash;
  journal.isInTransit = true;
  journal.say(`Resuming the burn ${txHash}`);
  return mined;
}

export async function checkSourceBalance(setting: Setting, { receipt, sent }: MinedBurn, plan: Plan | null) {
  const [token, account] = [slice(sent.burn.burnToken, 12), slice(sent.burn.messageSender, 12)];
  const [expected, before] = [-sent.burn.amount, plan?.before.sourceBalance];
  const change = await balanceChange(setting, 'source node', { token, account, receipt, expected, before });
  // Where gas is paid in USDC, this allows for the burn's gas and for the approval's, which is less.
  const wei = gasTokenOf(setting.source.chainId) === 'USDC' ? receipt.gasUsed * (receipt.effectiveGasPrice ?? 0n) : 0n;
  const gas = dividedUp(2n * wei, 10n ** 12n);
  setting.journal.record(judgeBalance('source balance', checksummed(account), change, expected, gas));
}

function readBurn({ source, target, route }: Setting, receipt: Receipt): MinedBurn {
  const hash = receipt.transactionHash;
  if (receipt.status !== 1) throw new Stop(`${hash} reverted, so it burnt nothing.`);
  const [sent, another] = source.messagesIn(receipt).map(readBurnMessage);
  if (!sent?.valid || another) throw new Stop(`${hash} does not hold exactly one CCTP v2 burn.`);
  const { destinationDomain, destinationCaller } = sent.message;
  if (destinationDomain !== target.domain) {
    throw new Stop(`${hash} burns for domain ${destinationDomain}, and ${target.name} is domain ${target.domain}.`);
  }
  const caller = BigInt(destinationCaller) === 0n ? null : slice(destinationCaller, 12);
  if (caller !== route.contract) throw new Stop(`${hash} was not made for route ${route.name}.`);
  return { receipt, sent };
}

async function sign(setting: Setting, wallet: Wallet, call: Call): Promise<SignedCall> {
  for (let tried = 1; tried < SIGNING_TRIES; tried++) {
    const signed = await setting.journal.tolerate('source node', () => wallet.sign(call));
    if (signed) return signed;
    await setting.pause();
  }
  return wallet.sign(call);
}

/** Only these same bytes are ever sent again, so no outage can cause a second burn. */
async function mine(setting: Setting, signed: SignedCall): Promise<Receipt> {
  const { journal, source } = setting;
  let isAccepted = false;
  for (;;) {
    isAccepted ||= (await journal.tolerate('source node', () => signed.broadcast().then(() => true))) ?? false;
    const receipt = await journal.tolerate('source node', () => source.receipt(signed.txHash));
    if (receipt) return receipt;
    await setting.pause();
  }
}

import { netFlow } from '../../../domain/cctp/selftest/judge.js';
import type { Surprise } from '../../../domain/cctp/selftest/report.js';
import type { Address } from '../../../domain/hex.js';
import type { Chain, Receipt } from './ports.js';
import type { Setting } from './survey.js';

interface BalanceQuestion {
  token: Address;
  account: Address;
  receipt: Receipt;
  expected: bigint;
  /** This is the balance before the run, which a resumed run does not know. */
  before: bigint | undefined;
}

/** A node behind a load balancer may not have a block that its neighbour has just shown. */
const TRIES = 5;

/**
 * Reads by how much a transaction changed a balance, from the states before and after its block. If the node keeps no
 * such state, it compares the present balance with the one before the run. It gives null if that is not known either.
 */
export async function balanceChange(
  setting: Setting,
  node: Extract<Surprise['from'], `${string} node`>,
  question: BalanceQuestion,
): Promise<bigint | null> {
  const chain = node === 'source node' ? setting.source : setting.destination;
  for (let tried = 0; tried < TRIES; tried++) {
    const change = await setting.journal.tolerate(node, () => changeInBlock(chain, question));
    if (change !== undefined) return change;
    await setting.pause();
  }
  const { token, account, before } = question;
  for (;;) {
    // Reading the present balance first keeps an outage from being taken for a lack of old state.
    const now = await setting.journal.tolerate(node, () => chain.balance(token, account));
    if (now !== undefined) {
      const change = await setting.journal.tolerate(node, () => changeInBlock(chain, question));
      return change ?? (before === undefined ? null : now - before);
    }
    await setting.pause();
  }
}

async function changeInBlock(chain: Chain, { token, account, receipt, expected }: BalanceQuestion): Promise<bigint> {
  const after = await chain.balance(token, account, receipt.blockNumber);
  const change = after - (await chain.balance(token, account, receipt.blockNumber - 1));
  return change === expected ? change : change - netFlow(await chain.otherTransfers(token, receipt), token, account);
}

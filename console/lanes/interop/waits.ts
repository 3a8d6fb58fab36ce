import type { InteropWaitCode } from '../../kit/types.js';
import type { WaitMeaning } from '../../kit/waits.js';

export const WAITS: Record<InteropWaitCode, WaitMeaning> = {
  sponsorship: {
    tone: 'plain',
    title: 'Nobody pays',
    cause: 'Its target is not sponsored, and no gas tank has authorized it.',
    next: 'Nothing, unless you mean to add its target to interop.sponsored.',
  },
  authorization: {
    tone: 'busy',
    title: 'Not authorized yet',
    cause: "A tank is to pay. A child is authorized when its parent's refund is claimed.",
    next: "If it lasts, look at its parent's refund.",
  },
  tank_funds: {
    tone: 'warn',
    title: 'The gas tank is short',
    cause: "The provider's spendable balance does not cover it.",
    next: 'Ask the provider to deposit. It then goes by itself.',
  },
  order: {
    tone: 'busy',
    title: 'Behind another message',
    cause: 'An earlier message of the same root has not ended.',
    next: 'Mend or cancel that one.',
  },
  retry: {
    tone: 'warn',
    title: 'A try reverted',
    cause: 'The next try is due after a backoff.',
    next: 'Read the revert. It fails when its tries are used up.',
  },
  paused: {
    tone: 'warn',
    title: 'Sending is paused',
    cause: 'An operator has paused the chain, or drained every wallet of the pool.',
    next: 'Resume sending, or a wallet, under Wallets.',
  },
  funds: {
    tone: 'bad',
    title: 'No wallet can pay',
    cause: 'The wallets on that chain are out of ETH.',
    next: 'Fund the Drippie, or an address under Wallets.',
  },
  budget: {
    tone: 'warn',
    title: 'The daily budget is spent',
    cause: "The last 24 hours have used the destination's interop.dailyBudget.",
    next: 'Raise the budget, or wait for earlier spending to leave the window.',
  },
  fee_cap: {
    tone: 'warn',
    title: 'Gas is over the cap',
    cause: 'The base fee is higher than the fee cap of that chain.',
    next: 'Raise the cap under Wallets, or wait for gas to fall.',
  },
  node_unavailable: {
    tone: 'bad',
    title: 'A node does not answer',
    cause: "It needs the source, the destination and any provider's chain.",
    next: 'Run xrelay doctor, and mend the endpoint that it names.',
  },
  signer_unavailable: {
    tone: 'bad',
    title: 'The signer is failing',
    cause: 'No wallet of the pool can sign.',
    next: 'Look for “Cannot sign for” in the log.',
  },
  refused: {
    tone: 'bad',
    title: 'Refused by the node',
    cause: 'The node will not take its transaction. If it takes others, the message fails.',
    next: 'Ask the node’s provider about its words, or add an endpoint of another.',
  },
};

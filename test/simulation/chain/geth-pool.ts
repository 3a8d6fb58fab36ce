import { sum } from '../../../src/domain/bigint.js';
import { upfrontCost } from './blocks.js';

const FEE_FIELDS = ['maxFeePerGas', 'maxPriorityFeePerGas'];

/** Written apart from the sender's own arithmetic, so that a mistake there shows. */
export const outbids = (tx, old) => FEE_FIELDS.every((fee) => tx[fee] > old[fee] && tx[fee] * 10n >= old[fee] * 11n);

/** A transaction pool with geth's rules and geth's words. */
export function createPool() {
  let held = [];
  const at = (from, nonce) => held.find((tx) => tx.from === from && tx.nonce === nonce);

  function refusalOf(tx, account) {
    const old = at(tx.from, tx.nonce);
    const others = held.filter((other) => other.from === tx.from && other !== old);
    if (old?.hash === tx.hash) return 'already known';
    if (tx.refusal) return tx.refusal;
    if (tx.maxPriorityFeePerGas > tx.maxFeePerGas) return 'max priority fee per gas higher than max fee per gas';
    if (tx.nonce < account.nonce) return `nonce too low: next nonce ${account.nonce}, tx nonce ${tx.nonce}`;
    if (sum([tx, ...others].map(upfrontCost)) > account.balance) return 'insufficient funds for gas * price + value';
    if (account.delegated && tx.nonce > account.nonce) return 'gapped-nonce tx from delegated accounts';
    if (old && !outbids(tx, old)) return 'replacement transaction underpriced';
    return null;
  }

  return {
    at,
    all: () => held,

    /** Returns the error, or null if it took the transaction. */
    add(tx, account) {
      const refusal = refusalOf(tx, account);
      if (!refusal) held = [...held.filter((other) => other !== at(tx.from, tx.nonce)), tx];
      return refusal;
    },

    /** Returns how many. */
    drop(matches) {
      const before = held.length;
      held = held.filter((tx) => !matches(tx));
      return before - held.length;
    },
  };
}

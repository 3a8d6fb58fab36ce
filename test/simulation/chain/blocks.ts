// A block holds its whole state and a link to its parent, so any block is also a node's view of the chain.

export function blockAt(tip, number) {
  let block = tip;
  while (block && block.number > number) block = block.parent;
  return block?.number === number ? block : null;
}

/** Everything that used a nonce, up to a block: `{ tx, block, success, cost, tip, logs }`. */
export function usesUpTo(tip) {
  const uses = [];
  for (let block = tip; block; block = block.parent) uses.push(...block.uses);
  return uses;
}

export function findUse(tip, matches) {
  for (let block = tip; block; block = block.parent) {
    const use = block.uses.find(({ tx }) => matches(tx));
    if (use) return use;
  }
  return null;
}

export const upfrontCost = (tx) => tx.gasLimit * tx.maxFeePerGas + (tx.l1Fee ?? 0n);

export const inclusionOf = ({ tx, block }) => ({ txHash: tx.hash, blockNumber: block.number, blockHash: block.hash });

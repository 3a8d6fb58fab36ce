import { max, min } from '../../../src/domain/bigint.js';
import { FULL_BALANCE } from '../settings.js';
import { blockAt, upfrontCost } from './blocks.js';
import { execute } from './contract.js';
import { createPool } from './geth-pool.js';

/** The ground truth. Its contract has no replay guard: a call that is mined twice runs twice. */
export class ModelChain {
  pool = createPool();
  /** With no base fee, the two together are the gas price. */
  prices = { baseFee: 100n, tip: 10n };
  /** Balances that the next block sets. */
  transfers = new Map();
  /** Transactions that the next block prefers to the pool's, as a builder with its own sources may. */
  privately = [];
  /** The last receipt of each hash, whether or not its block still stands. */
  receipts = new Map();
  /** The keys of the calls that the contract has turned against. */
  turned = new Set();
  /** What a stranger tips in the next block. */
  strangersTip = null;
  /** The highest base fee and tip together that any block has asked. */
  highestPrice = 110n;
  finalNumber = -1;
  blocksMade = 0;

  constructor(settings, random) {
    Object.assign(this, { settings, random });
    const account = (address) => ({ nonce: 3, balance: FULL_BALANCE, delegated: address === settings.delegated });
    const accounts = new Map(settings.wallets.map((address) => [address, account(address)]));
    this.tip = { number: 0, hash: '0xb0', parent: null, accounts, uses: [], finalNumber: -1, prices: this.prices };
    // The keys have a past, which a sender meets if it believes a count that is too low.
    const past = settings.wallets.flatMap((from) =>
      [0, 1, 2].map((nonce) => ({ from, nonce, hash: `0xe${from}${nonce}`, foreign: true })),
    );
    this.tip.uses = past.map((tx) => ({ tx, block: this.tip }));
  }

  account(address) {
    return this.tip.accounts.get(address);
  }

  isFinal(block) {
    return block.number <= this.finalNumber && blockAt(this.tip, block.number) === block;
  }

  offer(tx) {
    return this.pool.add(tx, this.account(tx.from));
  }

  mine() {
    const { tip: parent, prices, settings } = this;
    const number = parent.number + 1;
    const finalNumber = (this.finalNumber = Math.max(this.finalNumber, number - settings.finalityDepth));
    const accounts = new Map(parent.accounts);
    const block = {
      number,
      hash: `0xb${++this.blocksMade}`,
      parent,
      accounts,
      uses: [],
      finalNumber,
      prices,
      strangersTip: this.strangersTip,
    };
    for (const [address, balance] of this.transfers) accounts.set(address, { ...accounts.get(address), balance });

    for (const address of settings.wallets) {
      while (block.uses.length < settings.blockCapacity && this.includeNext(block, address));
    }
    this.tip = block;
    this.transfers.clear();
    this.privately = [];
    this.strangersTip = null;
    this.highestPrice = max(this.highestPrice, prices.baseFee + prices.tip);
    this.pool.drop((tx) => tx.nonce < this.account(tx.from).nonce || upfrontCost(tx) > this.account(tx.from).balance);
    return block;
  }

  /** Takes blocks off the top, never a final one. Returns their transactions. */
  rewind(depth) {
    const orphans = [];
    for (let left = depth; left > 0 && this.tip.number > Math.max(this.finalNumber, 0); left--) {
      orphans.unshift(...this.tip.uses.map(({ tx }) => tx));
      this.tip = this.tip.parent;
    }
    return orphans;
  }

  includeNext(block, address) {
    const account = block.accounts.get(address);
    const { baseFee, tip } = this.prices;
    const isNext = (tx) => tx?.from === address && tx.nonce === account.nonce && !tx.refusal;
    const run = (tx) => (tx.foreign ? { ok: true, gasUsed: tx.gasLimit, logs: [] } : execute(tx, this.turned));
    const isLeftOut = (tx) => this.settings.sendsPrivately && !run(tx).ok;
    const pays = (tx) => min(tx.maxPriorityFeePerGas, tx.maxFeePerGas - baseFee) >= tip;
    const tx = [...this.privately, this.pool.at(address, account.nonce)].find(
      (tx) => isNext(tx) && pays(tx) && !isLeftOut(tx) && upfrontCost(tx) <= account.balance,
    );
    if (!tx) return false;

    const { ok, gasUsed = 50_000n, logs } = run(tx);
    const price = min(tx.maxFeePerGas, baseFee + tx.maxPriorityFeePerGas);
    const cost = gasUsed * price + (tx.l1Fee ?? 0n);
    const success = ok && !(tx.flaky && this.random.chance(0.5));
    const use = { tx, block, cost, tip: price - baseFee, success, logs: success ? logs : [] };
    block.uses.push(use);
    block.accounts.set(address, { ...account, nonce: account.nonce + 1, balance: account.balance - cost });
    this.receipts.set(tx.hash, use);
    return true;
  }
}

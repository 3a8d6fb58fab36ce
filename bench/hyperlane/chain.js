import { toBeHex, toQuantity } from 'ethers';
import { request } from 'undici';
import { startAnvil } from '#dist/sandbox/anvil.js';
import { deployHyperlane } from '../../test/support/hyperlane-contracts.js';

export const PER_BLOCK = 10;
/** Dispatch, GasPayment and InsertedIntoTree. */
export const EVENTS_PER_DISPATCH = 3;
const CHAIN_ID = 31337;
const DESTINATION = 2;
/** Puts every dispatch below what either indexer treats as the tip. */
const BURIAL_BLOCKS = 200;
const GAS = 500_000;

/** An anvil with Hyperlane's contracts, which mines when told to. */
export async function startChain(keep) {
  // A state for every block would take gigabytes. Blocks, transactions and receipts all stay.
  const options = { chainId: CHAIN_ID, args: ['--prune-history', '16'] };
  const anvil = keep(await startAnvil(options), (part) => part.stop());
  const contracts = await deployHyperlane(anvil, CHAIN_ID);
  await anvil.setAutomine(false);
  return new Chain(
    anvil,
    contracts,
    Number(await anvil.rpc('eth_getTransactionCount', contracts.dispatch(0).from, 'latest')),
  );
}

class Chain {
  chainId = CHAIN_ID;
  dispatches = 0;
  /** The numbers of the blocks that `grow` has filled. */
  busyBlocks = [];
  /** Gives each message a body of its own, even after a reorg has taken the nonces back. */
  #serial = 0;
  #call;

  constructor(anvil, contracts, nonce) {
    Object.assign(this, { anvil, contracts, firstNonce: nonce });
    this.#call = contracts.dispatch(DESTINATION, toBeHex(0, 64));
  }

  /** One JSON-RPC batch of `[method, ...params]`. */
  async batch(calls, node = this.anvil) {
    const body = JSON.stringify(calls.map(([method, ...params], id) => ({ jsonrpc: '2.0', id, method, params })));
    const reply = await request(node.url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
    });
    return (await reply.body.json()).map(({ result, error }) => {
      if (error) throw new Error(`anvil: ${error.message}`);
      return result;
    });
  }

  /** The next dispatch, with a body of 64 bytes as a token transfer has. */
  nextDispatch() {
    // The body ends the call's data. Encoding each call afresh took as long as mining it.
    const data = this.#call.data.slice(0, -16) + (++this.#serial).toString(16).padStart(16, '0');
    const nonce = toQuantity(this.firstNonce + this.dispatches++);
    return {
      ...this.#call,
      data,
      nonce,
      gas: toQuantity(GAS),
      maxFeePerGas: toQuantity(10n ** 10n),
      maxPriorityFeePerGas: '0x1',
    };
  }

  /** Puts dispatches in the pool and returns their hashes. */
  send(count) {
    return this.batch(Array.from({ length: count }, () => ['eth_sendTransaction', this.nextDispatch()]));
  }

  /** Mines until the chain holds this many dispatches, all of them final. */
  async grow(dispatches) {
    let number = await this.anvil.blockNumber();
    while (this.dispatches < dispatches) {
      await this.send(PER_BLOCK);
      await this.batch([['evm_mine']]);
      this.busyBlocks.push(++number);
    }
    await this.anvil.mine(BURIAL_BLOCKS);
  }
}

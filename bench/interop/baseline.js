import { setTimeout as sleep } from 'node:timers/promises';
import { parseUnits, Wallet } from 'ethers';
import { accessListFor } from '#dist/domain/interop/protocol.js';
import { MESSENGER, messengerAbi } from '../../test/support/interop-contracts.js';
import { BLOCK_MS, sentMessages, timeBurst } from './blocks.js';
import { onStage, WALLETS } from './stage.js';

const RECEIPT_POLL_MS = 100;
const FEES = { maxFeePerGas: parseUnits('10', 'gwei'), maxPriorityFeePerGas: parseUnits('1', 'gwei') };

/** Simulates, sends and waits for the receipt, before it takes the next message. */
async function relayInTurn({ anvil, chainId }, { privateKey, address }, queue) {
  const wallet = new Wallet(privateKey);
  for (let nonce = 0; queue.length > 0; nonce++) {
    const { id, payload } = queue.shift();
    const data = messengerAbi.encodeFunctionData('relayMessage', [id, payload]);
    const call = { to: MESSENGER, data, accessList: accessListFor(id, payload) };
    const gasLimit = (BigInt(await anvil.rpc('eth_estimateGas', { from: address, ...call })) * 12n) / 10n;
    const signed = await wallet.signTransaction({ ...call, ...FEES, chainId, nonce, gasLimit });
    const hash = await anvil.rpc('eth_sendRawTransaction', signed);
    while (!(await anvil.receipt(hash))) await sleep(RECEIPT_POLL_MS);
  }
}

/** One transaction per wallet at its best: no index, queue or database stands between a receipt and the next send. */
export function baseline(count) {
  return onStage((stage) =>
    timeBurst(stage, count, (2 * BLOCK_MS * count) / WALLETS.length, async () => {
      const queue = await sentMessages(stage);
      await Promise.all(WALLETS.map((wallet) => relayInTurn(stage.destination, wallet, queue)));
    }),
  );
}

import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from '../relay/stage.js';
import { PER_BLOCK, startChain } from './chain.js';
import { expectCount } from './check-rows.js';
import { keeping, until } from './stage.js';
import { following } from './xrelay.js';

const DEPTH = 5;
/** Out of step with the service's polling. */
const pause = (sample) => sleep(30 + ((sample * 73) % 200));

/** Gives `measure` a fresh chain that xrelay follows, and returns the median, p95 and worst of its times. */
function atTheTip(stage, webSocket, measure) {
  return keeping(async (keep) => {
    const chain = await startChain(keep);
    const rpc = [chain.anvil.url, ...(webSocket ? [chain.anvil.url.replace('http', 'ws')] : [])];
    return following(stage, chain, rpc, async (_service, db) => {
      /** Until readers see a full block's messages at this height, on this branch. */
      const visible = async (number) => {
        const { hash, transactions } = await chain.anvil.rpc('eth_getBlockByNumber', number, false);
        const sql = `SELECT FROM message_view WHERE origin_tx_hash = ANY($1) AND origin_block_hash = $2`;
        const values = [transactions.map(bytes), bytes(hash)];
        await until(async () => (await db.query(sql, values)).length === PER_BLOCK, `the rows of block ${hash}`);
      };
      const times = await measure(chain, () => visible('latest'));
      await expectCount(db, 'message_view', chain.dispatches);
      return { median: percentile(times, 0.5), p95: percentile(times, 0.95), worst: Math.max(...times) };
    });
  });
}

const bytes = (hex) => Buffer.from(hex.slice(2), 'hex');

async function timed(wait) {
  const startedAt = performance.now();
  await wait();
  return performance.now() - startedAt;
}

/** From anvil's reply that it has mined a block to that block's rows. */
export function blockToRow(stage, webSocket, samples) {
  return atTheTip(stage, webSocket, async (chain, visible) => {
    const times = [];
    for (let sample = 0; sample < samples; sample++) {
      await chain.send(PER_BLOCK);
      await pause(sample);
      await chain.batch([['evm_mine']]);
      times.push(await timed(visible));
    }
    return times;
  });
}

/** From anvil's reply that it has replaced five full blocks with five others to the new tip's rows. */
export function reorgToRow(stage, samples) {
  return atTheTip(stage, false, async (chain, visible) => {
    for (let block = 0; block < DEPTH; block++) {
      await chain.send(PER_BLOCK);
      await chain.batch([['evm_mine']]);
    }
    await visible();
    const times = [];
    for (let sample = 0; sample < samples; sample++) {
      chain.dispatches -= DEPTH * PER_BLOCK;
      const others = Array.from({ length: DEPTH * PER_BLOCK }, (_, at) => [
        chain.nextDispatch(),
        Math.floor(at / PER_BLOCK),
      ]);
      await pause(sample);
      await chain.anvil.rpc('anvil_reorg', DEPTH, others);
      times.push(await timed(visible));
    }
    return times;
  });
}

import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { ZERO_ADDRESS, ZERO_WORD } from '../../src/domain/hex.js';
import { LogSearch } from '../../src/infrastructure/evm/chain/log-search.js';
import { HttpIris } from '../../src/infrastructure/iris/http-iris.js';
import { StandardWebhook } from '../../src/infrastructure/standard-webhook.js';
import { startPool } from './rpc-support.js';

/** A reply that is over a limit is left open, so only a client that refuses it at once gets to say why. */
async function replying(bytes, { ends }) {
  const server = createServer((_request, response) => response[ends ? 'end' : 'write']('{}'.padEnd(bytes)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

async function askIris(url) {
  const iris = new HttpIris(url, 60_000);
  onTestFinished(() => iris.close());
  return (await iris.messages({ sourceDomain: 6, txHash: '0x1' })).detail;
}

const deliver = async (url) => (await new StandardWebhook({ url, secrets: [] }).deliver('1', {}))?.problem;

test.for([
  ['Iris', 4_194_304, askIris],
  ['a webhook', 1_048_576, deliver],
])('a reply from %s may have %i bytes', async ([, limit, problemWith]) => {
  expect(await problemWith(await replying(limit, { ends: true }))).toBeUndefined();
  expect(await problemWith(await replying(limit + 1, { ends: false }))).toBe(`reply over ${limit} bytes`);
});

test('a range is split when its logs take over 16 MiB', async () => {
  const { anvil, proxies, pool } = await startPool();
  await anvil.mine(2);
  const log = { address: '0x01', topics: [], blockNumber: '0x1', blockHash: '0x01', transactionHash: '0x01' };
  const filter = { address: ZERO_ADDRESS, topics: [ZERO_WORD] };
  async function widthsAskedWithReplyOf(bytes) {
    const widths = new Set();
    const isWide = ({ params: [{ fromBlock, toBlock }] }) => (
      widths.add(toBlock - fromBlock + 1),
      toBlock !== fromBlock
    );
    const answer = { result: [{ ...log, data: '0x'.padEnd(bytes, '0') }] };
    const fault = proxies[0].inject({ method: 'eth_getLogs', when: isWide, answer });
    await pool.onOne((node) => new LogSearch(node).search({ from: 1, to: 2 }, [filter], new Map()));
    fault.clear();
    return [...widths];
  }
  // The rest of the reply, with the block that is asked for beside it, is under 4 KiB.
  expect(await widthsAskedWithReplyOf(16 * 2 ** 20 - 4096)).toEqual([2]);
  expect(await widthsAskedWithReplyOf(16 * 2 ** 20)).toEqual([2, 1]);
});

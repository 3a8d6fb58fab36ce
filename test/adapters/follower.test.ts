import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { toBeHex, toQuantity } from 'ethers';
import { expect, onTestFinished, test } from 'vitest';
import { startAnvil } from '../../sandbox/anvil.js';
import { EvmBlockSource } from '../../src/infrastructure/evm/chain/evm-block-source.js';
import { HeadFeed } from '../../src/infrastructure/evm/chain/head-feed.js';
import { RpcRefusal } from '../../src/infrastructure/evm/rpc-error.js';
import { PgProgressStore } from '../../src/infrastructure/postgres/chain/pg-progress-store.js';
import { createDatabase, openDatabase, silentLog, sql } from '../support/database.js';

test('a commit of history that waited for a rewind learns of it', async () => {
  const url = await createDatabase();
  const { manager } = await openDatabase(url);
  const storeOn = (db) => new PgProgressStore(db, { chainId: 1, name: 'one' });
  const tip = { number: 9, hash: '0x09', time: 0 };
  const cursor = { tip, finalNumber: 9, firstBlock: 0, headNumber: 9, seenAt: 0, rewinds: 0, version: 1 };
  await storeOn(manager).move(cursor, [tip]);

  let rewound;
  await manager.transaction(async (db) => {
    await storeOn(db).move({ ...cursor, rewinds: 1, version: 2 }, [tip]);
    const blocks = { fromBlock: 5, resumeBlock: 9, depth: 5, oldTipHash: '0x', newTipHash: '0x' };
    await storeOn(db).recordReorg({ ...blocks, detectedAt: 0, reason: 'operator_rewind' });
    rewound = manager.transaction((other) => storeOn(other).rewoundSince(cursor));
    const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
    await expect.poll(() => sql(url, waiting)).toHaveLength(1);
  });
  expect(await rewound).toBe(true);
});

test('a WebSocket that stays open and announces nothing is replaced', async () => {
  const anvil = await startAnvil();
  onTestFinished(() => anvil.stop());
  const links = [];
  const relay = createServer((client) => {
    const node = connect(Number(new URL(anvil.url).port), '127.0.0.1');
    for (const socket of [client, node]) socket.on('error', () => undefined);
    client.pipe(node).pipe(client);
    links.push({ client, node });
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  let heard = 0;
  const feed = new HeadFeed([`ws://127.0.0.1:${relay.address().port}`], () => heard++);
  onTestFinished(() => {
    feed.close();
    relay.close();
    for (const { client, node } of links) for (const socket of [client, node]) socket.destroy();
  });
  let number = 0;
  const heardAfterNewHead = () => feed.head(async () => ({ number: ++number, hash: number }), true).then(() => heard);

  await expect.poll(heardAfterNewHead).toBeGreaterThan(0);
  for (const { node } of links) node.unpipe();
  const before = heard;
  await expect.poll(heardAfterNewHead).toBeGreaterThan(before);
});

test('a wide range of busy history is handed over in parts, before all its logs are held', async () => {
  const [address, topic] = [toBeHex(1, 20), toBeHex(2, 32)];
  const hashOf = (number) => toBeHex(number, 32);
  const logOf = (number) => {
    const place = { blockNumber: toQuantity(number), blockHash: hashOf(number), transactionHash: hashOf(number) };
    return { ...place, address, topics: [topic], data: '0x', logIndex: '0x0' };
  };
  let searchedTo = 0;
  // A block has one transaction, with the block's own hash. Two blocks' logs are too many for one reply.
  const methods = {
    eth_getLogs({ fromBlock, toBlock }) {
      if (fromBlock !== toBlock) return new RpcRefusal('eth_getLogs', 'too many', { message: 'too many' });
      searchedTo = Number(toBlock);
      return Array(7000).fill(logOf(toBlock));
    },
    eth_getBlockByNumber: (number) => ({
      number,
      hash: hashOf(number),
      parentHash: '0x',
      timestamp: '0x0',
      transactions: [hashOf(number)],
    }),
    eth_getTransactionReceipt: (hash) => ({ ...logOf(hash), transactionIndex: '0x0', logs: [logOf(hash)] }),
    eth_getBlockReceipts: (number) => [methods.eth_getTransactionReceipt(hashOf(number))],
    eth_getTransactionByHash: (hash) => ({ hash, from: address }),
  };
  const node = { batch: async (calls) => calls.map(({ method, params }) => methods[method](...params)) };
  const source = new EvmBlockSource({ onOne: (work) => work(node) }, 0, null, silentLog);

  const parts = [];
  for await (const { range, transactions } of source.readHistory({ from: 1, to: 5 }, [{ address, topics: [topic] }])) {
    parts.push({ ...range, searchedTo, blocks: transactions.map(({ block }) => block.number) });
  }
  expect(parts).toEqual([
    { from: 1, to: 3, searchedTo: 3, blocks: [1, 2, 3] },
    { from: 4, to: 5, searchedTo: 5, blocks: [4, 5] },
  ]);
});

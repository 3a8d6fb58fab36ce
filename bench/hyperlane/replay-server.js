// Usage: node replay-server.js <recording> <port>. It answers JSON-RPC from a recording, with replies that it has
// serialized in advance, so that an indexer's time is its own and not the node's.
import { createReadStream } from 'node:fs';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';

const [recording, port] = process.argv.slice(2);
const encoded = (value) => Buffer.from(JSON.stringify(value));
const [OPEN, COMMA, CLOSE, END, NULL] = ['[', ',', ']', '}', 'null'].map((text) => Buffer.from(text));
const listOf = (items) => [OPEN, ...items.flatMap((item, at) => (at > 0 ? [COMMA, item] : item)), CLOSE];

const blocks = [];
const blocksByHash = new Map();
const transactions = new Map();
let chain;

for await (const line of createInterface({ input: createReadStream(recording) })) {
  const { block, receipts, ...rest } = JSON.parse(line);
  if (!block) {
    chain = rest;
    continue;
  }
  const entry = {
    full: encoded(block),
    header: encoded({ ...block, transactions: block.transactions.map(({ hash }) => hash) }),
    receipts: encoded(receipts),
    logs: receipts.flatMap(({ logs }) =>
      logs.map((log) => ({ address: log.address, topic: log.topics[0], json: encoded(log) })),
    ),
  };
  blocks.push(entry);
  blocksByHash.set(block.hash, entry);
  for (const [at, body] of block.transactions.entries())
    transactions.set(body.hash, { body: encoded(body), receipt: encoded(receipts[at]) });
}

const numberOf = (tag = 'latest') => chain.tags[tag] ?? Number(tag);
const blockAt = (tag) => blocksByHash.get(tag) ?? blocks[numberOf(tag)];
const blockReply = (tag, full) => blockAt(tag)?.[full ? 'full' : 'header'];

function logsReply({ fromBlock, toBlock, blockHash, address, topics: [topic, ...others] = [] }) {
  if (others.some((other) => other !== null)) throw new Error('only the first topic can be matched');
  const [addresses, topics] = [address, topic].map((one) => one && [one].flat().map((hex) => hex.toLowerCase()));
  const searched = blockHash ? [blockAt(blockHash)] : blocks.slice(numberOf(fromBlock), numberOf(toBlock) + 1);
  const isWanted = (log) => (addresses?.includes(log.address) ?? true) && (topics?.includes(log.topic) ?? true);
  return listOf(searched.flatMap(({ logs }) => logs.filter(isWanted).map((log) => log.json)));
}

const METHODS = {
  eth_chainId: () => encoded(chain.chainId),
  eth_blockNumber: () => encoded(`0x${chain.tags.latest.toString(16)}`),
  eth_getBlockByNumber: blockReply,
  eth_getBlockByHash: blockReply,
  eth_getBlockReceipts: (tag) => blockAt(tag)?.receipts,
  eth_getTransactionByHash: (hash) => transactions.get(hash)?.body,
  eth_getTransactionReceipt: (hash) => transactions.get(hash)?.receipt,
  eth_getLogs: logsReply,
};

function answer({ id, method, params = [] }) {
  if (!METHODS[method]) throw new Error(`${method} was not recorded`);
  const start = Buffer.from(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":`);
  return Buffer.concat([start, METHODS[method](...params) ?? NULL, END].flat());
}

// A call that cannot be answered ends the server, and with it the benchmark.
createServer(async (request, response) => {
  const body = await json(request);
  response.setHeader('content-type', 'application/json');
  response.end(Array.isArray(body) ? Buffer.concat(listOf(body.map(answer))) : answer(body));
}).listen(Number(port), '127.0.0.1', () => console.log('Replaying'));

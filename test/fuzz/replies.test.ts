import fc from 'fast-check';
import { expect } from 'vitest';
import { Inconsistent } from '../../src/application/chain/block-source.js';
import { block, foundLogs, receipt, take, transaction } from '../../src/infrastructure/evm/chain/block-schemas.js';
import { RpcEndpoint } from '../../src/infrastructure/evm/rpc-endpoint.js';
import { EndpointDown, revertOf, RpcRefusal } from '../../src/infrastructure/evm/rpc-error.js';
import { blockHeader } from '../../src/infrastructure/evm/rpc-schemas.js';
import { readFees, readMessages, readReattestation } from '../../src/infrastructure/iris/http-iris.js';
import { word } from '../domain/cctp/builders.js';
import { attempt, damaged, damagedJson, fuzz } from './support.js';

const ODD = ['0xABC', '0XAB', '0xzz', `0x${'f'.repeat(14)}`, `0x${'f'.repeat(300)}`, 'PENDING', -1, 1e308, 'a\0\uD800'];
const UNSTORABLE = /[\p{Cc}\p{Cs}]/u;
const HEX = /^0x([0-9a-f]{2})+$/;

/** HTTP replies whose bodies are these values, damaged as JSON or as text. */
const repliesLike = (...bodies) =>
  fc.record({
    status: fc.oneof({ arbitrary: fc.constant(200), weight: 4 }, fc.constantFrom(204, 301, 400, 404, 413, 429, 500)),
    headers: fc.record({ 'retry-after': damaged(['5', '9'.repeat(400), 'Fri, 31 Dec 1999 23:59:59 GMT']) }),
    body: fc.oneof(
      ...bodies.map((body) => damagedJson(body, ODD).map((value) => JSON.stringify(value) ?? '')),
      damaged([...bodies.map((body) => JSON.stringify(body)), '<html>']),
    ),
  });

const MESSAGES = {
  messages: [
    { status: 'complete', message: '0xAB', attestation: '0xcd' },
    { status: 'pending_confirmations', message: '0x', attestation: 'PENDING', delayReason: 'insufficient_fee' },
  ],
};
const FEES = [1000, 2000].map((finalityThreshold) => ({ finalityThreshold, minimumFee: 1.3 }));

fuzz(
  'any reply from Iris gives answers that can be stored',
  repliesLike(MESSAGES, FEES),
  ['found', 'not_found', 'fees', 'error', 'rate_limited'],
  (reply) => {
    const [messages, fees] = [readMessages(reply), readFees(reply)];
    for (const hex of (messages.complete ?? []).flatMap(({ message, attestation }) => [message, attestation]))
      expect(hex).toMatch(HEX);
    for (const { delayReason } of messages.pending ?? []) expect(delayReason ?? '').not.toMatch(UNSTORABLE);
    for (const rate of Object.values(fees.rates ?? {})) expect(Number.isSafeInteger(rate ?? 0)).toBe(true);
    for (const { retryAfterMs } of [messages, fees, readReattestation(reply)])
      expect(retryAfterMs ?? 1000).toSatisfy((ms) => ms >= 1000 && ms <= 3_600_000);
    return fees.kind === 'fees' ? 'fees' : messages.kind;
  },
);

const BLOCK = {
  number: '0x1',
  hash: word(1),
  parentHash: word(2),
  timestamp: '0x5',
  gasLimit: '0x9',
  transactions: [],
};
const RESULT = { jsonrpc: '2.0', id: 1, result: BLOCK };
const REVERT = { id: 1, error: { code: 3, message: 'execution reverted: key hunter2hunter2', data: '0x08c379a0' } };

fuzz(
  "any JSON-RPC reply is a result, a refusal or an outage, and no error holds the URL's key",
  fc.tuple(repliesLike(RESULT, REVERT, [RESULT, { ...REVERT, id: 2 }]), fc.boolean()),
  ['result', 'batch', 'RpcRefusal', 'EndpointDown'],
  async ([reply, isBatch]) => {
    const http = { send: async () => reply };
    const endpoint = new RpcEndpoint('node', 'https://rpc.example/hunter2hunter2', http);
    const call = { method: 'eth_getBlockByNumber', params: [] };
    try {
      if (isBatch) expect(await endpoint.batch([call, call])).toHaveLength(2);
      else expect((await endpoint.call(call.method, [], blockHeader)).number).toSatisfy(Number.isSafeInteger);
      return isBatch ? 'batch' : 'result';
    } catch (error) {
      if (!(error instanceof RpcRefusal || error instanceof EndpointDown)) throw error;
      expect(error.message).not.toMatch(UNSTORABLE);
      expect(error.message).not.toContain('hunter2hunter2');
      if (error instanceof RpcRefusal) expect(revertOf(error.body)?.data ?? '0x00').toMatch(HEX);
      return error.name;
    }
  },
  0.3,
);

const LOG = { address: '0xaa', topics: [word(3)], data: '0x', logIndex: '0x0' };
const PLACE = { blockNumber: '0x1', blockHash: word(1), transactionHash: word(4), transactionIndex: '0x0' };

const numbersIn = (value) =>
  typeof value === 'object' && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => (key === 'transactions' ? [] : numbersIn(inner)))
    : [value].filter((leaf) => typeof leaf === 'number');

for (const [what, schema, good] of [
  ['block', block, BLOCK],
  ['list of logs', foundLogs, [{ ...LOG, ...PLACE }]],
  ['transaction', transaction, { hash: word(4), from: '0xaa', to: null, nonce: '0x0', gas: '0x5208' }],
  ['receipt', receipt, { ...PLACE, gasUsed: '0x5208', logs: [LOG] }],
]) {
  fuzz(`a ${what} is malformed, or has no rounded number`, damagedJson(good, ODD), ['read', 'malformed'], (result) => {
    const { value } = attempt(Inconsistent, () => take(schema, result, what));
    expect(numbersIn(value).filter((number) => !Number.isSafeInteger(number))).toEqual([]);
    return value ? 'read' : 'malformed';
  });
}

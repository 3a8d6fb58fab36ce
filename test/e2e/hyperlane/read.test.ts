import { expect, test } from 'vitest';
import { getHyperlaneMessage } from '../../../sdk/src/generated/index.js';
import { startFollowing, startHyperlaneChain } from '../../support/chains.js';
import {
  ADDRESS_COLUMNS,
  bytea,
  DETAIL_COLUMNS,
  explorerDomains,
  explorerMessage,
  explorerSearch,
  HASH_COLUMNS,
  rebalancerClient,
} from '../../support/hyperlane-consumers.js';
import { DISPATCH_FEE } from '../../support/hyperlane-contracts.js';
import { reachesHead } from '../following/support.js';

/** Past 2^31, so GraphQL shows it as negative. */
const HIGH_DOMAIN = 4_000_000_000;
/** Its price is past 2^53, and no double holds it. */
const HUGE_GAS = 10n ** 18n + 1n;

test("Hyperlane's consumers read what happened on the chains", async () => {
  const [a, b] = await Promise.all([startHyperlaneChain(1001, 11), startHyperlaneChain(1002, 12)]);
  const [owner, user, stranger] = await a.anvil.rpc('eth_accounts');
  // An account stands for a router: it is the message's sender, and the mailbox is its transaction's recipient.
  async function send(from, destination, to, body = '0x01') {
    const receipt = await a.anvil.transact({ ...a.contracts.dispatch(destination, body, to), from });
    const [message] = a.contracts.messagesIn(receipt);
    return { id: receipt.logs.find(({ topics }) => topics.length === 2).topics[1], message, receipt };
  }
  const sent = {
    byOwner: await send(owner, b.domain, user),
    byUser: await send(user, b.domain, owner),
    byStranger: await send(stranger, b.domain, owner),
    toStranger: await send(owner, b.domain, stranger),
    offRoute: await send(owner, HIGH_DOMAIN, user, '0x'),
    delivered: await send(owner, b.domain, b.contracts.recipient.address, '0xc0ffee'),
  };
  await a.anvil.transact(a.contracts.payForGas(sent.delivered.id, b.domain, HUGE_GAS));
  await b.anvil.rpc('evm_setNextBlockTimestamp', Number((await blockOf(a, sent.delivered.receipt)).timestamp) + 3661);
  const delivery = await b.anvil.transact({ ...b.contracts.process(sent.delivered.message), from: stranger });

  const { api } = await startFollowing({ chains: { a: a.entry, b: b.entry } });
  async function ask(request) {
    const headers = { 'content-type': 'application/json' };
    const { body } = await api.request('/v1/graphql', { method: 'POST', headers, body: JSON.stringify(request) });
    expect(body.errors).toBeUndefined();
    return body.data;
  }
  const read = async (id) => (await getHyperlaneMessage({ baseUrl: api.url, path: { id } })).data;
  const nameOf = ({ msg_id }) => Object.keys(sent).find((name) => sent[name].id.slice(2) === msg_id.slice(2));
  const world = { a, b, owner, user, stranger, sent, delivery, api, ask, read, nameOf };
  await expect
    .poll(() => read(sent.delivered.id))
    .toMatchObject({ state: { status: 'delivered', payments: { count: 2 } } });
  await expect.poll(async () => (await ask(explorerSearch({}))).q0).toHaveLength(6);

  // One service serves them all, as a start costs more than every check here.
  await allColumns(world);
  await rebalancer(world);
  await explorer(world);
  await pages(world);
  await messageRoute(world);
});

const blockOf = (chain, receipt) => chain.anvil.rpc('eth_getBlockByHash', receipt.blockHash, false);
const isoTime = (block) => new Date(Number(block.timestamp) * 1000).toISOString();

async function sideOf(side, name, chain, receipt) {
  const tx = await chain.anvil.rpc('eth_getTransactionByHash', receipt.transactionHash);
  const key = expect.toSatisfy((id) => Math.floor(id / 2 ** 21) === Number(block.timestamp));
  const block = await blockOf(chain, receipt);
  const columns = {
    domain_id: chain.domain,
    chain_id: chain.chainId,
    domain: name,
    mailbox: bytea(chain.contracts.mailbox.address),
    tx_id: key,
    tx_hash: bytea(tx.hash),
    tx_nonce: Number(tx.nonce),
    tx_sender: bytea(tx.from),
    tx_recipient: bytea(tx.to),
    tx_gas_limit: Number(tx.gas),
    tx_gas_used: Number(receipt.gasUsed),
    tx_cumulative_gas_used: Number(receipt.cumulativeGasUsed),
    tx_gas_price: Number(tx.gasPrice),
    tx_effective_gas_price: Number(receipt.effectiveGasPrice),
    tx_max_fee_per_gas: Number(tx.maxFeePerGas),
    tx_max_priority_fee_per_gas: Number(tx.maxPriorityFeePerGas),
    block_id: key,
    block_height: Number(block.number),
    block_hash: bytea(block.hash),
  };
  const entries = Object.entries(columns).map(([column, value]) => [`${side}_${column}`, value]);
  return { columns: Object.fromEntries(entries), time: isoTime(block).slice(0, 19), key };
}

async function allColumns({ a, b, owner, sent, delivery, ask }) {
  const origin = await sideOf('origin', 'a', a, sent.delivered.receipt);
  const destination = await sideOf('destination', 'b', b, delivery);
  const more =
    'origin_domain destination_domain send_scraped_at delivery_scraped_at send_scape_latency delivery_scape_latency';
  const query = `{ message_view(order_by: { nonce: desc }, limit: 2) { ${DETAIL_COLUMNS} ${more} } }`;
  const [row, offRoute] = (await ask({ query })).message_view;
  const seconds = (interval) => {
    const [hours, minutes, rest] = interval.replace('-', '').split(':').map(Number);
    return (interval.startsWith('-') ? -1 : 1) * (3600 * hours + 60 * minutes + rest);
  };
  const between = (from, to) =>
    expect.toSatisfy(
      (interval) => Math.abs(seconds(interval) - (Date.parse(`${to}Z`) - Date.parse(`${from}Z`)) / 1000) < 0.01,
    );
  const timestamp = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?$/);

  expect(Object.keys(row)).toHaveLength(55);
  expect(row).toEqual({
    id: origin.key,
    msg_id: bytea(sent.delivered.id),
    nonce: 5,
    is_delivered: true,
    num_payments: 2,
    total_payment: String(DISPATCH_FEE + 10n * HUGE_GAS),
    total_gas_amount: String(DISPATCH_FEE / 10n + HUGE_GAS),
    sender: bytea(owner),
    recipient: bytea(b.contracts.recipient.address),
    message_body: '\\xc0ffee',
    send_occurred_at: origin.time,
    delivery_occurred_at: destination.time,
    delivery_latency: '01:01:01',
    send_scraped_at: timestamp,
    delivery_scraped_at: timestamp,
    send_scape_latency: between(origin.time, row.send_scraped_at),
    delivery_scape_latency: between(destination.time, row.delivery_scraped_at),
    ...origin.columns,
    ...destination.columns,
  });
  expect(offRoute).toMatchObject({
    ...Object.fromEntries(Object.keys(destination.columns).map((column) => [column, null])),
    destination_domain_id: HIGH_DOMAIN - 2 ** 32,
    message_body: null,
    total_payment: Number(DISPATCH_FEE),
  });
}

async function rebalancer({ a, b, owner, user, stranger, sent, api, nameOf }) {
  const client = await rebalancerClient(`${api.url}/v1/graphql`);
  const ask = (method, params) => client[method](params, { debug() {} });
  const names = async (method, params) => (await ask(method, params)).map(nameOf);
  const recipient = b.contracts.recipient.address;

  const transfers = (excludeTxSenders, routersByDomain = { [a.domain]: owner, [b.domain]: user }) =>
    names('getInflightUserTransfers', { routersByDomain, excludeTxSenders });
  expect(await transfers([])).toEqual(['byUser', 'byOwner']);
  expect(await transfers([owner])).toEqual(['byUser']);
  expect(await transfers([owner, user])).toEqual([]);
  expect(await transfers([], { [a.domain]: owner, [b.domain]: recipient })).toEqual([]);

  const mailbox = a.contracts.mailbox.address;
  const route = { bridges: [owner, user, recipient], routersByDomain: { [a.domain]: mailbox, [b.domain]: mailbox } };
  const elsewhere = { ...route, routersByDomain: { [a.domain]: user, [b.domain]: user } };
  expect(await ask('getInflightRebalanceActions', { ...route, rebalancerAddress: owner })).toEqual([
    {
      msg_id: sent.byOwner.id,
      origin_domain_id: a.domain,
      destination_domain_id: b.domain,
      sender: owner,
      recipient: user,
      origin_tx_hash: sent.byOwner.receipt.transactionHash,
      origin_tx_sender: owner,
      origin_tx_recipient: mailbox.toLowerCase(),
      is_delivered: false,
      message_body: '0x01',
      send_occurred_at: isoTime(await blockOf(a, sent.byOwner.receipt)).slice(0, 19),
    },
  ]);
  const signers = { rebalancerAddress: owner, inventorySignerAddresses: [user, stranger] };
  expect(await names('getInflightRebalanceActions', { ...route, ...signers })).toEqual(['byUser', 'byOwner']);
  expect(await names('getInflightRebalanceActions', { ...elsewhere, ...signers })).toEqual([]);
  expect(await ask('hasUndeliveredRebalance', { ...route, txSender: user })).toBe(true);
  expect(await ask('hasUndeliveredRebalance', { ...route, txSender: stranger })).toBe(false);
}

async function explorer({ a, b, owner, stranger, sent, delivery, ask, nameOf }) {
  const names = async (request) => Object.values(await ask(request)).map((rows) => rows.map(nameOf).sort());
  const search = (options) => names(explorerSearch(options));

  expect((await ask(explorerDomains)).domain).toMatchObject([
    { id: 11, name: 'a', chain_id: 1001, is_deprecated: false },
    { id: 12, name: 'b', chain_id: 1002 },
  ]);
  expect(await names(explorerMessage('msg_id', bytea(sent.byUser.id)))).toEqual([['byUser']]);
  const hash = bytea(delivery.transactionHash);
  expect(await names(explorerMessage('destination_tx_hash', hash))).toEqual([['delivered']]);
  expect(await search({ columns: HASH_COLUMNS, search: hash })).toEqual([[], [], ['delivered']]);
  for (const [column, value, expected] of [
    ['origin_tx_hash', sent.byUser.receipt.transactionHash, 'byUser'],
    ['sender', stranger, 'byStranger'],
    ['recipient', stranger, 'toStranger'],
    ['origin_tx_sender', stranger, 'byStranger'],
    ['destination_tx_sender', stranger, 'delivered'],
  ]) {
    expect(await names(explorerMessage(column, bytea(value))), column).toEqual([[expected]]);
  }
  expect(await search({ columns: ADDRESS_COLUMNS, search: bytea(stranger) })).toEqual([
    ['byStranger'],
    ['toStranger'],
    ['byStranger'],
    ['delivered'],
  ]);
  expect(await search({ destinationChains: [HIGH_DOMAIN | 0], originChains: [a.domain] })).toEqual([['offRoute']]);
  expect(await search({ originChains: [b.domain] })).toEqual([[]]);
  const time = isoTime(await blockOf(a, sent.delivered.receipt));
  expect(await search({ delivered: true, startTime: time, endTime: time })).toEqual([['delivered']]);
  expect(await search({ startTime: time.replace('.000', '.001') })).toEqual([[]]);
  // A few addresses are scanned one by one, and a message that two scans find is still one row of the page.
  const route = [owner, stranger].map(bytea);
  expect(await search({ addresses: route, delivered: false, destinationChains: [b.domain] })).toEqual([
    ['byOwner', 'byStranger', 'byUser', 'toStranger'],
  ]);
  const page = async (where, order) => {
    const query = `query ($route: [bytea!]) { message_view(where: ${where}, order_by: ${order}, offset: 2, limit: 3) { id } }`;
    return (await ask({ query, variables: { route } })).message_view;
  };
  for (const order of ['{ id: desc }', '[{ id: asc }, { nonce: desc }]']) {
    const either = '{ _or: [{ sender: { _in: $route } }, { recipient: { _in: $route } }] }';
    expect(await page(either, order)).toEqual(await page('{}', order));
  }
  // A long route, which takes the body past the 16 KB of the other routes.
  const others = Array.from({ length: 400 }, (_, n) => `\\x${String(n).padStart(40, '0')}`);
  expect(await search({ addresses: [...others, bytea(stranger)] })).toEqual([['byStranger', 'toStranger']]);
}

async function pages({ sent, owner, ask, nameOf }) {
  async function walk(options, cursor) {
    const { q0: rows } = await ask(explorerSearch({ ...options, limit: 2, cursor }));
    return rows.length === 0 ? [] : [...rows, ...(await walk(options, rows.at(-1).id))];
  }
  const all = await walk({}, undefined);
  expect(all.map(nameOf)).toEqual(Object.keys(sent).reverse());
  expect(await walk({ back: true }, String(all.at(-1).id))).toEqual(all.toReversed().slice(1));
  const byOwner = await walk({ columns: ['sender'], search: bytea(owner), delivered: false }, all[0].id);
  expect(byOwner.map(nameOf)).toEqual(['offRoute', 'toStranger', 'byOwner']);
}

async function messageRoute({ a, b, sent, delivery, api, read }) {
  expect((await read(sent.offRoute.id.replace(/[a-f]/g, (digit) => digit.toUpperCase()))).state).toMatchObject({
    status: 'dispatched',
    origin: { domain: 11, chainId: 1001, name: 'a' },
    destination: { domain: HIGH_DOMAIN, chainId: null, name: null },
    body: '0x',
    delivery: null,
  });
  expect(await api.request('/hyperlane/messages/0x12')).toMatchObject({
    status: 400,
    body: { error: 'Invalid id: expected 0x and 64 hex digits' },
  });
  expect(await api.request(`/hyperlane/messages/0x${'0'.repeat(64)}`)).toMatchObject({
    status: 404,
    body: { error: 'Message not found' },
  });

  const { id, receipt } = sent.delivered;
  const { state: before } = await read(id);
  expect(before).toMatchObject({
    dispatch: { txHash: receipt.transactionHash, occurredAt: isoTime(await blockOf(a, receipt)) },
    delivery: { txHash: delivery.transactionHash, blockHash: delivery.blockHash },
    payments: { totalPayment: String(DISPATCH_FEE + 10n * HUGE_GAS) },
  });
  await b.anvil.reorg(1);
  await expect.poll(async () => (await read(id)).state.status).toBe('dispatched');
  const undelivered = { ...before, status: 'dispatched', delivery: null };
  const { history, reorgs } = await read(id);
  expect(reorgs).toMatchObject([{ chainId: 1002, depth: 1, before, after: undelivered }]);
  expect(history).toMatchObject([
    { status: 'dispatched', chainId: 1001, txHash: receipt.transactionHash, orphaned: false, reorgId: null },
    { status: 'gas_paid', orphaned: false },
    { status: 'gas_paid', orphaned: false },
    { status: 'delivered', blockHash: delivery.blockHash, orphaned: true, reorgId: reorgs[0].id },
  ]);

  await a.anvil.reorg(2);
  await expect
    .poll(() => read(id))
    .toMatchObject({
      state: null,
      history: Array(4).fill({ orphaned: true }),
      reorgs: [{ chainId: 1002 }, { chainId: 1001, before: undelivered, after: null }],
    });
}

test('a consumer chooses how deep an event must be, and sees which dispatches are not final', async () => {
  const [a, b] = await Promise.all([startHyperlaneChain(1001), startHyperlaneChain(1002)]);
  // From the tip down, chain a has a second dispatch, a payment, two empty blocks and the first dispatch.
  const first = await a.dispatch(b.domain);
  await a.anvil.rpc('evm_increaseTime', 10);
  await a.anvil.mine(2);
  await a.anvil.transact(a.contracts.payForGas(first.id, b.domain, 7));
  const second = await a.dispatch(b.domain);
  const delivery = await b.deliver(first);
  await b.anvil.mine(2);
  const running = await startFollowing({ chains: { a: { ...a.entry, finality: 4 }, b: b.entry } });
  for (const chain of [a, b]) await reachesHead(running, chain);
  async function ask(request) {
    const init = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(request) };
    const { body } = await running.api.request('/v1/graphql', init);
    return body.errors ?? body.data;
  }
  const at = async (args) =>
    (await ask({ query: `{ message_view(${args}, order_by: { id: asc }) { ${DETAIL_COLUMNS} is_provisional } }` }))
      .message_view;

  const [settled, fresh] = await at('limit: 5');
  expect(settled).toMatchObject({
    msg_id: bytea(first.id),
    is_delivered: true,
    num_payments: 2,
    is_provisional: false,
  });
  expect(fresh).toMatchObject({ msg_id: bytea(second.id), is_provisional: true });
  const paidOnce = {
    ...settled,
    num_payments: 1,
    total_payment: Number(DISPATCH_FEE),
    total_gas_amount: Number(DISPATCH_FEE / 10n),
  };
  const ofDelivery = Object.keys(settled).filter((column) => /^delivery_|^destination_(tx|block|mailbox)/.test(column));
  const undelivered = {
    ...paidOnce,
    is_delivered: false,
    ...Object.fromEntries(ofDelivery.map((column) => [column, null])),
  };
  const depths = [[settled, fresh], [settled], [paidOnce], [undelivered], [undelivered], []];
  for (const [depth, rows] of depths.entries()) expect(await at(`confirmations: ${depth}`)).toEqual(rows);

  // Filters and pages see the rows as they are at that depth.
  const byDelivery = `where: { destination_tx_hash: { _eq: ${JSON.stringify(bytea(delivery.transactionHash))} } }`;
  expect(await at(`confirmations: 2, ${byDelivery}`)).toEqual([paidOnce]);
  expect(await at(`confirmations: 3, ${byDelivery}`)).toEqual([]);
  expect(await at('confirmations: 3, where: { is_delivered: { _eq: false } }')).toEqual([undelivered]);
  expect(await at('confirmations: 1, offset: 1')).toEqual([]);
  expect(await at('where: { is_provisional: { _eq: false } }')).toEqual([settled]);
  expect(await ask(explorerSearch({ confirmations: 0, provisional: true }))).toMatchObject({
    q0: [{ msg_id: fresh.msg_id }, { msg_id: settled.msg_id }],
    provisional: [{ msg_id: fresh.msg_id, is_provisional: true }],
  });
  const bySender = { columns: ['sender'], search: settled.sender, confirmations: 4, limit: 1 };
  await a.anvil.mine(4);
  await b.anvil.mine(2);
  for (const chain of [a, b]) await reachesHead(running, chain);
  expect(await ask(explorerSearch({ ...bySender, provisional: true }))).toMatchObject({
    q0: [{ id: fresh.id }],
    provisional: [],
  });
  expect(await ask(explorerSearch({ ...bySender, cursor: fresh.id }))).toMatchObject({
    q0: [{ id: settled.id, is_delivered: true }],
  });
});

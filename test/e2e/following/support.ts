import { id as topicOf } from 'ethers';
import { expect } from 'vitest';
import { startHyperlaneChain } from '../../support/chains.js';

export const TOPICS = {
  dispatch: topicOf('Dispatch(address,uint32,bytes32,bytes)'),
  delivery: topicOf('ProcessId(bytes32)'),
  gas_payment: topicOf('GasPayment(bytes32,uint32,uint256,uint256)'),
  merkle_insertion: topicOf('InsertedIntoTree(bytes32,uint32)'),
};

/** Far enough, past finality and the blocks near it, that all before is read as history, and not block by block. */
export const bury = (chain) => chain.anvil.mine(200);

export const refusal = (message, code = -32000) => ({ error: { code, message } });

export const covers = ({ params: [{ fromBlock, toBlock }] }, block) =>
  Number(fromBlock) <= Number(block) && Number(block) <= Number(toBlock);

/** A chain for each name, after its own preparation. */
export async function startChains(preparations, optionsOf = {}) {
  const started = Object.entries(preparations).map(async ([name, prepare], at) => {
    const { chainId = 1001 + at, domain = chainId, ...options } = optionsOf[name] ?? {};
    const chain = await startHyperlaneChain(chainId, domain, options);
    return [name, { ...chain, ...(await prepare(chain)) }];
  });
  return Object.fromEntries(await Promise.all(started));
}

export const fileOf = (chains) => ({
  chains: Object.fromEntries(Object.entries(chains).map(([name, { entry }]) => [name, entry])),
});

/** Makes these transactions in blocks that the follower first sees all at once. */
export async function unseen(chain, act) {
  await chain.proxy.down();
  const result = await act();
  await chain.proxy.up();
  return result;
}

export async function indexedEvents(query, { chainId }) {
  const selects = Object.keys(TOPICS).map(
    (
      table,
    ) => `SELECT concat_ws(' ', '${table}', block_number, '0x' || encode(block_hash, 'hex'), '0x' || encode(tx_hash, 'hex')) AS event
      FROM hyperlane_raw.${table} WHERE chain_id = $1`,
  );
  return (await query(selects.join(' UNION ALL '), [chainId])).map(({ event }) => event).sort();
}

export async function reachesHead({ api }, { anvil, chainId }) {
  const { hash } = await anvil.rpc('eth_getBlockByNumber', 'latest', false);
  await expect.poll(() => statusOf(api, { chainId })).toMatchObject({ status: 'following', indexedTipHash: hash });
}

export const statusOf = async (api, { chainId }) =>
  (await api.request('/chains')).body.items.find((chain) => chain.chainId === chainId);

export const reorgsOf = async (api, { chainId }) => (await api.request(`/reorgs?chainId=${chainId}`)).body.items;

/** Judges by the node itself: the index comes to hold its events and no others. */
export async function expectIndexed(running, chain) {
  const logs = await chain.anvil.rpc('eth_getLogs', { fromBlock: '0x0', topics: [Object.values(TOPICS)] });
  const tableOf = (topic) => Object.keys(TOPICS).find((table) => TOPICS[table] === topic);
  const events = logs.map((log) =>
    [tableOf(log.topics[0]), Number(log.blockNumber), log.blockHash, log.transactionHash].join(' '),
  );
  expect(events).not.toEqual([]);
  await reachesHead(running, chain);
  await expect.poll(() => indexedEvents(running.query, chain)).toEqual(events.sort());
}

export const messageRows = (query, { id }) =>
  query(`SELECT * FROM hyperlane.message_view WHERE msg_id = decode($1, 'hex')`, [id.slice(2)]);

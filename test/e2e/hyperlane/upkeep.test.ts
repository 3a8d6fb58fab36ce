import { expect, test } from 'vitest';
import { ADMIN_TOKEN, adminOf, scrape } from '../../support/admin.js';
import { startFollowing, startHyperlaneChain } from '../../support/chains.js';
import { bury, expectIndexed, reachesHead, reorgsOf, statusOf } from '../following/support.js';

const blockOf = ({ receipt }) => Number(receipt.blockNumber);

test('the watermark stops below a missing dispatch, which is reported until it is read again', async () => {
  const chain = await startHyperlaneChain(1001);
  const [before, hidden] = [await chain.dispatch(77), await chain.dispatch(77), await chain.dispatch(77)];
  await bury(chain);
  const after = (_call, reply) =>
    (reply.result = reply.result.filter((log) => Number(log.blockNumber) !== blockOf(hidden)));
  const fault = chain.proxy.inject({ method: 'eth_getLogs', after });
  let running = await startFollowing({ chains: { a: chain.entry } }, { ADMIN_TOKEN });
  const watermark = async () =>
    Number((await running.query('SELECT * FROM hyperlane.chain_head'))[0]?.processing_watermark);
  const gaps = async () =>
    (await scrape(running.service.url))['xrelay_hyperlane_nonce_gaps{chain_id="1001",chain="a"}'];

  await expect.poll(() => running.lines().join()).toContain('no endpoint has it');
  await expect.poll(gaps).toBe(1);
  await expect.poll(watermark).toBe(blockOf(before) - 1);

  // Version 0.1.0 stored such a gap without noting it.
  await running.service.stop();
  await running.query('DELETE FROM hyperlane_raw.nonce_jump');
  running = await startFollowing({ chains: { a: chain.entry } }, { ADMIN_TOKEN, DATABASE_URL: running.databaseUrl });
  await expect.poll(gaps).toBe(1);

  fault.clear();
  await adminOf(running.api).post('chains/1001/reread', {});
  await expect.poll(watermark).toBe(await chain.anvil.blockNumber());
  expect(await gaps()).toBe(0);
  const body = JSON.stringify({ query: '{ chain_head { chain_id processing_watermark } }' });
  const reply = await running.api.request('/v1/graphql', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
  });
  expect(reply.body.data.chain_head).toEqual([{ chain_id: 1001, processing_watermark: await watermark() }]);
});

test('a mistyped chain id can be corrected, and never takes the domain of a chain that is indexed', async () => {
  const chain = await startHyperlaneChain(1001);
  await chain.dispatch(77);
  let running;
  async function domainsWith(chainId) {
    await running?.service.kill();
    running = await startFollowing(
      { chains: { a: { ...chain.entry, chainId } } },
      running && { DATABASE_URL: running.databaseUrl },
    );
    if (chainId === chain.chainId) await expectIndexed(running, chain);
    return running.query('SELECT id, chain_id FROM domain');
  }
  await domainsWith(1010);
  expect(await domainsWith(1001)).toEqual([{ id: 1001, chain_id: '1001' }]);
  expect(await domainsWith(1010)).toEqual([{ id: 1001, chain_id: '1001' }]);
  expect(running.service.logs.map(({ conflict }) => conflict)).toContainEqual(
    expect.stringContaining('domain 1001 is stored as a with chain id 1001, not 1010'),
  );
});

test('a deep rewind goes back in steps, and ends with what the node has', async () => {
  const chain = await startHyperlaneChain(1001);
  const { anvil, contracts } = chain;
  const toBlock = await anvil.blockNumber();
  await anvil.setAutomine(false);
  for (let block = 0; block < 9; block++) {
    const payments = Array.from({ length: 70 }, () => ({
      ...contracts.payForGas(`0x${'11'.repeat(32)}`, 77, 1),
      gas: 100_000,
    }));
    for (const payment of payments) await anvil.send(payment);
    await anvil.mine();
  }
  await anvil.mine(4);
  await anvil.setAutomine(true);
  const running = await startFollowing({ chains: { a: { ...chain.entry, finality: 2 } } }, { ADMIN_TOKEN });
  await reachesHead(running, chain);

  await anvil.reorg(13);
  await chain.dispatch(77);
  await expect.poll(() => statusOf(running.api, chain)).toMatchObject({ status: 'halted' });
  expect((await adminOf(running.api).post('chains/1001/rewind', { toBlock })).status).toBe(202);
  await expectIndexed(running, chain);
  expect(await reorgsOf(running.api, chain)).toMatchObject([
    { fromBlock: toBlock + 1, depth: 1 },
    { fromBlock: toBlock + 2, depth: 12 },
  ]);
  const orphaned = `SELECT count(*)::integer FROM hyperlane_raw.orphaned_event WHERE source_table = 'gas_payment'`;
  expect(await running.query(orphaned)).toEqual([{ count: 630 }]);
});

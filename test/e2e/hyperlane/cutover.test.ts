import { expect, test } from 'vitest';
import { startFollowing, startHyperlaneChain } from '../../support/chains.js';
import { bytea, explorerDomains, explorerSearch, rebalancerClient } from '../../support/hyperlane-consumers.js';
import { createScraperDatabase } from '../../support/scraper.js';
import { reachesHead } from '../following/support.js';

const SOLANA = 1_399_811_149;

test('a chain is cut over and turned back, and an outage of the scraper never gives half an answer', async () => {
  const [a, scraper] = await Promise.all([startHyperlaneChain(1001), createScraperDatabase()]);
  const [owner] = await a.anvil.rpc('eth_accounts');
  const [arrived, inFlight] = [await a.dispatch(SOLANA, '0x01', owner), await a.dispatch(SOLANA, '0x02', owner)];
  const time = '2024-01-01T00:00:00';
  const described = {
    time_created: time,
    time_updated: time,
    native_token: 'SOL',
    is_test_net: false,
    is_deprecated: false,
  };
  await scraper.replace('domain', [{ ...described, id: SOLANA, name: 'solana', chain_id: SOLANA }]);
  // The scraper has not yet seen the second message.
  const common = {
    sender: bytea(owner),
    recipient: bytea(owner),
    origin_tx_sender: bytea(owner),
    origin_tx_id: 1,
    send_occurred_at: time,
  };
  await scraper.replace('message_view', [
    {
      ...common,
      id: 1,
      msg_id: '\\x01',
      origin_domain_id: SOLANA,
      destination_domain_id: a.domain,
      is_delivered: false,
    },
    {
      ...common,
      id: 2,
      msg_id: bytea(arrived.id),
      origin_domain_id: a.domain,
      destination_domain_id: SOLANA,
      is_delivered: true,
    },
  ]);

  let running;
  async function start(cutOver) {
    await running?.service.stop();
    const env = { SCRAPER_DATABASE_URL: scraper.url, ...(running && { DATABASE_URL: running.databaseUrl }) };
    running = await startFollowing(
      { chains: { a: { ...a.entry, hyperlane: { ...a.entry.hyperlane, cutOver } } } },
      env,
    );
    await reachesHead(running, a);
  }
  const headers = { 'content-type': 'application/json' };
  const ask = async (request) =>
    (await running.api.request('/v1/graphql', { method: 'POST', headers, body: JSON.stringify(request) })).body;

  await start(true);
  expect((await ask(explorerSearch({}))).data.q0).toMatchObject([
    { msg_id: bytea(inFlight.id), is_delivered: false, destination_chain_id: SOLANA },
    { msg_id: bytea(arrived.id), is_delivered: true },
    { msg_id: '\\x01' },
  ]);
  expect((await ask(explorerDomains)).data.domain.map(({ name }) => name).sort()).toEqual(['a', 'solana']);
  const rebalancer = await rebalancerClient(`${running.api.url}/v1/graphql`);
  const route = { routersByDomain: { [a.domain]: owner, [SOLANA]: owner }, excludeTxSenders: [] };
  expect(await rebalancer.getInflightUserTransfers(route, { debug() {} })).toMatchObject([
    { msg_id: inFlight.id },
    { msg_id: '0x01' },
  ]);

  expect((await ask(explorerSearch({ confirmations: 1 }))).errors[0].message).toContain('chains that are cut over');

  const metrics = async () => (await fetch(`${running.api.url}/metrics`)).text();
  expect(await metrics()).toMatch(/^xrelay_hyperlane_scraper_failures_total 0$/m);
  await scraper.write('ALTER TABLE message_view RENAME TO elsewhere');
  expect(await ask(explorerSearch({}))).toMatchObject({ data: null, errors: [{ extensions: { code: 'try-later' } }] });
  expect(await ask(explorerSearch({ originChains: [a.domain], destinationChains: [a.domain] }))).toEqual({
    data: { q0: [] },
  });
  expect(await metrics()).toMatch(/^xrelay_hyperlane_scraper_failures_total [1-9]/m);
  await scraper.write('ALTER TABLE elsewhere RENAME TO message_view');

  await start(false);
  expect((await ask(explorerSearch({}))).data.q0).toMatchObject([{ msg_id: bytea(arrived.id) }, { msg_id: '\\x01' }]);
});

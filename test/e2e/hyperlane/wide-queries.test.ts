import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { addressOf, fillMessages } from '../../../bench/hyperlane/fill-messages.js';
import { configFile, startChain } from '../../support/chains.js';
import { sql } from '../../support/database.js';
import { startRig } from '../../support/rig.js';

async function startWithMessages() {
  const { entry } = await startChain(31);
  const chains = { idle: { ...entry, hyperlane: { domain: 1, mailbox: addressOf('mailbox', 0) } } };
  const rig = await startRig({ CONFIG_FILE: await configFile({ chains }), TRUST_PROXY: '127.0.0.1' });
  const client = await new pg.Client(rig.databaseUrl).connect();
  onTestFinished(() => client.end());
  await fillMessages(client, 500);
  async function ask(address, query) {
    const headers = { 'content-type': 'application/json', 'x-forwarded-for': address };
    return (await rig.api.request('/v1/graphql', { method: 'POST', headers, body: JSON.stringify({ query }) })).body;
  }
  return { ...rig, client, ask };
}

test('a query for hundreds of megabytes is refused', async () => {
  const { client, ask } = await startWithMessages();
  await client.query(`UPDATE hyperlane.message_current SET message_body = repeat('b', 65536)::bytea`);
  const query = '{ message_view(limit: 500) { a: message_body b: message_body c: message_body d: message_body } }';
  expect((await ask('192.0.2.1', query)).errors?.[0].message).toContain('bytes in a reply');
});

test('the slow queries of one address take one connection, while relays and other readers go on', async () => {
  const { world, api, databaseUrl, client, ask } = await startWithMessages();
  await client.query('BEGIN; LOCK hyperlane.message_current');
  const blocked = async () => {
    const text = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE '%ANY(ARRAY(SELECT%'`;
    return (await sql(databaseUrl, text)).length;
  };
  const wide = '{ a: message_view { id } b: message_view { id } }';
  // These are still waiting when the service is killed.
  for (let n = 0; n < 10; n++) ask('192.0.2.1', wide).catch(() => undefined);
  await expect.poll(blocked).toBeGreaterThan(0);

  expect(await blocked()).toBeLessThan(2);
  expect(await ask('192.0.2.2', '{ domain_by_pk(id: 1) { name } }')).toEqual({
    data: { domain_by_pk: { name: 'idle' } },
  });
  await api.relay(world.fabricate());
});

import { expect, test } from 'vitest';
import { ACCOUNTS, sandboxKey } from '../../sandbox/addresses.js';
import { relayLoop } from '../../src/application/interop/ports.js';
import { loadConfig } from '../../src/infrastructure/config/config.js';
import { createLogger } from '../../src/infrastructure/telemetry/logger.js';
import { Loops } from '../../src/interfaces/jobs/loops.js';
import { createApplication } from '../../src/modules/application.js';
import { LANES } from '../../src/modules/lanes.js';
import { Platform } from '../../src/modules/platform.js';
import { configFile, startChain } from '../support/chains.js';
import { createDatabase, sql } from '../support/database.js';
import { atEnd } from '../support/lifetime.js';
import { INTERVAL_MS } from '../support/rig.js';
import { PING } from './echo.js';
import { echoLane } from './lane.js';
import { ECHO_TABLE } from './store.js';

const [SOURCE, TARGET] = ['11', '22'].map((byte) => `0x${byte.repeat(20)}`);
const WALLET = sandboxKey('echo');
const CODE = { emitsPing: `0x7f${PING.slice(2)}60006000a1`, succeeds: '0x00', reverts: '0x60006000fd' };

/** Starts the service in this process, with the example lane added to the list. */
async function startEcho(targetCode, { chain = {}, sections = {}, env = {} } = {}) {
  const { anvil, entry } = await startChain(901);
  await anvil.rpc('anvil_setCode', SOURCE, CODE.emitsPing);
  await anvil.rpc('anvil_setCode', TARGET, targetCode);
  await anvil.setBalance(WALLET.address, 10n ** 18n);
  const url = await createDatabase();
  await sql(url, ECHO_TABLE);
  const echo = { source: SOURCE, target: TARGET, keys: WALLET.privateKey };
  const file = await configFile({
    chains: { home: { ...entry, sending: { maxFeePerGasGwei: 100 }, echo, ...chain } },
    ...sections,
  });
  const config = loadConfig(
    { SUBMITTER_POLL_INTERVAL_MS: String(INTERVAL_MS), ...env, CONFIG_FILE: file, DATABASE_URL: url },
    [echoLane.key],
  );
  const platform = await Platform.open(config, await createLogger('silent', []), [...LANES, echoLane]);
  atEnd(() => platform.close());
  const app = await createApplication(platform, { traced: false });
  atEnd(() =>
    app
      .get(Loops)
      .stop()
      .then(() => app.close()),
  );
  app.get(Loops).start();
  return {
    anvil,
    app,
    config,
    ping: () => anvil.transact({ from: ACCOUNTS.user, to: SOURCE }),
    echoes: () => sql(url, 'SELECT delivery, tx_hash FROM echo'),
    sentCount: async () => Number(await anvil.rpc('eth_getTransactionCount', WALLET.address, 'latest')),
  };
}

test('a lane that only plugs in is configured, reads an event and answers it with one transaction', async () => {
  const { anvil, config, ping, echoes, sentCount } = await startEcho(CODE.succeeds);
  expect(config.warnings).toEqual([]);
  expect(config.secrets).toContain(WALLET.privateKey.slice(2));

  const { transactionHash } = await ping();
  await expect.poll(echoes).toMatchObject([{ delivery: { kind: 'over', tries: 1, retries: 0 } }]);
  const [{ tx_hash }] = await echoes();
  const sent = await anvil.rpc('eth_getTransactionByHash', tx_hash);
  expect(sent).toMatchObject({ from: WALLET.address.toLowerCase(), to: TARGET, input: transactionHash });
  expect(await sentCount()).toBe(1);
});

test('it gives up on a call that keeps reverting, and has spent nothing', async () => {
  const { ping, echoes, sentCount } = await startEcho(CODE.reverts);
  await ping();
  await expect.poll(echoes).toMatchObject([{ delivery: { kind: 'over', tries: 3, retries: 3 }, tx_hash: null }]);
  expect(await sentCount()).toBe(0);
});

test("it shares a chain's sender and follower with other lanes, and has its loops discovered beside theirs", async () => {
  const { app, ping, echoes } = await startEcho(CODE.succeeds, {
    chain: { interop: {}, hyperlane: { domain: 901, mailbox: TARGET } },
    sections: { interop: { relayKeys: sandboxKey('relay').privateKey } },
    env: { ADMIN_TOKEN: 'a-token-for-this-test', RETENTION_DAYS: '7', REORG_RETENTION_DAYS: '7' },
  });
  await ping();
  await expect.poll(echoes).toMatchObject([{ delivery: { kind: 'over', retries: 0 } }]);

  const { body } = await app.inject({ url: '/metrics' });
  const loops = [...body.matchAll(/xrelay_loop_pass_seconds_count\{loop="(.+?)"\}/g)].map(([, name]) => name);
  expect(loops).toEqual(
    expect.arrayContaining(['echo', 'reports:echo', 'sender:901', 'prune:reorgs', 'prune:signed-transactions']),
  );
  expect(loops).toContain(relayLoop(901));
});

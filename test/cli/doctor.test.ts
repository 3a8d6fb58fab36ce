import { describe, expect, test } from 'vitest';
import { ACCOUNTS, CONTRACTS } from '../../sandbox/addresses.js';
import { freePort } from '../../sandbox/process.js';
import { poolBurns, startPausedRig } from '../e2e/sending/support.js';
import { configFile, startHyperlaneChain } from '../support/chains.js';
import { createRig, startRig } from '../support/rig.js';
import { envOf, xrelay } from './run.js';

describe('xrelay doctor', () => {
  test('passes a healthy service, and names its router and wallet', async () => {
    const rig = await startRig({}, { router: 'relay-fee' });
    const { code, stdout } = await xrelay(['doctor'], envOf(rig, { MIN_AMOUNT: '1' }));

    expect(stdout).toMatch(/OK +Router: 0x\w+ has the relay-fee ABI/);
    expect(stdout).toContain(`Chain 1, wallet ${rig.world.relayer.address}: 100 ETH`);
    expect(stdout).toContain('0 to mend, 0 to look at, 9 well.');
    expect(code).toBe(0);
  });

  test('finds every fault in one run, each with a remedy and none with a secret', async () => {
    const rig = await startPausedRig();
    const { world } = rig;
    await poolBurns(rig, 1);
    await rig.service.stop();
    const [, empty, low] = world.relayers;
    await world.ethereum.setBalance(empty.address, 0n);
    await world.ethereum.setBalance(low.address, 10n ** 17n - 1n);
    const closed = `http://127.0.0.1:${await freePort()}`;

    const { code, stdout } = await xrelay(
      ['doctor'],
      envOf(rig, {
        RELAYER_PRIVATE_KEY: `${empty.privateKey},${low.privateKey}`,
        ETHEREUM_RPC_URL: `${closed}/a-secret-api-key,${(await world.source()).url},${world.ethereum.url}`,
        TRANSMITTER_ADDRESS: ACCOUNTS.outsider,
        IRIS_API_URL: closed,
        OTEL_EXPORTER_OTLP_ENDPOINT: closed,
      }),
    );

    for (const finding of [
      'FAIL  Chain 1, endpoint 1: .*ECONNREFUSED',
      'FAIL  Chain 1, endpoint 2: it is on the wrong chain',
      'FAIL  Iris: ',
      `FAIL  Chain 1, wallet ${empty.address}: low on gas: 0 ETH`,
      `WARN  Chain 1, wallet ${low.address}: low on gas: 0.099999999999999999 ETH`,
      `FAIL  Chain 1, wallet ${world.relayer.address}: its key is gone, with nonces in flight: 1`,
      "WARN  Transmitter: TRANSMITTER_ADDRESS is not the router's",
      'WARN  Collector: ',
    ]) {
      expect(stdout).toMatch(new RegExp(`^${finding}.*\n +→ \\w`, 'm'));
    }
    expect(stdout).toMatch(/^OK +Chain 1, endpoint 3/m);
    expect(stdout).toMatch(new RegExp(`Set it to ${CONTRACTS.transmitter}`, 'i'));
    expect(stdout).not.toMatch(new RegExp(`a-secret-api-key|${empty.privateKey.slice(2)}`));
    expect(code).toBe(1);
  });

  test('checks the rest when the database is down, behind or yet to be made', async () => {
    const rig = await createRig();
    await rig.world.admin.pauseTransmitter();
    const cases = [
      [`postgres://x:a-secret-password@127.0.0.1:${await freePort()}/x`, /^FAIL +Database: Cannot connect/m, 1],
      [rig.databaseUrl, /^WARN +Database: .*run `xrelay migrate`/m, 0],
      [undefined, /^OK +Database: the first start will create/m, 0],
    ];
    for (const [DATABASE_URL, finding, exitCode] of cases) {
      const { code, stdout } = await xrelay(['doctor'], envOf(rig, { DATABASE_URL }));
      expect(stdout).toMatch(finding);
      expect(stdout).toMatch(/^WARN +Transmitter: .* is paused/m);
      expect(stdout).not.toContain('a-secret-password');
      expect(code).toBe(exitCode);
    }
  });
});

test("doctor checks a followed chain's contracts and domain", async () => {
  const { entry } = await startHyperlaneChain(1001);
  const hyperlane = { ...entry.hyperlane, domain: 77, merkleTreeHook: ACCOUNTS.operator };
  const { code, stdout } = await xrelay(['doctor'], {
    CONFIG_FILE: await configFile({ chains: { a: { ...entry, hyperlane } } }),
  });
  expect(stdout).toMatch(/^FAIL +merkleTreeHook on a: .* has no code/m);
  expect(stdout).toMatch(/^FAIL +chains.a.hyperlane: its domain is 1001, not 77/m);
  expect(code).toBe(1);
});

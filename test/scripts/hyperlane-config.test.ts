import { EventFragment } from 'ethers';
import { expect, test } from 'vitest';
import { parseConfigFile } from '../../src/infrastructure/config/read-config-file.js';
import { runScript } from './run.js';

const run = (...args: string[]) => runScript('hyperlane-config', args);
const BASE_MAILBOX = '0xeA87ae93Fa0019a82A727bfd3eBd1cFCa8f64f1D';

test('its xrelay.yaml loads in the service, and names a variable for each RPC', async () => {
  const { stdout } = await run('base', 'polygon', 'sepolia', 'metal', 'arbitrum', 'base');
  expect(stdout).not.toContain('://');
  const names = ['BASE_RPC', 'POLYGON_RPC', 'SEPOLIA_RPC', 'METAL_RPC', 'ARBITRUM_RPC'];
  const env = Object.fromEntries(names.map((name) => [name, 'https://a.example,wss://b.example']));
  const { chains, uses } = parseConfigFile(stdout, 'xrelay.yaml', env);
  expect(uses).toEqual(names);
  expect(chains).toMatchObject({
    base: {
      chainId: 8453,
      rpc: ['https://a.example', 'wss://b.example'],
      startBlock: 0,
      finality: 128,
      pollIntervalMs: 500,
      hyperlane: { domain: 8453, mailbox: BASE_MAILBOX.toLowerCase(), nativeToken: 'ETH', testnet: false },
    },
    polygon: { finality: 'finalized', hyperlane: { nativeToken: 'POL' } },
    sepolia: { pollIntervalMs: 2000, hyperlane: { testnet: true } },
    metal: { chainId: 1750, hyperlane: { domain: 1000001750 } },
  });
  expect(chains.arbitrum.startBlock).toBeGreaterThan(100_000_000);
});

test("Shovel's JSON takes the four events from their own contracts, with the field that turns on its reorg check", async () => {
  const { eth_sources, integrations } = JSON.parse((await run('base', '--format', 'shovel')).stdout);
  expect(eth_sources).toMatchObject([{ name: 'base', chain_id: 8453, url: '$SHOVEL_BASE_RPC' }]);
  const topics = integrations.map(({ event }) => EventFragment.from(event).topicHash.slice(0, 10));
  expect(topics).toEqual(['0x769f711d', '0x1cae38cd', '0x65695c37', '0x253a3a04']);
  const emitters = integrations.map(({ block }) => block.find(({ name }) => name === 'log_addr').filter_arg[0]);
  expect(emitters.slice(0, 2)).toEqual([BASE_MAILBOX, BASE_MAILBOX]);
  expect(new Set(emitters).size).toBe(3);
  for (const { table, block, event } of integrations) {
    expect(table.columns.map(({ name }) => name)).toEqual([...event.inputs, ...block].map(({ column }) => column));
    expect(block).toContainEqual({ name: 'block_time', column: 'block_time' });
  }
});

test('every chain that cannot be indexed is named, and nothing is printed', async () => {
  const { code, stdout, stderr } = await run('base', 'bsae', 'solanamainnet', '../chains/base');
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/^bsae: no such chain.*\nsolanamainnet: not an EVM chain.*\n..\/chains\/base: no such/);
});

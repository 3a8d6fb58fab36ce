import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { EventFragment } from 'ethers';
import { expect, test } from 'vitest';
import { packed } from '../../scripts/packed.js';
import { loadConfig } from '../../src/infrastructure/config/config.js';
import { parseConfigFile } from '../../src/infrastructure/config/read-config-file.js';
import extract from '../../src/infrastructure/hyperlane/registry-extract.json' with { type: 'json' };
import { readRegistryFolder } from '../../src/infrastructure/hyperlane/registry-folder.js';
import { tempFolder } from '../support/database.js';
import { xrelay } from './run.js';

const run = (...args: string[]) => xrelay(['hyperlane', 'config', ...args]);
const BASE_MAILBOX = '0xeA87ae93Fa0019a82A727bfd3eBd1cFCa8f64f1D';

/** Loads what the command prints as the service would, with a URL in each variable that it names. */
async function load(...args: string[]) {
  const { stdout, stderr } = await run(...args);
  const CONFIG_FILE = join(await tempFolder(), 'xrelay.yaml');
  await writeFile(CONFIG_FILE, stdout);
  const urls = stdout.match(/\w+_RPC/g).map((name) => [name, 'https://a.example']);
  const { chains } = loadConfig({ CONFIG_FILE, ...Object.fromEntries(urls) });
  return { chains, names: chains.map(({ name }) => name), stderr };
}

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
  expect(JSON.stringify(eth_sources).match(/\$\w+/g)).toEqual(['$SHOVEL_BASE_RPC']);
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

test.each([
  ['mainnet3', 66, false, /disabled or deprecated: .*\bfantom\b/, /did not deploy them: .*\bforma\b/],
  ['testnet4', 15, true, /disabled or deprecated: .*\bholesky\b/, /did not deploy them: .*\bmoonbase\b/],
])('the whole of %s loads, and what is left out is named', async (environment, count, testnet, disabled, foreign) => {
  const { chains, stderr } = await load(environment);
  expect(chains.map(({ hyperlane }) => hyperlane.testnet)).toEqual(Array(count).fill(testnet));
  expect(stderr).toMatch(disabled);
  expect(stderr).toMatch(foreign);
});

test('every chain of the registry loads when it is named, with ids and domains beyond 31 bits', async () => {
  const usable = Object.keys(extract.chains).filter((name) => extract.chains[name].kind === 'deployment');
  const { chains, names } = await load(...usable);
  expect(names).toEqual(usable);
  expect(chains.map(({ chainId }) => chainId)).toContain(2970285607590380);
  expect(chains.map(({ hyperlane }) => hyperlane.domain)).toContain(3461164656);
});

test('a wave keeps the earlier waves of its environment, and takes a batch of further chains', async () => {
  const earlier = ['base', 'optimism', 'polygon', 'ethereum', 'arbitrum', 'bsc', 'avalanche'];
  expect((await load('--wave', '3', 'celo')).names).toEqual([...earlier, 'celo']);
  const { names } = await load('--wave', '4');
  expect([names.slice(0, 7), names.length]).toEqual([earlier, 66]);
});

test("Shovel's JSON for a wave has three URLs and a WebSocket, unless it is asked for fewer", async () => {
  const sources = async (...flags) =>
    JSON.parse((await run('--wave=1', '--format=shovel', ...flags)).stdout).eth_sources;
  const common = { name: 'sepolia', chain_id: 11155111, poll_duration: '2000ms', batch_size: 2000, concurrency: 4 };
  const urls = ['$SHOVEL_SEPOLIA_RPC', '$SHOVEL_SEPOLIA_RPC_2', '$SHOVEL_SEPOLIA_RPC_3'];
  const all = await sources();
  expect([all.length, all[0]]).toEqual([5, { ...common, urls, ws_url: '$SHOVEL_SEPOLIA_WS' }]);
  expect((await sources('--urls', '1', '--no-ws'))[0]).toEqual({ ...common, url: urls[0] });
});

test('the built-in extract is what the pinned package says, and carries its licence', async () => {
  const folder = await packed(extract.source);
  expect(extract.chains).toEqual(Object.fromEntries(readRegistryFolder(folder).entries));
  expect(extract.licence.join('\n')).toBe(await readFile(join(folder, 'LICENSE.md'), 'utf8'));
});

test("it reads an operator's own registry, where one broken chain is named without its text", async () => {
  const folder = await tempFolder();
  const metadata = {
    fresh: '{ protocol: ethereum, chainId: 7, domainId: 8, deployer: { name: Abacus Works }, index: { from: 9 } }',
    broken: 'rpcUrls: [{ http: a-secret',
  };
  for (const [name, text] of Object.entries(metadata)) {
    await mkdir(join(folder, 'chains', name), { recursive: true });
    await writeFile(join(folder, 'chains', name, 'metadata.yaml'), text);
    await writeFile(join(folder, 'chains', name, 'addresses.yaml'), `mailbox: ${BASE_MAILBOX}`);
  }
  const { chains, stderr } = await load('mainnet3', '--registry', folder);
  expect(chains).toMatchObject([{ name: 'fresh', chainId: 7, startBlock: 9, hyperlane: { domain: 8 } }]);
  expect(stderr).toContain("the registry's metadata.yaml cannot be read: broken");
  expect(stderr).not.toContain('a-secret');
});

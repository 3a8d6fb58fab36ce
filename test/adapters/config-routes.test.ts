import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CONTRACTS, ROUTERS, sandboxKey } from '../../sandbox/addresses.js';
import { loadConfig } from '../../src/infrastructure/config/config.js';
import { tempFolder } from '../support/database.js';

const KEY = { RELAYER_PRIVATE_KEY: sandboxKey('a').privateKey };
const ETHEREUM = { ...KEY, ETHEREUM_RPC_URL: 'https://ethereum.example' };
const ROUTER = {
  ...ETHEREUM,
  ROUTER_ADDRESS: ROUTERS.forwarded,
  TRANSMITTER_ADDRESS: CONTRACTS.transmitter,
  MIN_AMOUNT: '1',
};
const VAULT = `0x${'12'.repeat(20)}`;
const CHAINS = `chains:
  base: { chainId: 8453, rpc: https://base.example, sending: { dailyBudget: 0.05 } }
  polygon: { chainId: 137, rpc: https://polygon.example }
  sepolia: { chainId: 84532, rpc: https://sepolia.example }
  local: { chainId: 31337, rpc: https://local.example }
`;
const PAYOUTS = 'payouts: { kind: mint, chains: [base], allow: anyone }';

/** The first route is on line 8. */
async function load(routes, env = KEY, chains = CHAINS) {
  const path = join(await tempFolder(), 'xrelay.yaml');
  await writeFile(path, `${chains}cctp:\n  routes:\n${routes.map((line) => `    ${line}\n`).join('')}`);
  return loadConfig({ ...env, CONFIG_FILE: path });
}
const routesIn = async (...given) => (await load(...given)).cctp.settings.serving.routes;

describe('routes in the file', () => {
  it('need only a key, and take their addresses from the table unless the chain overrides them', async () => {
    const chains = CHAINS.replace('137,', `137, cctp: { transmitter: ${VAULT} },`);
    const config = await load(
      [`payouts: { kind: mint, chains: [base, polygon], minAmount: 5, allow: anyone }`],
      KEY,
      chains,
    );
    expect(config.cctp.settings.serving.routes).toMatchObject([
      {
        chainId: 8453,
        domain: 6,
        contract: CONTRACTS.transmitter.toLowerCase(),
        usdc: CONTRACTS.sourceUsdc.toLowerCase(),
      },
      { chainId: 137, domain: 7, contract: VAULT, policy: { minAmount: 5n } },
    ]);
    expect(config.cctp.destinations).toMatchObject([
      { dailyBudget: 5n * 10n ** 16n, access: { gasToken: 'ETH' } },
      { dailyBudget: null, access: { gasToken: 'POL' } },
    ]);
    expect(config.chains.filter(({ isFollowed }) => isFollowed)).toEqual([]);
  });

  it('may lead to the Ethereum of the variables, with or without the default route', async () => {
    const previous = `previous: { kind: xreserve, chains: [ethereum], contract: ${VAULT}, allow: anyone }`;
    const names = async (env) =>
      (await routesIn([previous, PAYOUTS], env)).map(({ name, chainId }) => `${name} ${chainId}`);
    expect(await names(ETHEREUM)).toEqual(['previous 1', 'payouts 8453']);
    expect(await names(ROUTER)).toEqual(['default 1', 'previous 1', 'payouts 8453']);
  });

  it.each([
    'execute(bytes,bytes)',
    'execute(bytes, bytes)',
    'execute(bytes calldata message, bytes attestation)',
    '0x1F6A1EB9',
  ])('read the function %s', async (written) => {
    const [route] = await routesIn([`v: { kind: wrapper, chains: base, contract: ${VAULT}, function: "${written}" }`]);
    expect(route.selector).toBe('0x1f6a1eb9');
  });

  it('are discovered on the other chains of their network, within `from`', async () => {
    const found = async (keys) =>
      (await load([`p: { kind: mint, chains: [base], allow: anyone, ${keys} }`])).cctp.discovery.map(
        ({ source }) => source.name,
      );
    expect(await found('discover: true')).toEqual(['polygon']);
    expect(await found('discover: false')).toEqual([]);
    await expect(found('discover: true, from: [3]')).rejects.toThrow('none of its sources is under `chains`');
  });

  it.each([
    ['a: { kind: mint, chains: [mars] }', '.a.chains: unknown chain mars'],
    [
      'a: { kind: mint, chains: [ethereum] }',
      '.a.chains: unknown chain ethereum: add it under `chains`, or set ETHEREUM_RPC_URL',
    ],
    ['a: { kind: mint, chains: [local] }', '.a.chains: chain 31337 is not in the built-in table'],
    ['a: { kind: mint, chains: [sepolia] }', '.a.chains: sepolia is a testnet, but IS_TESTNET is false'],
    ['a: { kind: mint, chains: [base, sepolia] }', '.a.chains: sepolia and base both have domain 6'],
    ['a: { kind: payout, chains: [base] }', '.a.kind: expected one of mint, wrapper, hook-wrapper, xreserve'],
    [`a: { kind: wrapper, chains: [base], contract: ${VAULT} }`, '.a.function: required'],
    [
      `a: { kind: wrapper, chains: [base], contract: ${VAULT}, function: settle(uint256) }`,
      '.a.function: expected a function of',
    ],
    [
      `a: { kind: wrapper, chains: [base], contract: ${VAULT}, function: settle(bytes,bytes) }`,
      '.a: expected quotes around a function',
    ],
    ['a: { kind: hook-wrapper, chains: [base] }', '.a.contract: required'],
    [
      `a: { kind: hook-wrapper, chains: [base], contract: ${CONTRACTS.transmitter} }`,
      '.a.contract: this is the transmitter',
    ],
    [`a: { kind: mint, chains: [base], contract: ${VAULT} }`, ".a.contract: a mint calls the chain's transmitter"],
    ['a: { kind: mint, chains: [base], allow: everyone }', '.a.allow: expected anyone, or a mapping'],
    [
      'a: { kind: mint, chains: [base], allow: { sender: [x] } }',
      '.a.allow.sender: unknown key: did you mean senders?',
    ],
    ['a: { kind: mint, chains: [base], allow: { senders: [0x12] } }', '.a.allow.senders.0: expected an address'],
    ['a: { kind: mint, chains: [base], from: [8453] }', '.a.from.0: expected a CCTP domain'],
    ['a: { kind: mint, chains: [base], minAmount: 1.5 }', '.a.minAmount: expected a whole number'],
    ['a: { kind: mint, chains: [base], discover: true }', '.a.discover: it would find nothing'],
    ['default: { kind: mint, chains: [base] }', '.default: this name is kept'],
  ])('refuse %s, with its line', async (route, problem) => {
    await expect(load([route])).rejects.toThrow(`xrelay.yaml:8: cctp.routes${problem}`);
  });

  it('refuse two routes for one contract', async () => {
    const hooks = (name, chain, contract) =>
      `${name}: { kind: hook-wrapper, chains: [${chain}], contract: ${contract} }`;
    await expect(load([hooks('a', 'base', VAULT), hooks('b', 'polygon, base', VAULT)])).rejects.toThrow(
      'xrelay.yaml:9: cctp.routes.b.contract: route a has the same contract on base',
    );
    await expect(load([hooks('a', 'ethereum', ROUTERS.forwarded)], ROUTER)).rejects.toThrow(
      'ROUTER_ADDRESS has the same',
    );
  });

  it('refuse a budget that would guard nothing', async () => {
    await expect(load([PAYOUTS], { ...KEY, DAILY_GAS_BUDGET_ETH: '1' })).rejects.toThrow('only for Ethereum');
    await expect(load([PAYOUTS.replace('base', 'polygon')])).rejects.toThrow('sending.dailyBudget: it is for CCTP');
  });

  it.each([
    ['allow: anyone', ['Route a has no minAmount and no budget on polygon']],
    [`allow: { recipients: [${VAULT}] }`, ['Route a has no minAmount and no budget on polygon']],
    ['delayMs: 0', ['Route a has no `allow`']],
    ['allow: anyone, minAmount: 1', []],
    [`allow: { senders: [${VAULT}] }`, []],
  ])('with %s warn of %j', async (keys, expected) => {
    const { warnings } = await load([`a: { kind: mint, chains: [base, polygon], ${keys} }`]);
    expect(warnings.filter((text) => text.startsWith('Route'))).toEqual(
      expected.map((text) => expect.stringContaining(text)),
    );
  });
});

describe('clients in the file', () => {
  const [FIRST, SECOND] = ['first-key-0123456789', 'second-key-0123456789'];
  const withClients = (lines, env = {}) =>
    load([PAYOUTS], { ...KEY, ...env }, `clients:\n  ${lines.join('\n  ')}\n${CHAINS}`);

  it('take several keys from a variable, and a budget in each chain', async () => {
    const shop = 'shop: { keys: "${KEYS}", dailyBudget: { base: 0.02 } }';
    const { cctp } = await withClients([shop], { KEYS: `${FIRST}, ${SECOND}` });
    expect(cctp.clients).toMatchObject([{ keys: [FIRST, SECOND], budgets: new Map([[8453, 2n * 10n ** 16n]]) }]);
  });

  it.each([
    [['shop: { keys: too-short }'], {}, /:2: clients.shop.keys.*16/],
    [
      [`shop: { keys: ${FIRST} }`, `bank: { keys: ${FIRST} }`],
      {},
      /:3: clients.bank.keys: a key is used twice: client shop/,
    ],
    [[`shop: { keys: ${FIRST} }`], { ADMIN_TOKEN: FIRST }, /used twice: ADMIN_TOKEN/],
    [[`shop: { keys: ${FIRST}, routes: [payout] }`], {}, /unknown route; the routes are payouts/],
    [[`shop: { keys: ${FIRST}, dailyBudget: { polygon: 1 } }`], {}, /lead only to base/],
  ])('stop the start, without quoting a key: %j', async (lines, env, message) => {
    const error = await withClients(lines, env).catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect(error.message).not.toMatch(/too-short|-key-/);
  });
});

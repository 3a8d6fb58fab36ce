import { symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, inject, it } from 'vitest';
import { CONTRACTS, ROUTERS, sandboxKey } from '../../sandbox/addresses.js';
import { spawnService } from '../../sandbox/service.js';
import { DiscoverBurns } from '../../src/application/cctp/discover-burns.js';
import { loadConfig } from '../../src/infrastructure/config/config.js';
import { RpcPool } from '../../src/infrastructure/evm/rpc-pool.js';
import { redactor } from '../../src/infrastructure/telemetry/logger.js';
import { diagnoseDiscovery } from '../../src/modules/cctp/doctor.js';
import { configFile, startChain } from '../support/chains.js';
import { silentLog, tempFolder } from '../support/database.js';
import { atEnd } from '../support/lifetime.js';

const [OWN, LISTED, HIDDEN, HIDDEN_2] = ['own', 'listed', 'hidden', 'other'].map(
  (name) => `https://rpc.example/${name}-key-1234`,
);
const [KEY, RELAY_KEY, CLAIM_KEY] = ['a', 'b', 'c'].map((name) => sandboxKey(name).privateKey);
const ADDRESS = `0x${'12'.repeat(20)}`;
const CCTP = {
  ROUTER_ADDRESS: ROUTERS.forwarded,
  TRANSMITTER_ADDRESS: CONTRACTS.transmitter,
  ETHEREUM_RPC_URL: OWN,
  RELAYER_PRIVATE_KEY: KEY,
  MIN_AMOUNT: '1',
};
const HYPERLANE = { hyperlane: { domain: 1, mailbox: ADDRESS } };

const chain = (chainId, keys = {}) => ({ chainId, rpc: [LISTED], ...keys });
const indexing = (keys = {}) => ({ chains: { base: chain(8453, { ...HYPERLANE, ...keys }) } });
const interop = (keys = {}, section = {}) => ({
  chains: { op: chain(10, { interop: {}, ...keys }) },
  interop: { relayKeys: RELAY_KEY, sponsored: 'all', ...section },
});
const load = async (env, file = {}) => loadConfig({ ...env, CONFIG_FILE: await configFile(file) });

describe("the entry for CCTP's chain", () => {
  it('wins over the variables, key by key', async () => {
    const ethereum = chain(1, { finality: 9, sending: { maxFeePerGasGwei: 5, confirmations: 3 } });
    const env = { ...CCTP, FINALITY: '2', CONFIRMATIONS: '2', FEE_BUMP_AFTER_MS: '7' };
    expect(await load(env, { chains: { ethereum } })).toMatchObject({
      cctp: {
        ethereum: { finality: 9, sending: { maxFeePerGas: 5_000_000_000n, confirmations: 3, bumpAfterMs: 7 } },
        settings: { serving: { routes: [{ policy: { confirmations: 3 } }] } },
      },
      warnings: [],
    });
  });

  it('takes FINALITY, which other chains take only with CCTP off', async () => {
    const chains = { ethereum: chain(1, HYPERLANE), base: chain(8453), op: chain(10, { finality: 5 }) };
    const finalities = async (env) => (await load(env, { chains })).chains.map(({ finality }) => finality);
    expect(await finalities({ ...CCTP, FINALITY: '12' })).toEqual([12, 'finalized', 5]);
    expect(await finalities({ FINALITY: '12' })).toEqual([12, 12, 5]);
  });

  it('lends its endpoints to the sender only when interop shares it', async () => {
    const urls = async (file) => (await load(CCTP, file)).cctp.ethereum.senderRpc.urls;
    expect(await urls(interop({ chainId: 1, rpc: [LISTED, OWN, 'wss://rpc.example'] }))).toEqual([OWN, LISTED]);
    expect(await urls(indexing({ chainId: 1 }))).toEqual([OWN]);
  });
});

describe('private endpoints', () => {
  it('are read from a file, and redacted', async () => {
    const path = join(await tempFolder(), 'urls');
    await writeFile(path, `${HIDDEN}\n${OWN}\n`);
    const env = { ...CCTP, ETHEREUM_SEND_RPC_URL_FILE: path };
    const { cctp, chains, secrets } = await load(env, interop({ sending: { rpc: HIDDEN_2 } }));
    expect(cctp.ethereum.senderRpc.privateUrls).toEqual([HIDDEN, OWN]);
    expect(chains[0].senderRpc).toEqual({ urls: [LISTED], privateUrls: [HIDDEN_2] });
    expect(redactor(secrets)('hidden-key-1234 other-key-1234')).toBe('[redacted] [redacted]');
  });
});

describe("a source's contracts", () => {
  const EDGE = {
    messenger: '0x98706A006bc632Df31CAdFCBD43F38887ce2ca5c',
    transmitter: '0x5b61381Fc9e58E70EfC13a4A97516997019198ee',
  };

  it.each([
    ['Base', { domain: 6 }, {}, CONTRACTS.tokenMessenger],
    ["Edge's mainnet", { domain: 28 }, {}, EDGE.messenger],
    ["Edge's testnet", { domain: 28 }, { IS_TESTNET: 'true' }, '0x8fe6b999dc680ccfdd5bf7eb0974218be2542daa'],
    ['a chain that names its own', { domain: 28, tokenMessenger: ADDRESS }, {}, ADDRESS],
  ])('are the same for discovery and a quote on %s', async (_where, cctp, env, messenger) => {
    const { settings, discovery } = (await load({ ...CCTP, ...env }, { chains: { source: chain(3343, { cctp }) } }))
      .cctp;
    expect(settings.sources.get(cctp.domain).tokenMessenger).toBe(messenger.toLowerCase());
    const [{ source, route }] = discovery;
    expect(new DiscoverBurns(settings, source, route).filter).toMatchObject([{ address: messenger.toLowerCase() }]);
  });

  it("are looked for by doctor at Edge's own addresses", async () => {
    const { anvil, entry } = await startChain(3343);
    const { cctp, chains } = await load(CCTP, { chains: { edge: { ...entry, cctp: { domain: 28 } } } });
    const rpc = new RpcPool(chains[0].rpc, silentLog);
    atEnd(() => rpc.close());
    const verdicts = async () => (await diagnoseDiscovery(cctp, chains[0], rpc)).map(({ verdict }) => verdict);
    expect(await verdicts()).toEqual(['fail', 'warn']);
    // This code answers every call with 28.
    for (const address of Object.values(EDGE)) await anvil.rpc('anvil_setCode', address, '0x601c60005260206000f3');
    expect(await verdicts()).toEqual(['ok']);
  });
});

describe('a setting that nothing would read', () => {
  it.each([
    ['DAILY_GAS_BUDGET_ETH is only for the CCTP lane', { DAILY_GAS_BUDGET_ETH: '1' }, interop()],
    ['ETHEREUM_SEND_RPC_URL is only for the CCTP lane', { ETHEREUM_SEND_RPC_URL: HIDDEN }, interop()],
    ['chains.base.sending.rpc would not be used', {}, indexing({ sending: { rpc: HIDDEN } })],
    ['sending.maxFeePerGasGwei would not be used', CCTP, indexing({ sending: { maxFeePerGasGwei: 5 } })],
    ['CCTP sends on chain 1', CCTP, indexing({ sending: { rpc: HIDDEN } })],
    ['sending.rpc.0: expected an http(s) URL', {}, interop({ sending: { rpc: 'wss://rpc.example' } })],
  ])('is refused: %s', async (problem, env, file) => {
    await expect(load(env, file)).rejects.toMatchObject({ problems: [expect.stringContaining(problem)] });
  });

  it.each([
    ['MAX_GAS_PER_RELAY, MAX_RETRIES have', { MAX_RETRIES: '1', MAX_GAS_PER_RELAY: '1' }, interop()],
    ['DAILY_GAS_BUDGET_ETH has', { DAILY_GAS_BUDGET_ETH: '1' }, indexing()],
    ['CONFIRMATIONS has', { CONFIRMATIONS: '5' }, indexing()],
    ['chains.base.sending has', CCTP, indexing({ sending: { confirmations: 2 } })],
    ['WEBHOOK_SECRET has', { ...CCTP, WEBHOOK_SECRET: Buffer.alloc(32).toString('base64') }, {}],
    ['RELAYER_KEYSTORE_PASSWORD has', { ...CCTP, RELAYER_KEYSTORE_PASSWORD: 'password' }, {}],
    ['DATA_DIR has', { ...CCTP, DATA_DIR: 'data', DATABASE_URL: 'postgres://db.example/xrelay' }, {}],
    ['interop.claimKeys has', {}, interop({}, { claimKeys: CLAIM_KEY })],
    ['interop.topUpIntervalMs has', {}, interop({}, { topUpIntervalMs: 5 })],
  ])('gets a warning: %s no effect', async (start, env, file) => {
    expect((await load(env, file)).warnings).toEqual([expect.stringContaining(`${start} no effect`)]);
  });

  it('is not a variable that the file names, nor one that interop obeys', async () => {
    const file = interop({ rpc: '${ETHEREUM_RPC_URL}', sending: { rpc: '${ETHEREUM_SEND_RPC_URL}' } });
    const env = { ETHEREUM_RPC_URL: OWN, ETHEREUM_SEND_RPC_URL: HIDDEN, MAX_FEE_PER_GAS_GWEI: '5' };
    expect(await load(env, file)).toMatchObject({ warnings: [], chains: [{ senderRpc: { privateUrls: [HIDDEN] } }] });
  });

  it('is refused in an xrelay.yml, unless that file is read after all', async () => {
    const cwd = await tempFolder();
    const refusal = async (env = {}) => {
      const service = await spawnService(env, { main: inject('bundle'), cwd });
      expect(await service.exited).toBe(1);
      return service.output();
    };
    await writeFile(join(cwd, 'xrelay.yml'), 'colour: red');
    expect(await refusal()).toContain('./xrelay.yml is not read');
    expect(await refusal({ CONFIG_FILE: 'xrelay.yml' })).toContain('colour: unknown key');

    await symlink('xrelay.yml', join(cwd, 'xrelay.yaml'));
    expect(await refusal()).toContain('colour: unknown key');
  });
});

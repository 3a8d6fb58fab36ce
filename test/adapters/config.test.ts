import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CONTRACTS, ROUTERS, sandboxKey } from '../../sandbox/addresses.js';
import { ConfigError } from '../../src/infrastructure/config/config-error.js';
import { loadConfig } from '../../src/infrastructure/config/config.js';
import { readEnvironment } from '../../src/infrastructure/config/environment.js';
import { redactor } from '../../src/infrastructure/telemetry/logger.js';
import { tempFolder } from '../support/database.js';

const [KEY, SECOND_KEY] = ['a', 'b'].map((name) => sandboxKey(name).privateKey);
const RPC = 'https://rpc.example/v2/rpc-key-1234';
const DATABASE = 'postgres://xrelay:db-password-1@db.example/xrelay';
const REQUIRED = {
  ROUTER_ADDRESS: ROUTERS.forwarded,
  TRANSMITTER_ADDRESS: CONTRACTS.transmitter,
  ETHEREUM_RPC_URL: RPC,
  RELAYER_PRIVATE_KEY: KEY,
};

const load = (changes = {}) => loadConfig({ ...REQUIRED, ...changes });

function problemsOf(changes) {
  try {
    load(changes);
    return [];
  } catch (error) {
    expect(error).toBeInstanceOf(ConfigError);
    return error.problems;
  }
}

async function fileWith(content) {
  const path = join(await tempFolder(), 'file');
  await writeFile(path, content);
  return path;
}

describe('loadConfig', () => {
  it('needs four variables, and has the documented defaults for the rest', () => {
    expect(load()).toMatchObject({
      logLevel: 'info',
      database: { url: undefined, dataDir: './data', sqlitePath: './data/relay.db', leaseTtlMs: 10_000 },
      api: { host: '0.0.0.0', port: 3000, requestsPerSecond: 10, trustProxy: false },
    });
    expect(load().cctp).toMatchObject({
      iris: { url: 'https://iris-api.circle.com', timeoutMs: 10_000 },
      keys: { privateKeys: [KEY] },
      destinations: [{ dailyBudget: null, tokenMessenger: '0x28b5a0e9c621a5badaa536219b3a228c8168cf5d' }],
      ethereum: {
        rpc: { chainId: 1, urls: [RPC], timeoutMs: 10_000 },
        finality: 'finalized',
        sending: {
          maxInFlight: 16,
          confirmations: 1,
          bumpAfterMs: 36_000,
          rebroadcastAfterMs: 12_000,
          maxFeePerGas: 200_000_000_000n,
        },
      },
      settings: {
        serving: { home: { chainId: 1, contract: ROUTERS.forwarded.toLowerCase() }, routesVersion: '' },
        polling: {
          intervalMs: 2000,
          timeoutMs: 1_800_000,
          pendingTimeoutMs: 7 * 86_400_000,
          requestsPerSecond: 30,
          cooldownMs: 300_000,
        },
        relaying: {
          intervalMs: 2000,
          maxRetries: 3,
          relayFee: 0n,
          minAmount: 0n,
          maxGas: 2_000_000n,
          fallbackHoldMs: 600_000,
        },
      },
    });
  });

  it("takes Sepolia's chain, Iris and messenger on testnet, unless they are given", () => {
    expect(load({ IS_TESTNET: 'true' }).cctp).toMatchObject({
      iris: { url: 'https://iris-api-sandbox.circle.com' },
      destinations: [{ chainId: 11_155_111, tokenMessenger: '0x8fe6b999dc680ccfdd5bf7eb0974218be2542daa' }],
    });
    const given = { CHAIN_ID: '5', IRIS_API_URL: 'http://iris.example', TOKEN_MESSENGER_ADDRESS: CONTRACTS.usdc };
    expect(load({ IS_TESTNET: 'true', ...given }).cctp).toMatchObject({
      iris: { url: 'http://iris.example' },
      ethereum: { rpc: { chainId: 5 } },
      destinations: [{ chainId: 5, tokenMessenger: CONTRACTS.usdc.toLowerCase() }],
    });
  });

  it.each([
    ['RELAYER_PRIVATE_KEY', `${KEY.slice(2)}, ${SECOND_KEY},`, 'cctp.keys.privateKeys', [KEY, SECOND_KEY]],
    ['ETHEREUM_RPC_URL', `${RPC},http://b.example`, 'cctp.ethereum.rpc.urls', [RPC, 'http://b.example']],
    ['MAX_FEE_PER_GAS_GWEI', '0.5', 'cctp.ethereum.sending.maxFeePerGas', 500_000_000n],
    ['DAILY_GAS_BUDGET_ETH', '1.25', 'cctp.destinations.0.dailyBudget', 1_250_000_000_000_000_000n],
    ['MIN_AMOUNT', '9007199254740993', 'cctp.settings.relaying.minAmount', 9_007_199_254_740_993n],
    ['FALLBACK_HOLD_MS', '0', 'cctp.settings.relaying.fallbackHoldMs', 0],
    ['API_RATE_LIMIT_PER_SECOND', '0', 'api.requestsPerSecond', 0],
    ['TRUST_PROXY', '10.0.0.0/8, ::1', 'api.trustProxy', ['10.0.0.0/8', '::1']],
    ['FINALITY', '0', 'cctp.ethereum.finality', 0],
    ['API_PORT', ' 8080\r', 'api.port', 8080],
    ['API_PORT', '', 'api.port', 3000],
  ])('reads %s (%$)', (name, text, path, value) => {
    expect(load({ [name]: text })).toHaveProperty(path, value);
  });

  it.each([
    ...['abc', '80a', '-1', '1.5', '1e3', '0x10', '65536'].map((text) => ['API_PORT', text]),
    ['POLL_CYCLE_INTERVAL_MS', '0'],
    ['POLL_CYCLE_INTERVAL_MS', '2147483648'],
    ['MIN_AMOUNT', '1,000'],
    ['MAX_FEE_PER_GAS_GWEI', '0'],
    ['DAILY_GAS_BUDGET_ETH', '0.0000000000000000001'],
    ['IS_TESTNET', 'yes'],
    ['ROUTER_ADDRESS', '0x1234'],
    ['ROUTER_ADDRESS', `0x${'0'.repeat(40)}`],
    ['ROUTER_ADDRESS', ROUTERS.forwarded.replace('AB', 'aB')],
    ['RELAYER_PRIVATE_KEY', `0x${'0'.repeat(64)}`],
    ['ETHEREUM_RPC_URL', 'wss://rpc.example'],
    ['ETHEREUM_RPC_URL', ','],
    ['DATABASE_URL', 'mysql://db.example/xrelay'],
    ['TRUST_PROXY', '10.0.0.0/33'],
    ['LOG_LEVEL', 'loud'],
  ])('refuses %s=%s, and says what is expected', (name, text) => {
    expect(problemsOf({ [name]: text })).toEqual([expect.stringMatching(`^${name}: expected .+`)]);
  });

  it('lists every problem at once', () => {
    const unset = Object.fromEntries(Object.keys(REQUIRED).map((name) => [name, undefined]));
    expect(problemsOf({ ...unset, API_PORT: 'abc', MAX_RETRIES: '0' }).sort()).toEqual([
      expect.stringMatching(/^API_PORT: .*"abc"/),
      expect.stringMatching(/^MAX_RETRIES: /),
      ...Object.keys(REQUIRED)
        .sort()
        .map((name) => `Missing required env var: ${name}`),
    ]);
  });

  it.each([
    ['DATABASE_URL', { XRELAY_IN_CONTAINER: '1' }],
    ['RELAYER_KEYSTORE_PASSWORD', { RELAYER_PRIVATE_KEY: undefined, RELAYER_KEYSTORE: 'key.json' }],
  ])('also needs %s with %j', (name, changes) => {
    expect(problemsOf(changes)).toEqual([`Missing required env var: ${name}`]);
  });

  it('warns only on mainnet with no minimum, fee or budget', () => {
    expect(load().warnings).toHaveLength(1);
    for (const name of ['MIN_AMOUNT', 'RELAY_FEE', 'DAILY_GAS_BUDGET_ETH']) {
      expect(load({ [name]: '1' }).warnings).toEqual([]);
    }
    expect(load({ IS_TESTNET: 'true' }).warnings).toEqual([]);
  });
});

describe('secrets', () => {
  it.each([
    ['RELAYER_PRIVATE_KEY', `${KEY}\r\n${SECOND_KEY}\n`, 'cctp.keys.privateKeys', [KEY, SECOND_KEY]],
    ['ETHEREUM_RPC_URL', `${RPC}\n`, 'cctp.ethereum.rpc.urls', [RPC]],
    ['DATABASE_URL', `${DATABASE}\n`, 'database.url', DATABASE],
    ['RELAYER_KEYSTORE_PASSWORD', 'two words\n', 'cctp.keys.keystores.password', 'two words'],
  ])('%s can come from a file', async (name, content, path, value) => {
    expect(load({ [name]: '', [`${name}_FILE`]: await fileWith(content) })).toHaveProperty(path, value);
  });

  it('gives one problem for a file that is missing, empty, or set beside the variable', async () => {
    const fromFile = (path) => problemsOf({ RELAYER_PRIVATE_KEY: undefined, RELAYER_PRIVATE_KEY_FILE: path });
    const only = (pattern) => [expect.stringMatching(pattern)];
    expect(fromFile(join(await tempFolder(), 'absent'))).toEqual(only(/^RELAYER_PRIVATE_KEY_FILE: .*ENOENT/));
    expect(fromFile(await fileWith('\n'))).toEqual(only(/^RELAYER_PRIVATE_KEY_FILE: .*empty/));
    expect(problemsOf({ RELAYER_PRIVATE_KEY_FILE: await fileWith(KEY) })).toEqual(only(/both set/));
  });

  it.each([
    ['a cut key', { RELAYER_PRIVATE_KEY: KEY.slice(0, 30) }],
    ['a good key beside a bad one', { RELAYER_PRIVATE_KEY: `${KEY},oops` }],
    ['a key in place of a path', { RELAYER_PRIVATE_KEY: undefined, RELAYER_PRIVATE_KEY_FILE: KEY }],
    ['a key in place of an address', { ROUTER_ADDRESS: KEY }],
    ['a URL with no scheme', { ETHEREUM_RPC_URL: RPC.replace('https://', '') }],
    ['a URL in place of a number', { CHAIN_ID: RPC }],
    ['a password in place of a URL', { DATABASE_URL: 'db-password-1' }],
  ])('does not show %s', (_name, changes) => {
    const problems = problemsOf(changes);
    expect(problems).toHaveLength(1);
    expect(problems[0]).not.toMatch(new RegExp(`${KEY.slice(2, 12)}|rpc-key|db-password`));
  });

  it.each([
    'postgresql://xrelay:db-password-1@/xrelay?host=/cloudsql/project:region:instance',
    'postgres://xrelay:db%2Dpassword-1@%2Fvar%2Frun%2Fpostgresql/xrelay',
    'postgres://db.example/my db?user=xrelay&password=db-password-1',
    'postgres://xrelay:db-password-1@[::1]:5432/xrelay?sslmode=verify-ca&uselibpqcompat=true&sslrootcert=ca.pem',
    'socket:/var/run/postgresql?db=xrelay&password=db-password-1',
  ])('takes %s as the driver does, and hides its password', (url) => {
    const { database, secrets } = load({ DATABASE_URL: url });
    expect(database.url).toBe(url);
    expect(redactor(secrets)('db-password-1')).toBe('[redacted]');
  });

  it("hides a proxy's password, also when its URL is malformed", () => {
    const { proxies, secrets } = load({ https_proxy: 'me:proxy-password@proxy.example:3128', HTTPS_PROXY: 'other' });
    expect(proxies.httpsProxy).toBe('http://me:proxy-password@proxy.example:3128');
    expect(redactor(secrets)('proxy-password')).toBe('[redacted]');
    expect(problemsOf({ HTTPS_PROXY: 'http://me:proxy/password@proxy.example' })).toEqual([
      'HTTPS_PROXY: expected a URL such as http://proxy:3128, with signs in its password percent-encoded',
    ]);
  });

  it('tells the redactor of every one', () => {
    const redact = redactor(load({ DATABASE_URL: DATABASE, RELAYER_KEYSTORE_PASSWORD: 'open sesame' }).secrets);
    for (const secret of [KEY.slice(2), RPC, 'rpc-key-1234', DATABASE, 'db-password-1', 'open sesame']) {
      expect(redact(`(${secret})`)).toBe('([redacted])');
    }
  });
});

describe('readEnvironment', () => {
  const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

  it.each([
    ['comments and blank lines', '# note\n\nA=1 # one\nB=x y\n'],
    ['quotes', `A="1"\nB='x y'`],
    ['export and spaces', 'export A=1\n  B = x y  '],
    ['Windows line ends and a byte-order mark', '\uFEFFA=1\r\nB=x y\r\n'],
    ['little-endian UTF-16', utf16('A=1\r\nB=x y')],
    ['big-endian UTF-16', utf16('A=1\r\nB=x y').swap16()],
  ])('reads a file with %s', async (_name, content) => {
    expect(readEnvironment({}, await fileWith(content))).toEqual({ A: '1', B: 'x y' });
  });

  it('keeps the equals and dollar signs of a value', async () => {
    const url = 'https://rpc.example/?key=a$B==';
    expect(readEnvironment({ B: 'x' }, await fileWith(`URL=${url}`)).URL).toBe(url);
  });

  it('lets real variables win, also over the other form of a secret', async () => {
    const path = await fileWith('API_PORT=1\nLOG_LEVEL=warn\nDATABASE_URL=a\nETHEREUM_RPC_URL_FILE=b');
    const real = { API_PORT: '2', DATABASE_URL_FILE: 'c', ETHEREUM_RPC_URL: 'd' };
    expect(readEnvironment(real, path)).toEqual({ ...real, LOG_LEVEL: 'warn' });
  });

  it('does without a file, but not with one that cannot be read', async () => {
    const folder = await tempFolder();
    expect(readEnvironment({ A: '1' }, join(folder, '.env'))).toEqual({ A: '1' });
    expect(() => readEnvironment({}, folder)).toThrow(ConfigError);
  });
});

import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { CONTRACTS, ROUTERS, sandboxKey } from '../../sandbox/addresses.js';
import { loadConfig } from '../../src/infrastructure/config/config.js';
import { readEnvironment } from '../../src/infrastructure/config/environment.js';
import { tempFolder } from '../support/database.js';

const [RELAY_KEY, CLAIM_KEY, CCTP_KEY] = ['a', 'b', 'c'].map((name) => sandboxKey(name).privateKey);
const MAILBOX = '0xeA87ae93Fa0019a82A727bfd3eBd1cFCa8f64f1D';
const SMALL = `0x${'0'.repeat(38)}11`;
const [RPC_1, RPC_2] = ['https://one.example/hunter2', 'wss://two.example/hunter2'];
const ENV = { BASE_RPC_1: RPC_1, BASE_RPC_2: RPC_2, INTEROP_RELAY_KEYS: RELAY_KEY, INTEROP_CLAIM_KEYS: CLAIM_KEY };
const CCTP = {
  ROUTER_ADDRESS: ROUTERS.forwarded,
  TRANSMITTER_ADDRESS: CONTRACTS.transmitter,
  ETHEREUM_RPC_URL: RPC_1,
  RELAYER_PRIVATE_KEY: CCTP_KEY,
};

const EXAMPLE = `chains:
  base:
    chainId: 8453
    rpc:
      - \${BASE_RPC_1}
      - \${BASE_RPC_2}
    startBlock: 0 # a comment may name \${ANYTHING}
    finality: finalized
    sending: { maxFeePerGasGwei: 5, feeBumpAfterMs: 6000 }
    cctp: { domain: 6 }
    hyperlane:
      domain: 8453
      mailbox: ${MAILBOX}
      interchainGasPaymaster: "${SMALL}"
      merkleTreeHook: ${SMALL}
    interop: { gasTank: "${SMALL}", drippie: "${SMALL}" }
interop:
  relayKeys: \${INTEROP_RELAY_KEYS}
  claimKeys: \${INTEROP_CLAIM_KEYS}
  sponsored: []
  maxRetries: 3
`;
const WITHOUT_CCTP = EXAMPLE.replace(/ +cctp.*\n/, '');

async function fileWith(content) {
  const path = join(await tempFolder(), 'xrelay.yaml');
  await writeFile(path, content);
  return path;
}

const load = async (text, env = CCTP) => loadConfig({ ...ENV, ...env, CONFIG_FILE: await fileWith(text) });
const problemsOf = (text, env = CCTP) =>
  load(text, env).then(
    () => [],
    (error) => error.problems.map((problem) => problem.replace(/^\S*xrelay.yaml:/, '')),
  );

describe('xrelay.yaml', () => {
  it('loads with every lane, and an unquoted address stays an address', async () => {
    const { chains, interop, secrets } = await load(EXAMPLE);
    expect(chains).toMatchObject([
      {
        name: 'base',
        rpc: { chainId: 8453, urls: [RPC_1] },
        webSockets: [RPC_2],
        startBlock: 0,
        sending: { maxFeePerGas: 5_000_000_000n, bumpAfterMs: 6000, maxInFlight: 16 },
        cctp: { domain: 6 },
        hyperlane: { mailbox: MAILBOX.toLowerCase(), merkleTreeHook: SMALL, testnet: false },
      },
    ]);
    expect(interop).toMatchObject({ relayKeys: [RELAY_KEY], claimKeys: [CLAIM_KEY], sponsored: [], maxRetries: 3 });
    expect(secrets).toEqual(expect.arrayContaining([RPC_1, RPC_2, RELAY_KEY.slice(2), CLAIM_KEY.slice(2)]));
  });

  it.each([
    ['CRLF', EXAMPLE.replaceAll('\n', '\r\n')],
    ['a byte-order mark', `\ufeff${EXAMPLE}`],
    ['UTF-16LE', Buffer.from(`\ufeff${EXAMPLE}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${EXAMPLE}`, 'utf16le').swap16()],
    ['variables in a flow list', EXAMPLE.replace(/rpc:\n.*\n.*/, () => 'rpc: [${BASE_RPC_1}, "${BASE_RPC_2}"]')],
    ['two variables in one value', EXAMPLE.replace(/rpc:\n.*\n.*/, () => 'rpc: ${BASE_RPC_1},${BASE_RPC_2}')],
  ])('reads the same with %s', async (_what, text) => {
    expect(await load(text)).toEqual(await load(EXAMPLE));
  });

  it('takes a variable from its _FILE, and in a flow mapping, and never as YAML', async () => {
    const text = EXAMPLE.replace('domain: 6', () => 'domain: ${DOMAIN}');
    const env = { ...CCTP, DOMAIN: '6', BASE_RPC_1: undefined, BASE_RPC_1_FILE: await fileWith(`${RPC_1}\n`) };
    expect(await load(text, env)).toEqual(await load(EXAMPLE));
    expect(await problemsOf(text, { ...env, DOMAIN: `6, tokenMessenger: ${MAILBOX}` })).toEqual([
      expect.stringContaining('10: chains.base.cctp.domain: expected'),
    ]);
  });

  it.each([
    ['chainId: 8453', 'chainId: base', '3: chains.base.chainId: expected a whole number'],
    ['    chainId: 8453\n', '', '2: chains.base.chainId: required'],
    ['${BASE_RPC_2}', 'two.example/hunter2', '6: chains.base.rpc.1: expected an http(s) or ws(s) URL'],
    ['${BASE_RPC_1}', RPC_2, '4: chains.base.rpc: expected at least one http(s) URL'],
    ['${BASE_RPC_2}', '${BASE_RPC_3}', '6: the variable BASE_RPC_3 is not set'],
    ['${BASE_RPC_2}', '${BASE_RPC_2:-hunter2}', '6: expected ${NAME}'],
    ['${BASE_RPC_2}', '"https://two.example/\\qhunter2"', '6: Invalid escape sequence'],
    ['${BASE_RPC_2}', '|hunter2', '6: '],
    ['startBlock', 'startblock', '7: chains.base.startblock: unknown key: did you mean startBlock?'],
    ['startBlock', 'colour', '7: chains.base.colour: unknown key'],
    ['finality: finalized', 'finality: safe', '8: chains.base.finality: expected finalized, or a depth'],
    ['finality: finalized', 'chainId: 1', '8: Map keys must be unique'],
    ['    finality', '\tfinality', '8: Tabs are not allowed'],
    [
      'feeBumpAfterMs',
      'feeBumpAfter',
      '9: chains.base.sending.feeBumpAfter: unknown key: did you mean feeBumpAfterMs?',
    ],
    ['{ domain: 6 }', `{ domain: 6, ${RPC_1} }`, '10: chains.base.cctp.…: unknown key'],
    ['{ domain: 6 }', '{ domain: 6, ${INTEROP_RELAY_KEYS} }', '10: a key cannot hold a variable'],
    ['0xeA87', '0xEA87', '13: chains.base.hyperlane.mailbox: expected a non-zero address'],
    [MAILBOX, RELAY_KEY, '13: chains.base.hyperlane.mailbox: expected a non-zero address'],
    ['${INTEROP_RELAY_KEYS}', RELAY_KEY.slice(0, -1), '18: interop.relayKeys.0: expected a private key'],
    ['${INTEROP_CLAIM_KEYS}', RELAY_KEY.slice(2).toUpperCase(), '19: interop.claimKeys: a key is also in relayKeys'],
    ['sponsored: []', `sponsored: [{ chain: op, target: ${SMALL} }]`, '20: interop.sponsored.0.chain: expected'],
    ['maxRetries: 3', `${RELAY_KEY}: 3`, '21: interop.…: unknown key'],
    [
      '\ninterop:',
      `\n  twin: { chainId: 8453, rpc: ${RPC_1} }\ninterop:`,
      '17: chains.twin.chainId: base has the same',
    ],
  ])('mistake %#, in %j, is named by line and path, with no secret', async (right, wrong, problem) => {
    const problems = await problemsOf(EXAMPLE.replace(right, () => wrong));
    expect(problems.map((text) => text.slice(0, problem.length))).toEqual([problem]);
    expect(problems[0].toLowerCase()).not.toMatch(new RegExp(`hunter2|${RELAY_KEY.slice(2, 20)}`));
  });

  it('needs the CCTP variables only for that lane', async () => {
    expect(await load(WITHOUT_CCTP, {})).toMatchObject({ cctp: null, chains: [{ name: 'base' }] });
    const missing = 'Missing required env var: TRANSMITTER_ADDRESS';
    expect(await problemsOf(EXAMPLE, {})).toContain(missing);
    expect(await problemsOf('# nothing yet', {})).toContain(missing);
    expect(await problemsOf(WITHOUT_CCTP, { ROUTER_ADDRESS: ROUTERS.forwarded })).toContain(missing);
  });
});

describe('the environment', () => {
  it('refuses a line of .env that sets nothing, without showing it', async () => {
    const path = await fileWith(`# fine\nA="two\nlines"\nIS_TESTNET true\nexport B=1\n${RELAY_KEY}\n`);
    const problems = [4, 6].map((line) => `${path}:${line}: expected NAME=value`);
    expect(() => readEnvironment({}, path)).toThrow(expect.objectContaining({ problems }));
  });

  it.each([
    ['IS_TESNET', 'IS_TESTNET'],
    ['is_testnet', 'IS_TESTNET'],
    ['MIN_AMMOUNT', 'MIN_AMOUNT'],
    ['ADMIN_TOKN_FILE', 'ADMIN_TOKEN_FILE'],
  ])('takes %s in .env for a misspelt %s', async (name, meant) => {
    const env = readEnvironment(CCTP, await fileWith(`${name}=1`));
    expect(await problemsOf(EXAMPLE, env)).toEqual([`${name} is not a variable of xrelay: did you mean ${meant}?`]);
  });

  it("leaves other programs' variables alone", async () => {
    const names =
      `PORT HOST APP_PORT DB_PASS DB_HOST DATA_DIRS XDG_DATA_DIRS PGDATA NODE_ENV LOG_FORMAT LOGNAME CI_JOB_TOKEN
      npm_config_loglevel KUBERNETES_PORT XRELAY_OPS_PORT POSTGRES_PASSWORD DATABASE_USER DATABASE_SSL DATABASE_DIR
      OTHER_DATABASE_URL ETHEREUM_RPC_URL_2 ETH_RPC_URL HTTPS_PROXY RUST_LOG CONFIG_SITE KCONFIG_FILE MAX_AMOUNT
      AWS_CONFIG_FILE CONFIG_FILES ADMIN_TOKENS_URL WEBHOOK_ID LOG_LEVEL_APP`.split(/\s+/);
    expect(await problemsOf(EXAMPLE, { ...CCTP, ...Object.fromEntries(names.map((name) => [name, '1'])) })).toEqual([]);
  });
});

describe('xrelay.schema.json', () => {
  const accepts = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(readFileSync('xrelay.schema.json', 'utf8')));

  it.each([
    EXAMPLE,
    EXAMPLE.replace('sponsored: []', 'sponsored: all'),
    EXAMPLE.replace(/rpc:\n.*\n.*/, () => 'rpc: ${BASE_RPC_1}'),
    /```yaml\n(.*?)```/s.exec(readFileSync('docs/chains.md', 'utf8'))[1],
  ])('accepts example %#, as the service does', async (text) => {
    expect(await problemsOf(text)).toEqual([]);
    accepts(parse(text));
    expect(accepts.errors).toBeNull();
  });

  it.each([
    ['chains:', 'chain:'],
    ['startBlock', 'startblock'],
    ['merkleTreeHook', 'merkleHook'],
    ['    chainId: 8453\n', ''],
    ['chainId: 8453', 'chainId: base'],
    ['  relayKeys: ${INTEROP_RELAY_KEYS}\n', ''],
    ['chainId: 8453', 'chainId: 1.5'],
    ['finality: finalized', 'finality: safe'],
    [MAILBOX, '"0x12"'],
  ])('refuses %j as %j', (right, wrong) => {
    expect(accepts(parse(EXAMPLE.replace(right, wrong)))).toBe(false);
  });
});

import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { parse } from 'yaml';
import { CONTRACTS, ROUTERS, sandboxKey } from '../../sandbox/addresses.js';
import { loadConfig } from '../../src/infrastructure/config/config.js';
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
    ['CR alone, after a comment', `# chains\n${EXAMPLE}`.replaceAll('\n', '\r')],
    ['trailing spaces', EXAMPLE.replaceAll('\n', ' \t\n')],
    ['no-break spaces', EXAMPLE.replaceAll(' ', '\u00a0')],
    ['curly quotes', EXAMPLE.replace(/"(\w+)"/g, '“$1”')],
    ['a lower-case address', EXAMPLE.replace(MAILBOX, MAILBOX.toLowerCase())],
    ['a key without 0x', EXAMPLE.replace('${INTEROP_RELAY_KEYS}', RELAY_KEY.slice(2))],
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
    ['startBlock: 0', 'startBlock: 1,000', '7: chains.base.startBlock: expected a whole number'],
    ['6000', '6,000', '9: chains.base.sending: expected numbers with no commas'],
    ['domain: 8453', 'domain: 8453\n      testnet: True', '13: chains.base.hyperlane.testnet: expected true or false'],
    ['  base:', '  __proto__:', '2: __proto__ cannot be a key'],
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
    ['relayKeys: ${INTEROP_RELAY_KEYS}', 'expirySeconds: 3600', '17: interop.relayKeys: required, unless'],
    ['relayKeys: ${INTEROP_RELAY_KEYS}', 'relayKeystores: a.json', '17: interop.keystorePassword: required'],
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

  it('prints no warning that quotes a key', async () => {
    const warn = vi.spyOn(process, 'emitWarning');
    onTestFinished(() => warn.mockRestore());
    expect(await problemsOf(`[${RPC_1}]: 1`)).toEqual(['1: …: unknown key']);
    expect(warn).not.toHaveBeenCalled();
  });

  it('needs the CCTP variables only for that lane', async () => {
    expect(await load(WITHOUT_CCTP, {})).toMatchObject({ cctp: null, chains: [{ name: 'base' }] });
    const missing = 'Missing required env var: TRANSMITTER_ADDRESS';
    expect(await problemsOf(EXAMPLE, {})).toContain(missing);
    expect(await problemsOf('# nothing yet', {})).toContain(missing);
    expect(await problemsOf(WITHOUT_CCTP, { ROUTER_ADDRESS: ROUTERS.forwarded })).toContain(missing);
  });
});

describe("xrelay.yaml's limits", () => {
  it.each([
    [1_048_576, 'bytes', (n) => '#'.repeat(n)],
    // The lexer begins with a token of its own.
    [50_000, 'tokens', (n) => `${'\n'.repeat(n - 3)}{}`],
    [64, 'nested levels', (n) => '['.repeat(n) + ']'.repeat(n)],
    [64, 'nested levels', (n) => '- '.repeat(n)],
  ])('%i %s', async (limit, what, text) => {
    expect((await problemsOf(text(limit))).join()).not.toContain(what);
    expect(await problemsOf(text(limit + 1))).toEqual([expect.stringContaining(`${limit} ${what}`)]);
  });

  it('aliases that multiply', async () => {
    const levels = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}]`);
    expect(await problemsOf(['k0: &k0 x', ...levels].join('\n'))).toEqual([expect.stringContaining('expands too far')]);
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
    ['chainId: 8453', 'chainId: 1.5'],
    ['finality: finalized', 'finality: safe'],
    [MAILBOX, '"0x12"'],
  ])('refuses %j as %j', (right, wrong) => {
    expect(accepts(parse(EXAMPLE.replace(right, wrong)))).toBe(false);
  });
});

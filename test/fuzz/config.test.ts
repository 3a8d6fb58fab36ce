import fc from 'fast-check';
import { expect } from 'vitest';
import { CONTRACTS, ROUTERS, sandboxKey } from '../../sandbox/addresses.js';
import { ConfigError } from '../../src/infrastructure/config/config-error.js';
import { loadConfig } from '../../src/infrastructure/config/config.js';
import { parseEnvFile } from '../../src/infrastructure/config/environment.js';
import { parseConfigFile } from '../../src/infrastructure/config/read-config-file.js';
import { VARIABLE_GROUPS } from '../../src/infrastructure/config/variables.js';
import { attempt, damaged, fuzz } from './support.js';

const KEY = sandboxKey('a').privateKey;
const RPC = 'https://rpc.example/v2/hunter2';

/** With no private key, because checking one would take most of the time. */
const REQUIRED = {
  ROUTER_ADDRESS: ROUTERS.forwarded,
  TRANSMITTER_ADDRESS: CONTRACTS.transmitter,
  ETHEREUM_RPC_URL: RPC,
  RELAYER_KMS_KEY_ID: 'alias/relayer',
  // Or a developer's own xrelay.yaml would be read.
  CONFIG_FILE: '/dev/null',
};

const line = fc.record({
  before: fc.constantFrom('', '  ', 'export ', '# a "note"\n', '\n'),
  equals: fc.constantFrom('=', ' = '),
  quote: fc.constantFrom('', '"', "'"),
  value: fc.stringMatching(/^[\w/:.$][\w/:.$=?&#,@-]{0,20}$/),
  after: fc.constantFrom('\n', '\r\n', '\r', ' \t\n', ' # why\n'),
});

fuzz('.env reads back what was written, in any style', fc.array(line), ['read'], (lines) => {
  const text = lines.map((l, n) => `${l.before}NAME_${n}${l.equals}${l.quote}${l.value}${l.quote}${l.after}`).join('');
  expect(parseEnvFile(text, '.env')).toEqual(Object.fromEntries(lines.map(({ value }, n) => [`NAME_${n}`, value])));
  return 'read';
});

const TESTNET = '\nIS_TESTNET=true\n';
const around = damaged(['A="one"\nB=two # note\nC=\'three\nlines\'\nD=\nE: `x`']);

fuzz(
  'no damage to the lines around IS_TESTNET=true quietly means mainnet',
  fc.tuple(
    around,
    around.map((text) => text.replace(/[A-E](?=[=:])/g, '$&2')),
  ),
  ['testnet', 'refused'],
  ([before, after]) => {
    const { value } = attempt(ConfigError, () => parseEnvFile(before + TESTNET + after, '.env'));
    if (value) expect(value.IS_TESTNET).toBe('true');
    return value ? 'testnet' : 'refused';
  },
);

const NAMES = Object.values(VARIABLE_GROUPS).flatMap(Object.keys);
const values = damaged(['1', '1.5', 'true', '10.0.0.0/8', CONTRACTS.usdc, KEY, RPC, 'postgres://me:hunter2@db/x']);

fuzz(
  'any value of any variable loads, or is refused with no secret',
  fc.tuple(fc.constantFrom(...NAMES.filter((name) => name !== 'CONFIG_FILE')), values),
  ['loaded', 'refused'],
  ([name, text]) => {
    const { error } = attempt(ConfigError, () => loadConfig({ ...REQUIRED, [name]: text }));
    if (!error) return 'loaded';
    for (const secret of [RPC, KEY.slice(2), 'me:hunter2@db/']) expect(error.message).not.toContain(secret);
    return 'refused';
  },
);

const YAML = `# chains
chains:
  base: &base
    chainId: 8453
    rpc:
      - \${RPC}
      - "${RPC}"
    sending: { maxFeePerGasGwei: 0.5, confirmations: 2 }
    hyperlane: { domain: 8453, mailbox: ${CONTRACTS.usdc} }
  op: { <<: *base, chainId: 10, hyperlane: { domain: 10, mailbox: "${CONTRACTS.usdc}" } }
`;

fuzz(
  'any xrelay.yaml loads, or is refused by its line with no secret',
  damaged([YAML], ['<<: ', '*base', '&a ', '!!binary ', '!!set ', '---\n', '? ', '- ', '${constructor}', 'toString']),
  ['loaded', 'refused'],
  (text) => {
    const { error } = attempt(ConfigError, () => parseConfigFile(text, 'file', { RPC }));
    for (const problem of error?.problems ?? []) {
      expect(problem).toMatch(/^file:(\d+:| an alias)/);
      expect(problem).not.toContain('v2/hunter2');
    }
    return error ? 'refused' : 'loaded';
  },
);

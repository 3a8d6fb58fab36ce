import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CONTRACTS, ROUTERS, sandboxKey } from '../../sandbox/addresses.js';
import { loadConfig } from '../../src/infrastructure/config/config.js';
import { readEnvironment } from '../../src/infrastructure/config/environment.js';
import { tempFolder } from '../support/database.js';

const KEY = sandboxKey('a').privateKey;
const RPC = 'https://rpc.example/hunter2';
const CLEAN = `IS_TESTNET=true
ROUTER_ADDRESS=${ROUTERS.forwarded}
TRANSMITTER_ADDRESS=${CONTRACTS.transmitter}
RELAYER_PRIVATE_KEY=${KEY}
MIN_AMOUNT=1000
LOG_LEVEL=warn
ETHEREUM_RPC_URL=${RPC}
`;
const eachLine = (form) => CLEAN.replace(/^(\w+)=(.*)$/gm, form);
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

async function load(content, real = {}) {
  const path = join(await tempFolder(), '.env');
  await writeFile(path, content);
  return loadConfig(readEnvironment(real, path));
}
const problemsOf = (content, real = {}) =>
  load(content, real).then(
    () => [],
    (error) => error.problems.map((problem) => problem.replace(/^\S*\.env/, '.env')),
  );

describe('.env as people save it', () => {
  it.each([
    ['CRLF and a byte-order mark', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
    ['CR alone', `# mine\n${CLEAN}`.replaceAll('\n', '\r')],
    ['UTF-16', utf16(CLEAN)],
    ['double quotes', eachLine('$1="$2"')],
    ['single quotes', eachLine("$1='$2'")],
    ['curly quotes', eachLine('$1=“$2”')],
    ['export', eachLine('export $1=$2')],
    ['spaces', eachLine('\t$1 = $2 \u00a0')],
    ['comments', eachLine('# about $1\n\n$1=$2 # why')],
    ['a key without 0x', CLEAN.replace(KEY, KEY.slice(2))],
    ['a lower-case address', CLEAN.replace(ROUTERS.forwarded, ROUTERS.forwarded.toLowerCase())],
    ['an upper-case address', CLEAN.replace(ROUTERS.forwarded, ROUTERS.forwarded.toUpperCase())],
    ['an upper-case level', CLEAN.replace('warn', 'WARN')],
    ['every line twice', CLEAN + CLEAN],
    ['each value after an empty one', eachLine('$1=') + CLEAN],
    ["another program's value of several lines", `PEM="one\n\n  two==\nthree"\n${CLEAN}`],
    ["another program's JSON", `JSON='{\n "a": "b"\n}'\n${CLEAN}`],
    ['131072 bytes', CLEAN.padEnd(131_072, '\n')],
  ])('reads the same with %s', async (_what, content) => {
    expect(await load(content)).toEqual(await load(CLEAN));
  });

  it.each([
    ['=true', '=True', 'IS_TESTNET: expected true or false, got "True"'],
    ['=true', '=1', 'IS_TESTNET: expected true or false'],
    ['=true', '=true;', 'IS_TESTNET: expected true or false'],
    ['=true', '=true\u200b', 'got "true\\u{200b}"'],
    ['=true', '="true', 'IS_TESTNET: expected true or false (it holds a stray quote'],
    ['=true', ' true', '.env:1: expected NAME=value'],
    ['IS_TESTNET', 'set IS_TESTNET', '.env:1: expected NAME=value'],
    ['IS_TESTNET', '$env:IS_TESTNET', '.env:1: expected NAME=value'],
    ['LOG_LEVEL=warn', 'IS_TESTNET=false', '.env:6: IS_TESTNET has another value on line 1'],
    ['LOG_LEVEL=warn', KEY, '.env:6: expected NAME=value'],
    ['IS_TESTNET=true', 'NOTE="mine\nIS_TESTNET=true\nSIZE=5"', '.env:1: IS_TESTNET is inside this value'],
    [`${RPC}\n`, `${RPC}API_PORT=80\n`, '.env:7: API_PORT is inside this value'],
    ['IS_TESTNET=true', 'NOTE=IS_TESTNET=true', '.env:1: IS_TESTNET is inside this value'],
    ['LOG_LEVEL=warn', 'ADMIN_TOKEN=$TOKEN', 'an unexpanded variable'],
    ['LOG_LEVEL=warn', 'ADMIN_TOKEN=#TODO', 'no # first'],
    ['LOG_LEVEL=warn', 'DATA_DIR=$HOME/data', 'an unexpanded variable'],
    ['LOG_LEVEL=warn', `DB_PATH=${KEY}`, 'DB_PATH: expected a path'],
    ['hunter2', '$RPC_KEY', 'an unexpanded variable'],
    ['hunter2', '${RPC_KEY}', 'ETHEREUM_RPC_URL: expected an http(s) URL'],
    ...['1,000', '1.000', '1 000', '1_000', '1e3'].map((amount) => ['=1000', `=${amount}`, 'MIN_AMOUNT: expected']),
    [ROUTERS.forwarded, ROUTERS.forwarded.replace('AB', 'aB'), 'with a right checksum'],
    ['LOG_LEVEL=warn', 'DATA_DIR=~/data', 'DATA_DIR: expected a path, with no leading ~'],
    ['LOG_LEVEL=warn', 'DB_PATH="C:\\data\\relay.db"', 'DB_PATH: expected a path'],
    ['LOG_LEVEL=warn', 'API_HOST=localhost:3000', 'API_HOST: expected an IP address or a host name'],
    ['LOG_LEVEL=warn', 'DATABASE_URL=postgres://me:12#hunter2@db/x', 'DATABASE_URL: expected a postgres:// URL'],
  ])('mistake %#, in %j, stops the start with its cause and no secret', async (right, wrong, cause) => {
    const problems = await problemsOf(CLEAN.replace(right, () => wrong));
    expect(problems).toEqual([expect.stringContaining(cause)]);
    expect(problems[0]).not.toMatch(new RegExp(`hunter2|${KEY.slice(2, 20)}`));
  });

  it.each([
    ['UTF-16 appended', Buffer.concat([Buffer.from(CLEAN), utf16('API_PORT=80')]), 'save it as UTF-8'],
    ['131073 bytes', CLEAN.padEnd(131_073, '\n'), 'it is over 131072 bytes'],
  ])('refuses a file with %s', async (_what, content, cause) => {
    expect(await problemsOf(content)).toEqual([expect.stringContaining(cause)]);
  });

  it('refuses a file that Notepad named .env.txt', async () => {
    const path = join(await tempFolder(), '.env');
    await writeFile(`${path}.txt`, CLEAN);
    expect(() => readEnvironment({}, path)).toThrow('.env.txt is not read: rename it');
  });

  it('keeps a # that has no space before it', async () => {
    expect((await load(`${CLEAN}ADMIN_TOKEN=abc#def # mine`)).api.adminToken).toBe('abc#def');
  });

  it('takes .env.example once it is filled in', async () => {
    const filled = `${readFileSync('.env.example', 'utf8')}ROUTER_ADDRESS=${ROUTERS.forwarded}`;
    const { cctp } = await load(filled, { ETHEREUM_RPC_URL: RPC, RELAYER_PRIVATE_KEY: KEY });
    expect(cctp.ethereum.rpc.chainId).toBe(11_155_111);
  });
});

describe('the real environment', () => {
  it.each([
    ['empty values, as Compose and Helm pass them', { IS_TESTNET: '', API_PORT: '', ETHEREUM_RPC_URL_FILE: '' }],
    ['quotes, as docker run --env-file leaves them', { IS_TESTNET: '"true"', MIN_AMOUNT: "'1000'" }],
    [
      'a Kubernetes service called xrelay-ops',
      { XRELAY_OPS_PORT: 'tcp://10.0.0.1:80', XRELAY_OPS_SERVICE_HOST: '10.0.0.1' },
    ],
    ['a Kubernetes service called api', { API_PORT: 'tcp://10.0.0.1:80', API_SERVICE_HOST: '10.0.0.1' }],
  ])('changes nothing with %s', async (_what, real) => {
    expect(await load(CLEAN, real)).toEqual(await load(CLEAN));
  });

  it('says that an empty IS_TESTNET means mainnet', async () => {
    expect((await load(CLEAN.replace('=true', '='))).warnings).toEqual(['IS_TESTNET is empty, which means mainnet']);
  });

  it.each([
    ['XRELAY_DATABASE_URL', 'DATABASE_URL'],
    ...['IS_TESNET', 'is_testnet', 'TESTNET', 'XRELAY_IS_TESTNET', 'export IS_TESTNET'].map((n) => [n, 'IS_TESTNET']),
    ['MIN_AMMOUNT', 'MIN_AMOUNT'],
    ['RELAYER_FEE', 'RELAY_FEE'],
    ['API_PROT', 'API_PORT'],
    ['LOG_LEVL', 'LOG_LEVEL'],
    ['DAILY_GAS_BUDGET', 'DAILY_GAS_BUDGET_ETH'],
    ['ADMIN_TOKN_FILE', 'ADMIN_TOKEN_FILE'],
  ])('takes %s for a misspelt %s', async (name, meant) => {
    const problems = await problemsOf(CLEAN.replace(/^(IS|MIN|LOG)_.*/gm, ''), { [name]: '1' });
    expect(problems).toEqual([`${name} is not a variable of xrelay: did you mean ${meant}?`]);
  });

  it("leaves other programs' variables alone", async () => {
    const names =
      `PORT HOST APP_PORT DB_PASS DB_HOST DATA_DIRS XDG_DATA_DIRS PGDATA NODE_ENV LOG_FORMAT LOGNAME CI_JOB_TOKEN
      npm_config_loglevel KUBERNETES_PORT POSTGRES_PASSWORD DATABASE_USER DATABASE_SSL DATABASE_DIR
      OTHER_DATABASE_URL ETHEREUM_RPC_URL_2 ETH_RPC_URL HTTPS_PROXY RUST_LOG CONFIG_SITE KCONFIG_FILE MAX_AMOUNT
      AWS_CONFIG_FILE CONFIG_FILES ADMIN_TOKENS_URL WEBHOOK_ID LOG_LEVEL_APP APM_HOST OPA_PORT ADB_PATH LD_PATH
      GLOG_LEVEL API_TIMEOUT_MS GRPC_TIMEOUT_MS MAX_ENTRIES RELAY_KEY ETH_RPC_1 ETH_WS_URL`.split(/\s+/);
    const real = Object.fromEntries(names.map((name) => [name, '1']));
    expect(await problemsOf(CLEAN.replace(/^(MIN|LOG)_.*/gm, ''), real)).toEqual([]);
  });
});

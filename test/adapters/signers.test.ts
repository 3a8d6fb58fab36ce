import { readFile, writeFile } from 'node:fs/promises';
import { Transaction, ZeroHash } from 'ethers';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { ACCOUNTS, sandboxKey } from '../../sandbox/addresses.js';
import { loadSigners } from '../../src/infrastructure/signers/load-signers.js';
import { KEY_ID, PASSWORD, startKms, writeKeystore } from './signers-support.js';

const KEY = sandboxKey('signer');
const HALF_ORDER = 0x7fffffffffffffffffffffffffffffff5d576e7357a4501ddfe92f46681b20a0n;
const ACCESS_LIST = [{ address: ACCOUNTS.operator, storageKeys: [ZeroHash] }];

const CALL = { chainId: 8453, nonce: 7, to: ACCOUNTS.operator, data: '0xc0ffee', gasLimit: 300_000n };
const FEES = { maxFeePerGas: 30n, maxPriorityFeePerGas: 2n };
const UNSIGNED = { ...CALL, ...FEES, accessList: [], legacy: false };

async function load({ privateKeys = [], paths = [], password = PASSWORD, keyIds = [], timeoutMs = 30_000 }) {
  const [signer] = await loadSigners({ privateKeys, keystores: { paths, password }, kms: { keyIds, timeoutMs } });
  return signer;
}

async function useKms() {
  const kms = await startKms(KEY);
  for (const [name, value] of Object.entries({ ...kms.env(), AWS_PROFILE: undefined })) vi.stubEnv(name, value);
  return kms;
}

async function loadKms(s) {
  (await useKms()).s = s;
  return load({ keyIds: [KEY_ID] });
}

afterEach(() => vi.unstubAllEnvs());

describe.for([
  ['a raw key', () => load({ privateKeys: [KEY.privateKey] })],
  ['a keystore file', async () => load({ paths: [await writeKeystore(KEY)] })],
  ['KMS giving low s', () => loadKms('low')],
  ['KMS giving high s', () => loadKms('high')],
])('the signer for %s', ([, open]) => {
  test('knows its address, in lower case', async () => {
    expect((await open()).address).toBe(KEY.address.toLowerCase());
  });

  test.for([
    ['an EIP-1559 transaction', {}, { type: 2, ...FEES }],
    ['an access list', { accessList: ACCESS_LIST }, { type: 2, accessList: ACCESS_LIST }],
    ['a legacy transaction, protected from replay', { legacy: true }, { type: 0, gasPrice: 30n }],
    ['an access list with a gas price', { legacy: true, accessList: ACCESS_LIST }, { type: 1, gasPrice: 30n }],
  ])('signs %s', async ([, changes, expected]) => {
    const { raw, hash } = await (await open()).sign({ ...UNSIGNED, ...changes });
    expect(Transaction.from(raw)).toMatchObject({ ...CALL, chainId: 8453n, value: 0n, from: KEY.address, hash });
    expect(Transaction.from(raw)).toMatchObject(expected);
  });

  test('gives a low s and the right recovery bit for many transactions at once', async () => {
    const signer = await open();
    const signed = await Promise.all(Array.from({ length: 16 }, (_, nonce) => signer.sign({ ...UNSIGNED, nonce })));
    for (const [nonce, { raw }] of signed.entries()) {
      const transaction = Transaction.from(raw);
      expect(transaction).toMatchObject({ from: KEY.address, nonce });
      expect(BigInt(transaction.signature.s)).toBeLessThanOrEqual(HALF_ORDER);
    }
  });
});

describe('loading keys', () => {
  const misconfigured = (text) => ({ name: 'Misconfigured', message: expect.stringContaining(text) });

  test('says what is wrong with a keystore, and quotes neither it nor the password', async () => {
    const path = await writeKeystore(KEY);
    const keystore = JSON.parse(await readFile(path, 'utf8'));
    const refusal = (why) => ({ name: 'Misconfigured', message: `RELAYER_KEYSTORE: ${path} ${why}` });
    await expect(load({ paths: [path], password: 'wrong' })).rejects.toMatchObject(
      refusal('does not open with RELAYER_KEYSTORE_PASSWORD'),
    );
    await writeFile(path, JSON.stringify({ ...keystore, Crypto: { ...keystore.Crypto, kdf: 'unheard of' } }));
    await expect(load({ paths: [path] })).rejects.toMatchObject(refusal('is damaged'));
    await writeFile(path, `\uFEFF${JSON.stringify(keystore)}`.padEnd(131_070));
    expect((await load({ paths: [path] })).address).toBe(KEY.address.toLowerCase());
    await writeFile(path, JSON.stringify(keystore).padEnd(131_073));
    await expect(load({ paths: [path] })).rejects.toMatchObject(refusal('cannot be read: it is over 131072 bytes'));
    await writeFile(path, KEY.privateKey);
    await expect(load({ paths: [path] })).rejects.toMatchObject(refusal('is not a version 3 keystore'));
    await expect(load({ paths: [`${path}.missing`] })).rejects.toMatchObject(misconfigured('cannot be read'));
  });

  test('refuses one key that comes from two sources', async () => {
    const sources = { privateKeys: [KEY.privateKey], paths: [await writeKeystore(KEY)] };
    await expect(load(sources)).rejects.toMatchObject(misconfigured(`${KEY.address} is configured twice`));
  });

  test('names a key id that KMS does not know', async () => {
    await useKms();
    await expect(load({ keyIds: ['alias/other'] })).rejects.toMatchObject(misconfigured('cannot use alias/other'));
  });
});

describe('a KMS in trouble', () => {
  test.for(['internal', 'throttle', 'hang'])('is an outage that passes: %s', async (fault) => {
    const kms = await useKms();
    const signer = await load({ keyIds: [KEY_ID], timeoutMs: fault === 'hang' ? 3000 : 30_000 });
    kms.fault = fault;
    await expect(signer.sign(UNSIGNED)).rejects.toMatchObject({ name: 'Unavailable' });
    kms.fault = null;
    expect(Transaction.from((await signer.sign(UNSIGNED)).raw).from).toBe(KEY.address);
  });

  test('gives no transaction once its alias points at another key', async () => {
    const kms = await useKms();
    const signer = await load({ keyIds: [KEY_ID] });
    kms.keys.set(KEY_ID, sandboxKey('another').privateKey);
    await expect(signer.sign(UNSIGNED)).rejects.toThrow(`the signature is not by ${signer.address}`);
  });
});

import { decryptKeystoreJson, isError, isKeystoreJson } from 'ethers';
import { messageOf, Misconfigured } from '../../application/errors.js';
import type { Signer } from '../../application/sending/signer.js';
import { checksummed, type Hex, toHex } from '../../domain/hex.js';
import { readText } from '../config/read-text.js';
import { keySigner } from './digest-signer.js';

interface KeySources {
  privateKeys: Hex[];
  keystores: { paths: string[]; password: string };
  kms: { keyIds: string[]; timeoutMs: number };
}

/** An error names the setting that is at fault. */
type SettingNames = Record<'keystore' | 'password' | 'kms', string>;
const VARIABLES: SettingNames = {
  keystore: 'RELAYER_KEYSTORE',
  password: 'RELAYER_KEYSTORE_PASSWORD',
  kms: 'RELAYER_KMS_KEY_ID',
};

export async function loadSigners({ privateKeys, keystores, kms }: KeySources, names = VARIABLES): Promise<Signer[]> {
  const signers = privateKeys.map(keySigner);
  for (const path of keystores.paths) signers.push(await keystoreSigner(path, keystores.password, names));
  if (kms.keyIds.length > 0) {
    // The AWS SDK is large, and most operators never need it.
    const { kmsSigner } = await import('./kms-signer.js');
    signers.push(...(await Promise.all(kms.keyIds.map((keyId) => kmsSigner(keyId, kms.timeoutMs, names.kms)))));
  }
  const twice = signers.find(({ address }, index) => signers.findIndex((other) => other.address === address) < index);
  if (twice) throw new Misconfigured(`The key of ${checksummed(twice.address)} is configured twice`);
  return signers;
}

/** Opens a Web3 Secret Storage file, as geth and `cast wallet` write it. */
async function keystoreSigner(path: string, password: string, names: SettingNames): Promise<Signer> {
  const refuse = (why: string) => new Misconfigured(`${names.keystore}: ${path} ${why}`);
  let json: string;
  try {
    json = readText(path);
  } catch (error) {
    throw refuse(`cannot be read: ${messageOf(error)}`);
  }
  if (!isKeystoreJson(json)) throw refuse('is not a version 3 keystore');
  try {
    return keySigner(toHex((await decryptKeystoreJson(json, password)).privateKey));
  } catch (error) {
    // ethers' own message can quote the file.
    const wrongPassword = isError(error, 'INVALID_ARGUMENT') && error.argument === 'password';
    throw refuse(wrongPassword ? `does not open with ${names.password}` : 'is damaged');
  }
}

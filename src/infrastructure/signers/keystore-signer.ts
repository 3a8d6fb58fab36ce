import { decryptKeystoreJson, isError, isKeystoreJson } from 'ethers';
import { messageOf, Misconfigured } from '../../application/errors.js';
import type { Signer } from '../../application/sending/signer.js';
import { toHex } from '../../domain/hex.js';
import { readText } from '../config/read-text.js';
import { keySigner } from './key-signer.js';

const MAX_BYTES = 128 * 1024;

/** A Web3 Secret Storage file, as geth and `cast wallet` write it. */
export async function keystoreSigner(path: string, password: string): Promise<Signer> {
  const refuse = (why: string) => new Misconfigured(`RELAYER_KEYSTORE: ${path} ${why}`);
  let json: string;
  try {
    json = readText(path, MAX_BYTES);
  } catch (error) {
    throw refuse(`cannot be read: ${messageOf(error)}`);
  }
  if (!isKeystoreJson(json)) throw refuse('is not a version 3 keystore');
  try {
    return keySigner(toHex((await decryptKeystoreJson(json, password)).privateKey));
  } catch (error) {
    // ethers' own message can quote the file.
    const wrongPassword = isError(error, 'INVALID_ARGUMENT') && error.argument === 'password';
    throw refuse(wrongPassword ? 'does not open with RELAYER_KEYSTORE_PASSWORD' : 'is damaged');
  }
}

import { Misconfigured } from '../../application/errors.js';
import type { Signer } from '../../application/sending/signer.js';
import { checksummed, type Hex } from '../../domain/hex.js';
import { keySigner } from './key-signer.js';
import { keystoreSigner } from './keystore-signer.js';

export interface KeySources {
  privateKeys: Hex[];
  keystores: { paths: string[]; password: string };
  kms: { keyIds: string[]; timeoutMs: number };
}

export async function loadSigners({ privateKeys, keystores, kms }: KeySources): Promise<Signer[]> {
  const signers = privateKeys.map(keySigner);
  for (const path of keystores.paths) signers.push(await keystoreSigner(path, keystores.password));
  if (kms.keyIds.length > 0) {
    // The AWS SDK is large, and most operators never need it.
    const { kmsSigner } = await import('./kms-signer.js');
    signers.push(...(await Promise.all(kms.keyIds.map((keyId) => kmsSigner(keyId, kms.timeoutMs)))));
  }
  const twice = signers.find(({ address }, index) => signers.findIndex((other) => other.address === address) < index);
  if (twice) throw new Misconfigured(`The key of ${checksummed(twice.address)} is configured twice`);
  return signers;
}

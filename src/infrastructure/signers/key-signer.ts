import { computeAddress, SigningKey } from 'ethers';
import type { Signer } from '../../application/sending/signer.js';
import { toHex, type Hex } from '../../domain/hex.js';
import { digestSigner } from './digest-signer.js';

export function keySigner(privateKey: Hex): Signer {
  const key = new SigningKey(privateKey);
  return digestSigner(toHex(computeAddress(key)), (digest) => key.sign(digest));
}

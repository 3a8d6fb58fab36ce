import { createPublicKey } from 'node:crypto';
import { GetPublicKeyCommand, KMSClient, SignCommand } from '@aws-sdk/client-kms';
import { secp256k1 } from '@noble/curves/secp256k1.js';
import { computeAddress, getBytes, recoverAddress, Signature, toBeHex } from 'ethers';
import { messageOf, Misconfigured, Unavailable } from '../../application/errors.js';
import type { Signer } from '../../application/sending/signer.js';
import { toHex, type Address, type Hex } from '../../domain/hex.js';
import { printable } from '../../domain/text.js';
import { digestSigner } from './digest-signer.js';

const ORDER = secp256k1.Point.Fn.ORDER;

/** A key in AWS KMS. Region, credentials and endpoint come from the SDK's own variables. */
export async function kmsSigner(keyId: string, timeoutMs: number): Promise<Signer> {
  const client = new KMSClient({ maxAttempts: 2 });
  const deadline = () => ({ abortSignal: AbortSignal.timeout(timeoutMs) });

  const address = await client
    .send(new GetPublicKeyCommand({ KeyId: keyId }), deadline())
    .then(({ PublicKey }) => addressOf(PublicKey ?? new Uint8Array()))
    .catch((error: unknown) => {
      throw new Misconfigured(`RELAYER_KMS_KEY_ID: cannot use ${keyId}: ${printable(messageOf(error))}`);
    });

  return digestSigner(address, async (digest) => {
    const input = {
      KeyId: keyId,
      Message: getBytes(digest),
      MessageType: 'DIGEST',
      SigningAlgorithm: 'ECDSA_SHA_256',
    } as const;
    try {
      const reply = await client.send(new SignCommand(input), deadline());
      return ethereumSignature(reply.Signature ?? new Uint8Array(), digest, address);
    } catch (error) {
      throw new Unavailable(`KMS: ${printable(messageOf(error))}`);
    }
  });
}

function addressOf(spki: Uint8Array): Address {
  const {
    crv,
    x = '',
    y = '',
  } = createPublicKey({ key: Buffer.from(spki), format: 'der', type: 'spki' }).export({ format: 'jwk' });
  if (crv !== 'secp256k1') throw new Error('its key spec is not ECC_SECG_P256K1');
  const hex = (coordinate: string) => Buffer.from(coordinate, 'base64url').toString('hex');
  return toHex(computeAddress(`0x04${hex(x)}${hex(y)}`));
}

/** KMS gives DER with either s and no recovery bit. Ethereum takes only the low s (EIP-2). */
function ethereumSignature(der: Uint8Array, digest: Hex, address: Address): Signature {
  const { r, s } = secp256k1.Signature.fromBytes(der, 'der');
  const parts = { r: toBeHex(r, 32), s: toBeHex(s > ORDER / 2n ? ORDER - s : s, 32) };
  const signature = [27, 28]
    .map((v) => Signature.from({ ...parts, v }))
    .find((candidate) => toHex(recoverAddress(digest, candidate)) === address);
  if (!signature) throw new Error(`the signature is not by ${address}`);
  return signature;
}

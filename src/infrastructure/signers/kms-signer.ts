import { createPublicKey } from 'node:crypto';
import { GetPublicKeyCommand, KMSClient, SignCommand } from '@aws-sdk/client-kms';
import { secp256k1 } from '@noble/curves/secp256k1.js';
import { computeAddress, getBytes, recoverAddress, Signature, toBeHex } from 'ethers';
import { messageOf, Misconfigured, Unavailable } from '../../application/errors.js';
import type { Signer } from '../../application/sending/signer.js';
import { type Address, type Hex, toHex } from '../../domain/hex.js';
import { printable } from '../../domain/text.js';
import { createDispatcher, hasProxy, requestThrough } from '../http-client.js';
import { digestSigner } from './digest-signer.js';

const ORDER = secp256k1.Point.Fn.ORDER;
const ECDSA_OF_DIGEST = { MessageType: 'DIGEST', SigningAlgorithm: 'ECDSA_SHA_256' } as const;

/** Signs with a key in AWS KMS. Region, credentials and endpoint come from the SDK's own variables. */
export async function kmsSigner(keyId: string, timeoutMs: number, setting: string): Promise<Signer> {
  const client = new KMSClient({ maxAttempts: 2, ...(hasProxy() && { requestHandler: proxiedHandler(timeoutMs) }) });
  const deadline = () => ({ abortSignal: AbortSignal.timeout(timeoutMs) });

  const address = await client
    .send(new GetPublicKeyCommand({ KeyId: keyId }), deadline())
    .then(({ PublicKey }) => addressOf(PublicKey ?? new Uint8Array()))
    .catch((error: unknown) => {
      throw new Misconfigured(`${setting}: cannot use ${keyId}: ${printable(messageOf(error))}`);
    });

  return digestSigner(address, async (digest) => {
    const input = { KeyId: keyId, Message: getBytes(digest), ...ECDSA_OF_DIGEST };
    try {
      const reply = await client.send(new SignCommand(input), deadline());
      return ethereumSignature(reply.Signature ?? new Uint8Array(), digest, address);
    } catch (error) {
      throw new Unavailable(`KMS: ${printable(messageOf(error))}`);
    }
  });
}

interface AwsRequest {
  method: string;
  protocol: string;
  hostname: string;
  port?: number;
  path: string;
  query?: Record<string, string>;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

/** The AWS SDK's own handler ignores proxies. The SDK also gets its STS credentials through this one. */
function proxiedHandler(timeoutMs: number) {
  const dispatcher = createDispatcher();
  return {
    async handle(request: AwsRequest, { abortSignal }: { abortSignal?: AbortSignal } = {}) {
      const { method, protocol, hostname, port, query, headers, body } = request;
      const origin = `${protocol}//${hostname}${port ? `:${port}` : ''}`;
      const signal = abortSignal ?? AbortSignal.timeout(timeoutMs);
      const options = { method, origin, path: request.path, query, headers, body };
      const reply = await requestThrough(dispatcher, options, signal);
      return { response: { statusCode: reply.statusCode, headers: reply.headers, body: reply.body } };
    },
  };
}

function addressOf(spki: Uint8Array): Address {
  const key = createPublicKey({ key: Buffer.from(spki), format: 'der', type: 'spki' });
  const { crv, x = '', y = '' } = key.export({ format: 'jwk' });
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

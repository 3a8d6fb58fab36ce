import { createPublicKey } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { secp256k1 } from '@noble/curves/secp256k1.js';
import { getBytes, SigningKey } from 'ethers';

interface KmsRequest {
  KeyId?: string;
  Message?: string;
  MessageType?: string;
  SigningAlgorithm?: string;
}

interface KmsReply {
  status: number;
  body: object;
}

const ALGORITHM = 'ECDSA_SHA_256';

const refusal = (status: number, type: string, message: string): KmsReply => ({
  status,
  body: { __type: type, message },
});

/** AWS KMS's GetPublicKey and Sign for secp256k1 keys, on loopback. Its public fields take effect at once. */
export class Kms {
  /** Private keys by key id. */
  readonly keys = new Map<string, string>();
  /** KMS gives either of a signature's two s values, and Ethereum takes only the low one. */
  s: 'low' | 'high' | 'alternating' = 'alternating';
  fault: 'hang' | 'internal' | 'throttle' | null = null;
  signatures = 0;

  private readonly server = createServer((request, response) => {
    if (this.fault === 'hang') return;
    this.answer(request).then(
      ({ status, body }) =>
        response.writeHead(status, { 'content-type': 'application/x-amz-json-1.1' }).end(JSON.stringify(body)),
      () => response.destroy(),
    );
  });

  static async start(keys: Record<string, string>): Promise<Kms> {
    const kms = new Kms();
    for (const [keyId, privateKey] of Object.entries(keys)) kms.keys.set(keyId, privateKey);
    await once(kms.server.listen(0, '127.0.0.1'), 'listening');
    return kms;
  }

  /** Gives the AWS SDK all that it needs, so that it reads no profile and asks no other host. */
  env() {
    return {
      AWS_ENDPOINT_URL_KMS: `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`,
      AWS_REGION: 'us-east-1',
      AWS_ACCESS_KEY_ID: 'sandbox',
      AWS_SECRET_ACCESS_KEY: 'sandbox',
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_CONFIG_FILE: '/dev/null',
      AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    };
  }

  async stop(): Promise<void> {
    const closed = once(this.server.close(), 'close');
    this.server.closeAllConnections();
    await closed;
  }

  private async answer(request: IncomingMessage): Promise<KmsReply> {
    const input = (await json(request)) as KmsRequest;
    if (this.fault === 'internal') return refusal(500, 'KMSInternalException', 'An internal error occurred');
    if (this.fault === 'throttle') return refusal(400, 'ThrottlingException', 'Rate exceeded');
    const privateKey = this.keys.get(input.KeyId ?? '');
    if (!privateKey) return refusal(400, 'NotFoundException', `Key '${input.KeyId ?? ''}' does not exist`);

    switch (request.headers['x-amz-target']) {
      case 'TrentService.GetPublicKey': {
        const usage = { KeySpec: 'ECC_SECG_P256K1', KeyUsage: 'SIGN_VERIFY', SigningAlgorithms: [ALGORITHM] };
        return { status: 200, body: { KeyId: input.KeyId, PublicKey: spki(privateKey).toString('base64'), ...usage } };
      }
      case 'TrentService.Sign':
        return this.sign(input, privateKey);
      default:
        return refusal(400, 'UnknownOperationException', 'Unknown operation');
    }
  }

  private sign({ KeyId, Message = '', MessageType, SigningAlgorithm }: KmsRequest, privateKey: string): KmsReply {
    if (SigningAlgorithm !== ALGORITHM) return refusal(400, 'InvalidKeyUsageException', 'Wrong signing algorithm');
    // As in KMS, a message that is not marked as a digest is hashed first, and no two signatures are alike.
    const options = { prehash: MessageType !== 'DIGEST', extraEntropy: true };
    const low = secp256k1.Signature.fromBytes(
      secp256k1.sign(Buffer.from(Message, 'base64'), getBytes(privateKey), options),
    );
    const isHigh = this.s === 'alternating' ? this.signatures % 2 === 0 : this.s === 'high';
    const signature = isHigh ? new secp256k1.Signature(low.r, secp256k1.Point.Fn.ORDER - low.s) : low;
    this.signatures++;
    const der = Buffer.from(signature.toBytes('der'));
    return { status: 200, body: { KeyId, SigningAlgorithm, Signature: der.toString('base64') } };
  }
}

/** The public key as a DER SubjectPublicKeyInfo. */
function spki(privateKey: string): Buffer {
  const point = Buffer.from(getBytes(SigningKey.computePublicKey(privateKey)));
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((part) => part.toString('base64url'));
  const key = createPublicKey({ format: 'jwk', key: { kty: 'EC', crv: 'secp256k1', x, y } });
  return key.export({ format: 'der', type: 'spki' });
}

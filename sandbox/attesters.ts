import { keccak256, N, SigningKey } from 'ethers';
import { sandboxKey } from './addresses.js';
import { bytesAt, toBytes32 } from './messages.js';

/**
 * Signs with one fixed ECDSA nonce, which leaves two multiplications a signature and no curve arithmetic.
 * Reusing a nonce gives the key away: that is harmless only because sandbox keys are public anyway.
 */
export class Attester {
  readonly address: string;
  readonly publicKey: string;
  private readonly secret: bigint;
  private readonly nonce: { inverse: bigint; r: bigint; odd: boolean };

  constructor(name: string) {
    const { address, privateKey } = sandboxKey(`attester ${name}`);
    this.address = address;
    this.publicKey = SigningKey.computePublicKey(privateKey);
    this.secret = BigInt(privateKey);

    const k = keccak256(privateKey);
    const point = SigningKey.computePublicKey(k, true);
    this.nonce = { inverse: invert(BigInt(k)), r: BigInt(bytesAt(point, 1)), odd: point.startsWith('0x03') };
  }

  /** The hex digits of r, s and v. */
  sign(digest: bigint): string {
    const { inverse, r, odd } = this.nonce;
    const s = (inverse * (digest + r * this.secret)) % N;
    const high = s > N / 2n;
    return toBytes32(r).slice(2) + toBytes32(high ? N - s : s).slice(2) + (odd === high ? '1b' : '1c');
  }
}

/** By Fermat's little theorem. */
function invert(value: bigint): bigint {
  let result = 1n;
  for (let base = value, exponent = N - 2n; exponent > 0n; exponent >>= 1n, base = (base * base) % N) {
    if (exponent & 1n) result = (result * base) % N;
  }
  return result;
}

/** Two attesters, in the ascending order of address that the transmitter demands. */
export function attesterPair(name: string): Attester[] {
  const pair = [new Attester(`${name} 1`), new Attester(`${name} 2`)];
  return pair.sort((a, b) => (BigInt(a.address) < BigInt(b.address) ? -1 : 1));
}

/** The pair that the transmitter trusts at the start. */
export const ATTESTERS = attesterPair('first');

export function attest(message: string, attesters = ATTESTERS): string {
  const digest = BigInt(keccak256(Buffer.from(message.slice(2), 'hex')));
  return `0x${attesters.map((attester) => attester.sign(digest)).join('')}`;
}

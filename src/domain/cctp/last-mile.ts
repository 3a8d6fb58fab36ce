import { type Hex, joined, keccak, slice, uint } from '../hex.js';
import { backoff } from '../waiting.js';

/** Circle's signature of an xReserve deposit, with which the remote chain mints. It does not say that it has. */
export interface RemoteAttestation {
  messageHash: Hex;
  payload: Hex;
  attestation: Hex;
}

/** The last mile of a forwarded transfer: from the deposit's finality to Circle's attestation of it. */
export interface LastMile {
  since: number;
  /** The deposit's nonce, once its receipt has been read. */
  nonce: Hex | null;
  /** When Circle is next asked. It is null once there is an attestation, or we have given up. */
  dueAt: number | null;
  attestation: (RemoteAttestation & { at: number }) | null;
}

const NONCE_OFFSET = 204;
const LONGEST_DELAY_MS = 600_000;
const PATIENCE_MS = 7 * 86_400_000;

/** `logIndex` counts within the block, so a reorg can change it, and the nonce holds only once the block is final. */
export const depositNonce = (localDomain: number, txHash: Hex, logIndex: number): Hex =>
  keccak(joined(uint(localDomain), txHash, uint(logIndex)));

/** Picks a deposit's own attestation from those of its transaction. One whose hash is not its payload's is no answer. */
export function attestationOf(nonce: Hex, found: RemoteAttestation[]): RemoteAttestation | null {
  const isOurs = ({ payload, messageHash }: RemoteAttestation) =>
    slice(payload, NONCE_OFFSET, 32) === nonce && keccak(payload) === messageHash;
  return found.find(isOurs) ?? null;
}

export function afterAsking(
  known: LastMile,
  { nonce, attestation }: { nonce: Hex | null; attestation: RemoteAttestation | null },
  now: number,
  intervalMs: number,
): LastMile {
  const waitedMs = now - known.since;
  const dueAt = attestation || waitedMs > PATIENCE_MS ? null : now + backoff(waitedMs, intervalMs, LONGEST_DELAY_MS);
  return { ...known, nonce: nonce ?? known.nonce, dueAt, attestation: attestation && { ...attestation, at: now } };
}

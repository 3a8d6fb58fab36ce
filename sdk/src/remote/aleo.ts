// Aleo's recipient is the 32 bytes of its address. The hook's first byte says how the tokens are minted.
import { edwards } from '@noble/curves/abstract/edwards.js';
import { bytesToNumberLE } from '@noble/curves/utils.js';
import { decodeBech32, isZero, type RemoteChain } from './chain.js';

const HOOK_BYTES = 65;
const PRIVATE_MODE = 2;
const ADDRESS = 'an Aleo address (aleo1…)';

/** These are the parameters of Edwards BLS12, the curve of Aleo's accounts. */
const CURVE = {
  p: 8444461749428370424248824938781546531375899335154063827935233455917409239041n,
  n: 2111115437357092606062206234695386632838870926408408195193685246394721360383n,
  h: 4n,
  a: 8444461749428370424248824938781546531375899335154063827935233455917409239040n,
  d: 3021n,
  Gx: 1540945439182663264862696551825005342995406165131907382295858612069623286213n,
  Gy: 8003546896475222703853313610036801932325312921786952001586936882361378122196n,
};

/**
 * An address is the x of a point in the curve's prime subgroup, in little-endian order. About 98% of all 32-byte
 * values are not, so this check catches most bytes that were meant for another chain.
 */
function isAddress(bytes: Uint8Array): boolean {
  const x = bytesToNumberLE(bytes);
  if (bytes.length !== 32 || x === 0n || x >= CURVE.p) return false;
  const Point = edwards(CURVE);
  const { Fp } = Point;
  const ySquared = Fp.div(Fp.create(1n - CURVE.a * x * x), Fp.create(1n - CURVE.d * x * x));
  try {
    const root = Fp.sqrt(ySquared);
    return [root, Fp.neg(root)].some((y) => Point.fromAffine({ x, y }).isTorsionFree());
  } catch {
    // There is no square root, so no point has this x.
    return false;
  }
}

export const aleo: RemoteChain = {
  name: 'Aleo',
  minimum: { mainnet: 2_000_000n, testnet: 2_000_000n },
  usualMaxFee: 100_000n,
  notation: {
    description: ADDRESS,
    resembles: /^aleo1/i,
    parse(text, refuse) {
      const { prefix, bytes } = decodeBech32('bech32m', text, refuse);
      // The checksum vouches for the rest. Only raw bytes, which have none, are looked for on the curve.
      if (prefix !== 'aleo' || bytes.length !== 32 || isZero(bytes)) throw refuse(`is not ${ADDRESS}`);
      // A hook of zeros asks for a public mint.
      return { recipient: bytes, hook: new Uint8Array(HOOK_BYTES) };
    },
  },
  check({ recipient, hook }, refuse) {
    if (!isAddress(recipient)) throw refuse.recipient(`is not the 32 bytes of ${ADDRESS}`);
    if (hook.length !== HOOK_BYTES) throw refuse.hook(`must have ${HOOK_BYTES} bytes for Aleo, not ${hook.length}`);
    const [mode = 0] = hook;
    if (mode > PRIVATE_MODE) {
      throw refuse.hook(`has mode ${mode}, and Aleo knows 0 (public), 1 (record) and 2 (private)`);
    }
    const commitment = hook.subarray(1, mode === PRIVATE_MODE ? 33 : 1);
    if (mode === PRIVATE_MODE && isZero(commitment)) throw refuse.hook("lacks the commitment of Aleo's private mode");
    const used = 1 + commitment.length;
    if (!isZero(hook.subarray(used))) throw refuse.hook(`must be zero from byte ${used} on, in Aleo's mode ${mode}`);
  },
};

// Written out so that the package needs no dependency. It hashes only addresses and transfer ids: speed is no concern.
const RATE_BYTES = 136;

const rotate = (lane: bigint, bits: number): bigint =>
  BigInt.asUintN(64, (lane << BigInt(bits)) | (lane >> BigInt(64 - bits)));

/** Keccak-256 of at most one block, as 64 hex digits. */
export function keccak256(input: Uint8Array): string {
  if (input.length >= RATE_BYTES) throw new RangeError(`keccak256 takes fewer than ${RATE_BYTES} bytes`);
  const bytes = new Uint8Array(200);
  const state = new DataView(bytes.buffer);
  bytes.set([...input, 0x01]);
  state.setUint8(RATE_BYTES - 1, state.getUint8(RATE_BYTES - 1) | 0x80);
  permute(state);
  return Array.from(bytes.subarray(0, 32), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** Keccak-f[1600], with its rotations and round constants computed as the standard defines them. */
function permute(state: DataView): void {
  const five = [0, 1, 2, 3, 4];
  const offset = (x: number, y: number) => 8 * ((x % 5) + 5 * y);
  const get = (x: number, y: number) => state.getBigUint64(offset(x, y), true);
  const set = (x: number, y: number, lane: bigint) => state.setBigUint64(offset(x, y), lane, true);
  const parity = (x: number) => five.reduce((sum, y) => sum ^ get(x, y), 0n);

  for (let round = 0, register = 1; round < 24; round++) {
    const theta = five.map((x) => parity(x + 4) ^ rotate(parity(x + 1), 1));
    for (const [x, mask] of theta.entries()) for (const y of five) set(x, y, get(x, y) ^ mask);

    // rho and pi
    for (let step = 0, x = 1, y = 0, lane = get(x, y); step < 24; step++) {
      [x, y] = [y, (2 * x + 3 * y) % 5];
      const displaced = get(x, y);
      set(x, y, rotate(lane, (((step + 1) * (step + 2)) / 2) % 64));
      lane = displaced;
    }

    for (const y of five) {
      const chi = five.map((x) => get(x, y) ^ (~get(x + 1, y) & get(x + 2, y)));
      for (const [x, lane] of chi.entries()) set(x, y, lane);
    }

    // iota
    for (let bit = 0; bit < 7; bit++) {
      register = ((register << 1) ^ ((register >> 7) * 0x71)) & 0xff;
      if (register & 2) set(0, 0, get(0, 0) ^ (1n << BigInt(2 ** bit - 1)));
    }
  }
}

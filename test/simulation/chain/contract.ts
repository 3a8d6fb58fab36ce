// What a call does is spelled in its data: `<key>:<nature>`.

export const REVERT_DATA = '0xdead';
/** Mostly sound. A flaky call passes its estimate and reverts in half of the blocks that could take it. */
export const NATURES = [...Array(12).fill('sound'), 'flaky', 'flaky', 'reverting', 'costly', 'oversized'];

export const dataFor = (key, nature) => `${key}:${nature}`;

export function decode(data) {
  const [key, nature] = data === '0x' ? [] : data.split(':');
  return { key, nature };
}

export function estimateOf(data) {
  const { key, nature } = decode(data);
  if (nature === 'reverting') return { ok: false, revertData: REVERT_DATA };
  return { ok: true, gas: !key ? 21_000n : nature === 'costly' ? 2_000_000n : 100_000n };
}

export const logsOf = ({ tx, block, success }) =>
  tx.key && success ? [{ address: tx.to, topics: [block.hash], data: tx.data }] : [];

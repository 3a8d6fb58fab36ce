// What a call does is spelled in its data: `<key>:<nature>`.

export const REVERT_DATA = '0xdead';
export const OVERSIZED_WORDS = 'oversized data: transaction size 140000, limit 131072';
/** The sender knows neither of these phrases. */
export const FILTERED_WORDS = 'denied by policy 7';
export const ODD_WORDS = 'backend is having a bad day';
export const EXPECTATION = { address: '0xc0', topics: ['0x600d'], ifUnmet: 'end', ifUnrehearsed: 'end' };

/**
 * Most calls are sound. The others are these:
 *
 * - A flaky call passes its estimate and reverts in half of the blocks that could take it.
 * - Nodes always refuse the bytes of an oversized or a filtered call.
 * - A hungry call succeeds at its estimate, but emits the expected log only with much more gas.
 * - At some moment a preempted call starts to revert, and a souring one stops emitting the expected log.
 */
export const NATURES = [
  ...Array(16).fill('sound'),
  ...['flaky', 'flaky', 'reverting', 'costly', 'oversized', 'filtered', 'hungry', 'preempted', 'souring'],
];

export const dataFor = (key, nature) => `${key}:${nature}`;

export function decode(data) {
  const [key, nature] = data === '0x' ? [] : data.split(':');
  return { key, nature };
}

export const gasNeededBy = (nature) => (!nature ? 21_000n : nature === 'hungry' ? 300_000n : 100_000n);

/** `turned` holds the keys of the calls whose moment has come. */
export function execute({ to, data, gasLimit }, turned) {
  const { key, nature } = decode(data);
  if (nature === 'reverting' || (nature === 'preempted' && turned.has(key)))
    return { ok: false, revertData: REVERT_DATA };
  const gasUsed = gasLimit < gasNeededBy(nature) ? gasLimit : gasNeededBy(nature);
  const emits = key && gasUsed === gasNeededBy(nature) && !(nature === 'souring' && turned.has(key));
  return { ok: true, gasUsed, logs: emits ? [{ address: to, topics: EXPECTATION.topics, data }] : [] };
}

export function estimateOf({ data }, turned) {
  const { key, nature } = decode(data);
  const outcome = execute({ data, gasLimit: 0n }, turned);
  return outcome.ok ? { ok: true, gas: !key ? 21_000n : nature === 'costly' ? 2_000_000n : 100_000n } : outcome;
}

/** Each log names its block, so that a receipt from a lost fork shows. */
export const logsOf = ({ logs, block }) => logs.map((log) => ({ ...log, topics: [...log.topics, block.hash] }));

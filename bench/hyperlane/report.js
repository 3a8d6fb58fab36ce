import { EVENTS_PER_DISPATCH } from './chain.js';

const whole = (value) => Math.round(value).toLocaleString('en-US');
const show = (name, value) => console.log(`${name.padEnd(26)}${value}`);
const against = (name, value, target, isMet) =>
  show(name, `${value.padEnd(40)} target ${target}: ${isMet ? 'met' : 'MISSED'}`);

function showRun(name, { rate, seconds, cpu, memory }) {
  const used = Object.entries(cpu).map(([process, time]) => `${process} ${time.toFixed(2)}`);
  const held = memory ? `, ${whole(memory)} MB` : '';
  show(name, `${whole(rate)} events/s in ${seconds.toFixed(2)} s${held}. CPU seconds: ${used.join(', ')}`);
}

/** The least that xrelay's rate should be on each kind of node, as a percentage of Ponder's. */
const OVER_PONDER = { anvil: 300, replay: 500 };

/** `small` is the result at a tenth of the size, if this is the large one. */
export function showBackfill({ dispatches, busyBlocks }, node, { floor, ponder, xrelay }, small) {
  const events = whole(dispatches * EVENTS_PER_DISPATCH);
  console.log(`\nOn ${node}, ${whole(dispatches)} dispatches in ${whole(busyBlocks.length)} blocks: ${events} events`);
  showRun('Floor', floor);
  if (ponder) showRun('Ponder', ponder);
  showRun('xrelay', xrelay);
  const share = (name, other, target) => {
    const percent = (100 * xrelay.rate) / other.rate;
    against(name, `${whole(percent)}%`, `${target}%`, percent >= target);
  };
  if (ponder) share("  of Ponder's rate", ponder, OVER_PONDER[node]);
  if (small) share('  of its own at a tenth', small.xrelay, 95);
  against('  peak memory', `${whole(xrelay.memory)} MB`, 'under 300 MB', xrelay.memory < 300);
}

export function showTimes(name, times, judged, targetMs) {
  const text = ['median', judged].map((figure) => `${figure} ${whole(times[figure])} ms`).join(', ');
  against(name, text, `${whole(targetMs)} ms`, times[judged] <= targetMs);
}

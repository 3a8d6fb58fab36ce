import type { VNode } from 'preact';
import { h } from './dom.js';

export interface Chart {
  /** The text that a screen reader says in place of the chart. */
  description: string;
  /** The times along the x axis, which are evenly spaced, with the oldest first. */
  times: string[];
  /** A chart has one or two series, each with a value for every time. A null value leaves a gap. */
  series: { name: string; values: (number | null)[] }[];
  shape: 'bars' | 'lines';
  format: (value: number) => string;
  whenEmpty: string;
}

interface Scale {
  x: (index: number) => string;
  y: (value: number) => string;
}

const percent = (share: number): string => `${(share * 100).toFixed(2)}%`;
const clock = (time: string): string => time.slice(11, 16);

/** The y axis ends at the least round number that holds `highest` and whose half is also round. */
function roundTop(highest: number): number {
  const power = 10 ** Math.floor(Math.log10(highest));
  return ([2, 4, 6, 8].find((step) => step * power >= highest) ?? 10) * power;
}

/** Every coordinate is a percentage, so the chart fits any width with no measuring and no stretched text. */
export function chart({ description, times, series, shape, format, whenEmpty }: Chart): VNode {
  const highest = Math.max(0, ...series.flatMap(({ values }) => values.map((value) => value ?? 0)));
  const top = roundTop(highest || 1);
  const scale: Scale = { x: (index) => percent(index / times.length), y: (value) => percent(1 - value / top) };
  const { x, y } = scale;

  const grid = [0, top / 2, top].map((value) => [
    h('line', { class: 'grid', x1: 0, x2: '100%', y1: y(value), y2: y(value) }),
    highest > 0 && h('text', { x: -8, y: y(value), dy: 4, 'text-anchor': 'end' }, format(value)),
  ]);
  const tickEvery = Math.ceil(times.length / 4);
  const ticks = times.map(
    (time, index) =>
      index % tickEvery === Math.floor(tickEvery / 2) &&
      h('text', { x: x(index + 0.5), y: '100%', dy: 20, 'text-anchor': 'middle' }, clock(time)),
  );
  const marks = series.map(({ values }, index) =>
    h('g', { class: `series-${index}` }, shape === 'bars' ? bars(values, scale, top) : lines(values, scale)),
  );
  const readings = times.map((time, index) => {
    const values = series.flatMap(({ name, values: { [index]: value = null } }) =>
      value === null ? [] : `${name}: ${format(value)}`,
    );
    const title = h('title', {}, [`${clock(time)} UTC`, ...values].join('\n'));
    return h('rect', { class: 'reading', x: x(index), width: x(1), height: '100%' }, title);
  });
  const nothing = highest === 0 && h('text', { x: '50%', y: '30%', 'text-anchor': 'middle' }, whenEmpty);
  const label = highest === 0 ? whenEmpty : description;
  const plot = h('svg', { role: 'img', 'aria-label': label }, grid, ticks, nothing, marks.toReversed(), readings);
  return h('div', { class: 'chart' }, plot);
}

export const legend = (...names: string[]) =>
  names.map((name, index) => h('span', { class: `legend series-${index}` }, name));

function bars(values: (number | null)[], { x, y }: Scale, top: number) {
  return values.map((value, index) =>
    value ? h('rect', { x: x(index + 0.15), width: x(0.7), y: y(value), height: percent(value / top), rx: 1.5 }) : null,
  );
}

function lines(values: (number | null)[], { x, y }: Scale) {
  return values.map((value, index) => {
    if (value === null) return null;
    const [before = null, after = null] = [values[index - 1], values[index + 1]];
    if (after !== null) return h('line', { x1: x(index + 0.5), y1: y(value), x2: x(index + 1.5), y2: y(after) });
    return before === null && h('circle', { cx: x(index + 0.5), cy: y(value), r: 2.5 });
  });
}

import { h, svg } from './dom.js';

export interface Chart {
  /** What a screen reader says in its place. */
  description: string;
  /** Evenly spaced, oldest first. */
  times: string[];
  /** One or two, with a value for each time. Null is a gap. */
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

/** The least top whose half is also a round number. */
function roundTop(highest: number): number {
  const power = 10 ** Math.floor(Math.log10(highest));
  return ([2, 4, 6, 8].find((step) => step * power >= highest) ?? 10) * power;
}

/** Every coordinate is a percentage, so it fits any width with no measuring and no stretched text. */
export function chart({ description, times, series, shape, format, whenEmpty }: Chart): HTMLElement {
  const highest = Math.max(0, ...series.flatMap(({ values }) => values.map((value) => value ?? 0)));
  const top = roundTop(highest || 1);
  const scale: Scale = { x: (index) => percent(index / times.length), y: (value) => percent(1 - value / top) };
  const { x, y } = scale;

  const grid = [0, top / 2, top].map((value) => [
    svg('line', { class: 'grid', x1: 0, x2: '100%', y1: y(value), y2: y(value) }),
    highest > 0 && svg('text', { x: -8, y: y(value), dy: 4, 'text-anchor': 'end' }, format(value)),
  ]);
  const tickEvery = Math.ceil(times.length / 4);
  const ticks = times.map(
    (time, index) =>
      index % tickEvery === Math.floor(tickEvery / 2) &&
      svg('text', { x: x(index + 0.5), y: '100%', dy: 20, 'text-anchor': 'middle' }, clock(time)),
  );
  const marks = series.map(({ values }, index) =>
    svg('g', { class: `series-${index}` }, shape === 'bars' ? bars(values, scale, top) : lines(values, scale)),
  );
  const readings = times.map((time, index) => {
    const values = series.flatMap(({ name, values: { [index]: value = null } }) =>
      value === null ? [] : `${name}: ${format(value)}`,
    );
    const title = svg('title', {}, [`${clock(time)} UTC`, ...values].join('\n'));
    return svg('rect', { class: 'reading', x: x(index), width: x(1), height: '100%' }, title);
  });
  const nothing = highest === 0 && svg('text', { x: '50%', y: '30%', 'text-anchor': 'middle' }, whenEmpty);
  const label = highest === 0 ? whenEmpty : description;
  const plot = svg('svg', { role: 'img', 'aria-label': label }, grid, ticks, nothing, marks.toReversed(), readings);
  return h('div', { class: 'chart' }, plot);
}

export const legend = (...names: string[]) =>
  names.map((name, index) => h('span', { class: `legend series-${index}` }, name));

function bars(values: (number | null)[], { x, y }: Scale, top: number) {
  return values.map((value, index) =>
    value
      ? svg('rect', { x: x(index + 0.15), width: x(0.7), y: y(value), height: percent(value / top), rx: 1.5 })
      : null,
  );
}

function lines(values: (number | null)[], { x, y }: Scale) {
  return values.map((value, index) => {
    if (value === null) return null;
    const [before = null, after = null] = [values[index - 1], values[index + 1]];
    if (after !== null) return svg('line', { x1: x(index + 0.5), y1: y(value), x2: x(index + 1.5), y2: y(after) });
    return before === null && svg('circle', { cx: x(index + 0.5), cy: y(value), r: 2.5 });
  });
}

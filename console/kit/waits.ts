import type { VNode } from 'preact';
import { h, type Child } from './dom.js';
import { age, count } from './format.js';
import { card, empty, muted, type Tone } from './widgets.js';

export interface WaitMeaning {
  tone: Tone;
  title: string;
  cause: string;
  next: string;
}

export interface WaitGroup extends WaitMeaning {
  code: string;
  size: number;
  oldestSince: string;
  href: string;
}

const URGENCY: Tone[] = ['bad', 'warn', 'busy', 'plain'];

export function waitsCard(groups: WaitGroup[]): VNode {
  const rows = groups
    .toSorted((a, b) => URGENCY.indexOf(a.tone) - URGENCY.indexOf(b.tone))
    .map(({ code, tone, title, cause, next, size, oldestSince, href }) => {
      const link = h(
        'a',
        { class: tone, href },
        h('span', { class: 'tally' }, count(size)),
        h('span', {}, h('strong', {}, title), h('small', {}, muted(cause))),
        h('span', { class: 'next' }, next),
        h('span', { class: 'oldest' }, h('strong', {}, age(oldestSince)), h('small', {}, muted('oldest'))),
      );
      return h('li', { key: code }, link);
    });
  const list = rows.length > 0 ? h('ul', { class: 'waits' }, rows) : empty('Nothing is waiting.');
  return card('Waiting', rows.length > 0 && 'Most urgent first', list);
}

export const line = (...content: Child[]) => h('p', {}, content);
export const nextStep = (text: string) => line(h('strong', {}, 'Next: '), text);

/** The box that explains why a job or a message is in its present state. */
export function callout(tone: Tone, title: string, ...content: Child[]): VNode {
  return h('section', { class: `callout ${tone}`, 'aria-label': 'Why', key: 'why' }, h('h2', {}, title), content);
}

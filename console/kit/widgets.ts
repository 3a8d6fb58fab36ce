import { h, on, type Child } from './dom.js';
import { age, dateTime } from './format.js';
import { hrefOf, type Query } from './route.js';

export type Tone = 'good' | 'warn' | 'bad' | 'busy' | 'plain';

export const badge = (tone: Tone, text: string) => h('span', { class: `badge ${tone}` }, text);

export const muted = (...content: Child[]) => h('span', { class: 'muted' }, content);

export const empty = (text: string) => h('p', { class: 'empty' }, text);

export const notice = (tone: Tone, ...content: Child[]) => h('p', { class: `notice ${tone}` }, content);

/** Words that someone else wrote, set apart so that they cannot pass for ours. */
export const quoted = (text: string) => h('samp', {}, text);

export const ago = (time: string) => h('time', { datetime: time, title: dateTime(time) }, `${age(time)} ago`);

/** A view's first element. Its heading takes the focus after a move between views. */
export function heading(title: Child, summary: Child, ...tools: Child[]) {
  const text = h('div', {}, h('h1', { tabindex: -1 }, title), h('p', { class: 'muted' }, summary));
  return h('div', { class: 'heading' }, text, h('div', { class: 'tools' }, tools));
}

export function card(title: string, aside: Child, ...content: Child[]) {
  const head = h('header', {}, h('h2', {}, title), h('div', { class: 'aside' }, aside));
  return h('section', { class: 'card', 'aria-label': title, 'data-key': title }, head, content);
}

export const columns = (...cards: Child[]) => h('div', { class: 'columns' }, cards);

export interface Stat {
  label: string;
  value: string;
  note: Child;
  tone?: Tone;
  href?: string;
}

export function stats(...figures: Stat[]) {
  const tile = ({ label, value, note, tone = 'plain', href }: Stat) =>
    h(href ? 'a' : 'div', { class: `stat ${tone}`, href }, h('span', {}, label), h('strong', {}, value), muted(note));
  return h('div', { class: 'stats' }, figures.map(tile));
}

/** A row whose value is null is left out. */
export function facts(rows: Record<string, Child>) {
  const shown = Object.entries(rows).filter(([, value]) => value !== null);
  return h(
    'dl',
    { class: 'facts' },
    shown.map(([name, value]) => h('div', { 'data-key': name }, h('dt', {}, name), h('dd', {}, value))),
  );
}

export function button(label: string, press: () => unknown, kind: 'primary' | 'danger' | 'plain' = 'plain') {
  return on('click', h('button', { type: 'button', class: kind, 'data-key': label }, label), press);
}

/** Links of which one is current. Their ids keep the focus on one across the move. */
export function chips(name: string, choices: { label: string; href: string; current: boolean }[]) {
  const links = choices.map(({ label, href, current }) =>
    h(
      'a',
      { id: `${name} ${label}`.toLowerCase().replaceAll(' ', '-'), href, 'aria-current': current && 'true' },
      label,
    ),
  );
  return h('nav', { class: 'chips', 'aria-label': name }, links);
}

/** Goes to the tab, with the text as `q`. The `/` key focuses it. */
export function searchBox(tab: string, label: string, placeholder: string, value: string | null = null) {
  const attributes = { id: 'search', name: 'q', type: 'search', maxlength: 200, autocomplete: 'off' };
  const input = h('input', { ...attributes, spellcheck: 'false', 'aria-label': label, placeholder, value });
  const form = h('form', { role: 'search', class: 'search' }, input, h('kbd', { 'aria-hidden': 'true' }, '/'));
  return on('submit', form, ({ target }) => {
    // Not `input`: after a refresh, the one on the page is an earlier render's.
    const typed = target instanceof HTMLFormElement ? target.querySelector('input')?.value : null;
    location.hash = hrefOf(tab, { q: typed?.trim() });
  });
}

/** The cursor is in the URL, so Back is the previous page. */
export function pager(tab: string, query: Query, nextCursor: string | null) {
  const link = (label: string, cursor: string | null) =>
    h('a', { class: 'button', 'data-key': label, href: hrefOf(tab, { ...query, cursor }) }, label);
  const links = [query.cursor ? link('Newest', null) : null, nextCursor ? link('Older', nextCursor) : null];
  return links.some(Boolean) && h('nav', { class: 'pager', 'aria-label': 'Pages' }, links);
}

import { createRef } from 'preact';
import { h, type Child } from './dom.js';
import { age, dateTime } from './format.js';
import { pastedHex } from './pasted.js';
import { hrefOf, type Query } from './route.js';

export type Tone = 'good' | 'warn' | 'bad' | 'busy' | 'plain';

export const badge = (tone: Tone, text: string) => h('span', { class: `badge ${tone}` }, text);

export const muted = (...content: Child[]) => h('span', { class: 'muted' }, content);

/** Puts a second, quieter line under a table's cell. */
export const below = (text: Child) => h('small', {}, muted(text));

export const empty = (text: string) => h('p', { class: 'empty' }, text);

export const notice = (tone: Tone, ...content: Child[]) => h('p', { class: `notice ${tone}` }, content);

/** Sets apart outside text, such as a revert reason, so that it cannot pass for the console's own words. */
export const quoted = (text: string) => h('samp', {}, text);

export const ago = (time: string) => h('time', { datetime: time, title: dateTime(time) }, `${age(time)} ago`);

/** Every view starts with this heading, whose title takes the focus after a move between views. */
export function heading(title: Child, summary: Child, ...tools: Child[]) {
  const text = h('div', {}, h('h1', { tabindex: -1 }, title), h('p', { class: 'muted' }, summary));
  return h('div', { class: 'heading' }, text, h('div', { class: 'tools' }, tools));
}

export function card(title: string, aside: Child, ...content: Child[]) {
  const head = h('header', {}, h('h2', {}, title), h('div', { class: 'aside' }, aside));
  return h('section', { class: 'card', 'aria-label': title, key: title }, head, content);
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

/** Lists names with their values, and leaves out each row whose value is null. */
export function facts(rows: Record<string, Child>) {
  const shown = Object.entries(rows).filter(([, value]) => value !== null);
  return h(
    'dl',
    { class: 'facts' },
    shown.map(([name, value]) => h('div', { key: name, 'data-key': name }, h('dt', {}, name), h('dd', {}, value))),
  );
}

export function button(label: string, press: () => unknown, kind: 'primary' | 'danger' | 'plain' = 'plain') {
  return h('button', { type: 'button', class: kind, key: label, onClick: press }, label);
}

/** Makes a form's `onSubmit`, which keeps the browser from sending the form itself. */
export const submitTo = (handle: () => unknown) => (event: Event) => {
  event.preventDefault();
  handle();
};

/** Shows the last of a form's refusals. Each gets a new element, so that a screen reader announces a repeated one. */
export const refusal = (reasons: string[]) =>
  h(
    'div',
    { role: 'alert' },
    reasons.length > 0 && h('p', { class: 'notice bad', key: reasons.length }, reasons.at(-1)),
  );

/** A row of filter links. Each has an id, so that the one that was followed gets the focus back in the new view. */
export function chips(name: string, choices: { label: string; href: string; current: boolean }[]) {
  const links = choices.map(({ label, href, current }) =>
    h(
      'a',
      { id: `${name} ${label}`.toLowerCase().replaceAll(' ', '-'), href, 'aria-current': current ? 'true' : undefined },
      label,
    ),
  );
  return h('nav', { class: 'chips', 'aria-label': name }, links);
}

/** A search opens the given tab, with what `readQuery` makes of the typed text as `q`. The `/` key focuses the box. */
export function searchBox(
  tab: string,
  label: string,
  placeholder: string,
  value: string | null = null,
  readQuery = pastedHex,
) {
  const field = createRef<HTMLInputElement>();
  const input = h('input', {
    ref: field,
    id: 'search',
    name: 'q',
    type: 'search',
    autocomplete: 'off',
    spellcheck: false,
    'aria-label': label,
    placeholder,
    // With `value`, each refresh would overwrite what the operator is typing.
    defaultValue: value ?? undefined,
  });
  const onSubmit = submitTo(() => (location.hash = hrefOf(tab, { q: readQuery(field.current?.value ?? '') })));
  return h('form', { role: 'search', class: 'search', onSubmit }, input, h('kbd', { 'aria-hidden': 'true' }, '/'));
}

/** The page's cursor is kept in the URL, so that the browser's Back button leads to the previous page. */
export function pager(tab: string, query: Query, nextCursor: string | null) {
  const link = (label: string, cursor: string | null) =>
    h('a', { class: 'button', key: label, href: hrefOf(tab, { ...query, cursor }) }, label);
  const links = [query.cursor ? link('Newest', null) : null, nextCursor ? link('Older', nextCursor) : null];
  return links.some(Boolean) && h('nav', { class: 'pager', 'aria-label': 'Pages' }, links);
}

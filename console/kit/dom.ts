import { createElement, render, toChildArray, type JSX, type VNode } from 'preact';

export type Child = VNode | string | number | null | undefined | false | Child[];

type Attributes<Tag extends keyof JSX.IntrinsicElements> = JSX.IntrinsicElements[Tag] &
  Record<`data-${string}`, string>;

/** Control characters would be invisible, and direction marks could reorder the text around them. */
const HIDDEN = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;

const markHidden = (content: Child) =>
  toChildArray(content).map((child) => (typeof child === 'string' ? child.replace(HIDDEN, '\ufffd') : child));

/** Views call this instead of Preact's own `h`, so that no outside text can hide or reorder what an operator reads. */
export function h<Tag extends keyof JSX.IntrinsicElements>(
  tag: Tag,
  attributes: Attributes<Tag>,
  ...children: Child[]
): VNode {
  return createElement<object>(tag, attributes, markHidden(children));
}

/** Brings `parent` up to date. Preact keeps the elements that it can, and with them focus, selection and typed text. */
export function draw(parent: Element, content: Child): void {
  render(markHidden(content), parent);
}

/** Draws on new elements, so that no typed text is carried over and a screen reader announces the content again. */
export function drawAfresh(parent: Element, content: Child): void {
  draw(parent, null);
  draw(parent, content);
}

export function byId(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}`);
  return element;
}

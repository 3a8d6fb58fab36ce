export type Child = Node | string | number | null | undefined | false | Child[];

export interface Attributes {
  /** Names an element among its siblings, so that a refresh keeps it, and its focus, when they change. */
  'data-key'?: string;
  [name: string]: string | number | boolean | null | undefined;
}

type Handler = (event: Event) => void;

/** Beside the elements rather than on them, so that `patch` can hand a kept element its newest handler. */
export const handlers = new WeakMap<EventTarget, { type: string; handle: Handler }>();

for (const type of ['click', 'submit']) {
  document.addEventListener(type, (event) => {
    const found = event.composedPath().map((target) => handlers.get(target));
    const handler = found.find((candidate) => candidate?.type === type);
    if (!handler) return;
    event.preventDefault();
    handler.handle(event);
  });
}

export function on<Target extends Element>(type: 'click' | 'submit', element: Target, handle: Handler): Target {
  handlers.set(element, { type, handle });
  return element;
}

/** Control characters would be invisible, and direction marks could reorder the text around them. */
const HIDDEN = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;

/** A string always becomes a text node: nothing in the console parses HTML. */
export function nodesOf(child: Child): Node[] {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (child === null || child === undefined || child === false) return [];
  return [child instanceof Node ? child : document.createTextNode(String(child).replace(HIDDEN, '\ufffd'))];
}

function fill<Target extends Element>(element: Target, attributes: Attributes, children: Child[]): Target {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    element.setAttribute(name, value === true ? '' : String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

export function h<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes: Attributes, ...children: Child[]) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: keyof SVGElementTagNameMap, attributes: Attributes, ...children: Child[]): SVGElement {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function byId(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}`);
  return element;
}

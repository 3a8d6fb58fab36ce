import { handlers, nodesOf, type Child } from './dom.js';

const identity = (node: Node): string =>
  node instanceof Element ? `${node.nodeName} ${node.getAttribute('data-key') ?? node.id}` : node.nodeName;

/** Makes `parent` hold `content`, keeping the nodes it can, and with them focus, selection and typed text. */
export function patch(parent: Element, content: Child): void {
  const spare = new Map<string, ChildNode[]>();
  for (const node of parent.childNodes) spare.set(identity(node), [...(spare.get(identity(node)) ?? []), node]);
  const wanted = nodesOf(content).map((fresh) => {
    const kept = spare.get(identity(fresh))?.shift();
    if (kept) update(kept, fresh);
    return kept ?? fresh;
  });
  // Removed first, so that a kept node need not move: moving it would take its focus.
  for (const node of [...spare.values()].flat()) node.remove();
  wanted.forEach((node, index) => {
    const present = parent.childNodes[index] ?? null;
    if (present !== node) parent.insertBefore(node, present);
  });
}

function update(kept: Node, fresh: Node): void {
  if (!(kept instanceof Element && fresh instanceof Element)) {
    if (kept.textContent !== fresh.textContent) kept.textContent = fresh.textContent;
    return;
  }
  for (const name of kept.getAttributeNames()) if (!fresh.hasAttribute(name)) kept.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (kept.getAttribute(name) !== value) kept.setAttribute(name, value);
  const handler = handlers.get(fresh);
  if (handler) handlers.set(kept, handler);
  else handlers.delete(kept);
  patch(kept, [...fresh.childNodes]);
}

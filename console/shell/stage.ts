import { byId, nodesOf, type Child } from '../kit/dom.js';
import { patch } from '../kit/patch.js';

/** The page's `main`: refreshed in place, but replaced when the URL changes. */
export class Stage {
  private readonly view = byId('view');
  private shownHash: string | null = null;

  /** Whether what it shows is for the present URL. */
  get isCurrent(): boolean {
    return this.shownHash === location.hash;
  }

  show(content: Child): void {
    const focused = document.activeElement;
    if (this.isCurrent) {
      patch(this.view, content);
    } else {
      this.view.replaceChildren(...nodesOf(content));
      this.shownHash = location.hash;
      scrollTo(0, 0);
    }
    if (focused && focused !== document.activeElement) this.refocus(focused);
  }

  /** Otherwise the next Tab would start from the top of the page. */
  private refocus(lost: Element): void {
    const same = lost.isConnected ? lost : document.getElementById(lost.id);
    const heir = same instanceof HTMLElement ? same : this.view.querySelector('h1');
    heir?.focus({ preventScroll: true });
  }
}

import { closeQuestions } from '../kit/action.js';
import { byId, draw, drawAfresh, type Child } from '../kit/dom.js';

/** Holds the open view, which is refreshed in place, but replaced when the URL changes. */
export class Stage {
  private readonly view = byId('view');
  private shownHash: string | null = null;

  /** Whether the view on the page belongs to the present URL. */
  get isCurrent(): boolean {
    return this.shownHash === location.hash;
  }

  show(content: Child): void {
    const focused = document.activeElement;
    if (this.isCurrent) {
      draw(this.view, content);
    } else {
      // The old view's buttons stay on the page while the new one loads, and one may have opened a question.
      closeQuestions();
      drawAfresh(this.view, content);
      this.shownHash = location.hash;
      scrollTo(0, 0);
    }
    if (focused && focused !== document.activeElement) this.refocus(focused);
  }

  /** Restores a focus that a redraw took away. Otherwise the Tab key would start again from the top of the page. */
  private refocus(lost: Element): void {
    const same = lost.isConnected ? lost : document.getElementById(lost.id);
    const heir = same instanceof HTMLElement ? same : this.view.querySelector('h1');
    heir?.focus({ preventScroll: true });
  }
}

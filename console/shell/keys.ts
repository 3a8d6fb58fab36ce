import type { Tab } from '../kit/lane.js';
import { hrefOf } from '../kit/route.js';

/** `/` goes to the search box, and a digit to that tab. */
export function listenForKeys(tabs: Tab[], signal: AbortSignal): void {
  function press(event: KeyboardEvent): void {
    const typing = event.target instanceof Element && event.target.closest('input, select, textarea, dialog');
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const tab = tabs[Number(event.key) - 1];
    if (tab) location.hash = hrefOf(tab.path);
    const search = document.getElementById('search');
    if (event.key === '/' && search instanceof HTMLInputElement) {
      event.preventDefault();
      search.focus();
      search.select();
    }
  }
  document.addEventListener('keydown', press, { signal });
}

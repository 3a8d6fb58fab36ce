import { byId } from '../kit/dom.js';

const KEY = 'xrelay.theme';

/** The console follows the system's colour scheme until the operator picks the other one. */
export function offerThemes(): void {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const ofSystem = () => (system.matches ? 'dark' : 'light');
  const chosen = () => localStorage.getItem(KEY) ?? ofSystem();
  const other = () => (chosen() === 'dark' ? 'light' : 'dark');
  const toggle = byId('theme');

  function apply(): void {
    document.documentElement.dataset.theme = chosen();
    toggle.textContent = other() === 'dark' ? 'Dark' : 'Light';
    toggle.ariaLabel = `Switch to the ${other()} theme`;
  }

  toggle.addEventListener('click', () => {
    if (other() === ofSystem()) localStorage.removeItem(KEY);
    else localStorage.setItem(KEY, other());
    apply();
  });
  system.addEventListener('change', apply);
  apply();
}

/** This is a little over the half second that desktops allow between the clicks of a double click. */
const DOUBLE_CLICK_MS = 600;
const DOUBLE_CLICK_PX = 6;

/**
 * Drops the second click of a double click, if either click is on a button. The first click changes the page, so the
 * second would land on whatever came in its place: a dialog's confirmation, Cancel, or the next row's button.
 */
export function ignoreDoubleClicks(): void {
  let last: { click: MouseEvent; onButton: boolean } | null = null;

  function filter(click: MouseEvent): void {
    // A click that a key made has no place on the page.
    if (click.detail === 0) return;
    // A touch screen may count each tap as a first click, so time and distance are checked too.
    const isRepeat =
      last !== null &&
      (click.detail > 1 ||
        (click.timeStamp - last.click.timeStamp < DOUBLE_CLICK_MS &&
          Math.hypot(click.clientX - last.click.clientX, click.clientY - last.click.clientY) < DOUBLE_CLICK_PX));
    const isOnButton = click.target instanceof Element && click.target.closest('button') !== null;
    last = { click, onButton: isOnButton || (isRepeat && last?.onButton === true) };
    if (!isRepeat || !last.onButton) return;
    click.preventDefault();
    click.stopPropagation();
  }

  addEventListener('click', filter, { capture: true });
  addEventListener('input', () => (last = null), { capture: true });
}

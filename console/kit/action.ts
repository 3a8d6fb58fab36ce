import { ApiError, messageOf } from './api.js';
import { byId, draw, drawAfresh, h, type Child } from './dom.js';
import { button, notice, refusal, submitTo, type Tone } from './widgets.js';

/** This event is sent on `window` after an action, so that the page refreshes at once. */
export const ACTED = 'xrelay:acted';
/** This event is sent on `window` when a refresh of the view has ended, well or badly. */
export const REFRESHED = 'xrelay:refreshed';
const TOAST_MS = 6000;

export interface Action {
  run: () => Promise<unknown>;
  /** The message that the operator sees when the action has worked. */
  done: string;
}

export interface Question extends Action {
  title: string;
  body: Child;
  confirm: string;
  danger?: boolean;
}

let toastTimer: number | undefined;

function toast(tone: Tone, text: string): void {
  const dismiss = () => draw(byId('toast'), null);
  drawAfresh(byId('toast'), notice(tone, h('span', {}, text), tone === 'bad' && button('Dismiss', dismiss)));
  clearTimeout(toastTimer);
  if (tone !== 'bad') toastTimer = setTimeout(dismiss, TOAST_MS);
}

/** Runs the action, and resolves to the reason why it failed, or to null if it worked. */
async function attempt({ run, done }: Action): Promise<string | null> {
  try {
    await run();
    toast('good', done);
    return null;
  } catch (error) {
    const unanswered = error instanceof ApiError && error.status === null;
    return unanswered ? 'The service did not answer. The admin log will show whether it acted.' : messageOf(error);
  } finally {
    window.dispatchEvent(new Event(ACTED));
  }
}

/** Runs an action without asking first, so it suits only those that are safe to do by mistake. */
export async function act(action: Action): Promise<void> {
  // Until the view shows what the last action did, its buttons are those of the state before.
  const view = byId('view');
  if (view.ariaBusy === 'true') return;
  view.ariaBusy = 'true';
  const failure = await attempt(action);
  if (failure !== null) toast('bad', failure);
  addEventListener(REFRESHED, () => (view.ariaBusy = null), { once: true });
}

/** A question is about the view behind it, so it must go when that view does. */
export function closeQuestions(): void {
  for (const dialog of document.querySelectorAll('dialog')) dialog.close();
}

/** Asks the operator before it runs an action. If the service refuses, the dialog stays open and shows why. */
export function ask(question: Question): void {
  if (document.querySelector('dialog[open]')) return;
  const dialog = document.createElement('dialog');
  const failures: string[] = [];
  let busy = false;

  function show(): void {
    // The first control takes the focus: a field if there is one, and otherwise "Go back".
    const buttons = [
      button('Go back', () => dialog.close()),
      h('button', { class: question.danger ? 'danger solid' : 'primary' }, question.confirm),
    ];
    const title = h('h2', { id: 'question' }, question.title);
    const content = [title, question.body, refusal(failures), h('footer', {}, buttons)];
    draw(dialog, h('form', { 'aria-busy': busy, onSubmit: submitTo(submit) }, content));
  }

  async function submit(): Promise<void> {
    // The dialog can close while the request is under way, so it is asked each time.
    const isOpen = () => dialog.open;
    if (busy || !isOpen()) return;
    busy = true;
    show();
    const failure = await attempt(question);
    busy = false;
    if (failure === null) dialog.close();
    else if (isOpen()) failures.push(failure);
    else toast('bad', failure);
    show();
  }

  show();
  dialog.setAttribute('aria-labelledby', 'question');
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

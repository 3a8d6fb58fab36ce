import { ApiError, messageOf } from './api.js';
import { byId, h, on, type Child } from './dom.js';
import { button, notice, type Tone } from './widgets.js';

/** Sent on `window` after an action, so that the page refreshes at once. */
export const ACTED = 'xrelay:acted';
const TOAST_MS = 6000;

export interface Action {
  run: () => Promise<unknown>;
  /** Said when it has worked. */
  done: string;
}

export interface Question extends Action {
  title: string;
  body: Child;
  confirm: string;
  danger?: boolean;
}

function toast(tone: Tone, text: string): void {
  const shown: HTMLElement = notice(
    tone,
    h('span', {}, text),
    tone === 'bad' && button('Dismiss', () => shown.remove()),
  );
  byId('toast').replaceChildren(shown);
  if (tone !== 'bad') setTimeout(() => shown.remove(), TOAST_MS);
}

/** Resolves to why it failed, or to null. */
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

/** For what is safe to do by mistake. */
export async function act(action: Action): Promise<void> {
  const failure = await attempt(action);
  if (failure !== null) toast('bad', failure);
}

/** Asks first. A refusal is shown in the dialog, which stays open. */
export function ask(question: Question): void {
  const problem = h('div', { role: 'alert' });
  // The first control takes the focus: a field if there is one, and otherwise the way out.
  const buttons = [
    button('Go back', () => dialog.close()),
    h('button', { class: question.danger ? 'danger solid' : 'primary' }, question.confirm),
  ];
  const title = h('h2', { id: 'question' }, question.title);
  const form = h('form', {}, title, question.body, problem, h('footer', {}, buttons));
  const dialog: HTMLDialogElement = h('dialog', { 'aria-labelledby': 'question' }, form);

  async function submit(): Promise<void> {
    if (form.ariaBusy === 'true') return;
    form.ariaBusy = 'true';
    const failure = await attempt(question);
    form.ariaBusy = 'false';
    if (failure === null) dialog.close();
    else if (dialog.open) problem.replaceChildren(notice('bad', failure));
    else toast('bad', failure);
  }

  on('submit', form, () => void submit());
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

import { messageOf, send, statusOf, token } from '../kit/api.js';
import { byId, h, on, type Child } from '../kit/dom.js';
import { notice } from '../kit/widgets.js';

const WRONG = 'That is not the admin token.';

const code = (text: string) => h('code', {}, text);

function showGate(title: string, ...content: Child[]): void {
  document.title = 'xrelay console';
  byId('view').replaceChildren(h('section', { class: 'card gate' }, h('h1', {}, title), content));
}

export function showSetUp(): void {
  showGate(
    'The console needs a token',
    h('p', {}, 'Set ', code('ADMIN_TOKEN'), ' to a long random value, restart the service, and reload this page.'),
    h('pre', {}, 'echo "ADMIN_TOKEN=$(openssl rand -hex 32)" >> .env'),
  );
}

/** Resolves to why the token was not accepted, or to null. */
async function objectionTo(candidate: string): Promise<string | null> {
  // A header cannot carry anything else.
  if (!/^[ -~]+$/.test(candidate)) return WRONG;
  return send('GET', 'admin/actions?limit=1', undefined, candidate).then(
    () => null,
    // The token is checked before the database is asked, and the console is needed when that is down.
    (error: unknown) => (statusOf(error) === 500 ? null : statusOf(error) === 401 ? WRONG : messageOf(error)),
  );
}

/** Resolves once a token that the service accepts is stored. */
export function showSignIn(refused: boolean): Promise<void> {
  const input = h('input', { type: 'password', required: true, autocomplete: 'current-password' });
  const problem = h('div', { role: 'alert' }, refused && notice('bad', 'The service no longer accepts your token.'));
  const form = h(
    'form',
    {},
    h('label', {}, 'Admin token', input),
    problem,
    h('button', { class: 'primary' }, 'Sign in'),
  );
  const help = h('p', {}, 'Enter the value of ', code('ADMIN_TOKEN'), '. It is kept until this tab closes.');
  showGate('Operator console', help, form);
  input.focus();

  return new Promise((resolve) => {
    async function submit(candidate: string): Promise<void> {
      const objection = await objectionTo(candidate);
      if (objection === null) return resolve(token.set(candidate));
      problem.replaceChildren(notice('bad', objection));
      input.select();
    }
    on('submit', form, () => void submit(input.value.trim()));
  });
}

import { createRef } from 'preact';
import { messageOf, send, statusOf, token } from '../kit/api.js';
import { byId, draw, h, type Child } from '../kit/dom.js';
import { refusal, submitTo } from '../kit/widgets.js';

const WRONG = 'That is not the admin token.';

const code = (text: string) => h('code', {}, text);

function showGate(title: string, ...content: Child[]): void {
  document.title = 'xrelay console';
  draw(byId('view'), h('section', { class: 'card gate' }, h('h1', {}, title), content));
}

export function showSetUp(): void {
  showGate(
    'The console needs a token',
    h('p', {}, 'Set ', code('ADMIN_TOKEN'), ' to a long random value, restart the service, and reload this page.'),
    h('pre', {}, 'echo "ADMIN_TOKEN=$(openssl rand -hex 32)" >> .env'),
  );
}

/** Resolves to the reason why the service refused the token, or to null if it accepted it. */
async function objectionTo(candidate: string): Promise<string | null> {
  // An HTTP header can carry only printable ASCII, so no other text can be the token.
  if (!/^[ -~]+$/.test(candidate)) return WRONG;
  return send('GET', 'admin/actions?limit=1', undefined, candidate).then(
    () => null,
    // The token is checked before the database is asked, and the console is needed when that is down.
    (error: unknown) => (statusOf(error) === 500 ? null : statusOf(error) === 401 ? WRONG : messageOf(error)),
  );
}

/** Resolves once a token that the service accepts is stored. */
export function showSignIn(refused: boolean): Promise<void> {
  const field = createRef<HTMLInputElement>();
  const objections = refused ? ['The service no longer accepts your token.'] : [];

  return new Promise((resolve) => {
    function show(): void {
      const input = h('input', { ref: field, type: 'password', required: true, autocomplete: 'current-password' });
      const controls = [
        h('label', {}, 'Admin token', input),
        refusal(objections),
        h('button', { class: 'primary' }, 'Sign in'),
      ];
      const help = h('p', {}, 'Enter the value of ', code('ADMIN_TOKEN'), '. It is kept until this tab closes.');
      showGate('Operator console', help, h('form', { onSubmit: submitTo(submit) }, controls));
    }

    async function submit(): Promise<void> {
      const candidate = field.current?.value.trim() ?? '';
      const objection = await objectionTo(candidate);
      if (objection === null) return resolve(token.set(candidate));
      // A later try may have been accepted meanwhile, and the form must not come back over the view.
      if (field.current === null) return;
      objections.push(objection);
      show();
      field.current.select();
    }

    // The last sign-in's form may still be there, with its token typed in.
    draw(byId('view'), null);
    show();
    field.current?.focus();
  });
}

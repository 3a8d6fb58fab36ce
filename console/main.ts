import { messageOf, read, token } from './kit/api.js';
import { byId, draw, h } from './kit/dom.js';
import type { Lane } from './kit/lane.js';
import { notice } from './kit/widgets.js';
import { ignoreDoubleClicks } from './shell/clicks.js';
import { showLive } from './shell/live.js';
import { showSetUp, showSignIn } from './shell/sign-in.js';
import { offerThemes } from './shell/theme.js';

async function loadLane(name: string): Promise<Lane> {
  return ((await import(`./lanes/${name}/lane.js`)) as { lane: Lane }).lane;
}

async function start(): Promise<void> {
  const manifest = await read<{ admin: boolean; lanes: string[] }>('console/lanes.json');
  if (!manifest.admin) return showSetUp();
  const lanes = await Promise.all(manifest.lanes.map(loadLane));
  for (let refused = false; ;) {
    if (token.get() === null) await showSignIn(refused);
    refused = (await showLive(lanes)) === 'refused';
    token.forget();
  }
}

// Preact leaves alone what it did not draw, so the page's `noscript` is removed here.
byId('view').replaceChildren();
offerThemes();
ignoreDoubleClicks();
start().catch((error: unknown) => {
  draw(byId('trouble'), notice('bad', h('strong', {}, 'The console did not load. '), messageOf(error)));
});

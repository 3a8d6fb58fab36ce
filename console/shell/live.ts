import { ACTED } from '../kit/action.js';
import { messageOf, statusOf } from '../kit/api.js';
import { byId, h, on, type Child } from '../kit/dom.js';
import { dateTime } from '../kit/format.js';
import type { Lane, Tab } from '../kit/lane.js';
import { patch } from '../kit/patch.js';
import { currentRoute, hrefOf } from '../kit/route.js';
import { badge, heading, notice } from '../kit/widgets.js';
import { listenForKeys } from './keys.js';
import { poll } from './poll.js';
import { Stage } from './stage.js';

const VIEW_MS = 2000;
/** Slower, because a notice may cost calls to a node. */
const NOTICES_MS = 10_000;

type Ending = 'refused' | 'signed out';

/** Shows the tabs and keeps them fresh, until the token is refused or given up. */
export async function showLive(lanes: Lane[]): Promise<Ending> {
  const session = new AbortController();
  const { signal } = session;
  const tabs = lanes.flatMap((lane) => lane.tabs);
  const signOut = byId('sign-out');
  signOut.hidden = false;
  listenForKeys(tabs, signal);

  const ending = await new Promise<Ending>((end) => {
    on('click', signOut, () => end('signed out'));
    const refreshView = followView(tabs, () => end('refused'), signal);
    const refreshNotices = followNotices(lanes, signal);
    addEventListener('hashchange', refreshView, { signal });
    for (const refresh of [refreshView, refreshNotices]) addEventListener(ACTED, refresh, { signal });
  });

  session.abort();
  signOut.hidden = true;
  document.querySelector('dialog')?.close();
  for (const id of ['tabs', 'live', 'trouble', 'notices', 'toast']) byId(id).replaceChildren();
  return ending;
}

function followView(tabs: Tab[], refused: () => void, signal: AbortSignal): () => void {
  const stage = new Stage();
  let readAt: string | null = null;

  async function read(): Promise<Child> {
    const route = currentRoute();
    const tab = route.tab === '' ? tabs[0] : tabs.find(({ path }) => path === route.tab);
    const link = (each: Tab) => h('a', { href: hrefOf(each.path), 'aria-current': each === tab && 'page' }, each.title);
    patch(byId('tabs'), tabs.map(link));
    document.title = tab ? `${tab.title} · xrelay` : 'xrelay console';
    return tab ? tab.render(route) : heading('No such view', 'Its lane may be off. Pick a tab above.');
  }

  function show(content: Child): void {
    stage.show(content);
    readAt = new Date().toISOString();
    patch(byId('live'), badge('good', 'Live'));
    patch(byId('trouble'), null);
  }

  function fail(error: unknown): void {
    const status = statusOf(error);
    if (status === 401) return refused();
    if (status === 400 || status === 404)
      return show(heading(messageOf(error), 'Check the link, or pick a tab above.'));
    if (!stage.isCurrent) {
      readAt = null;
      stage.show(null);
    }
    const cause = status === null ? messageOf(error) : `The service is failing: ${messageOf(error)}`;
    const stale = readAt && ` What you see is from ${dateTime(readAt)}.`;
    patch(byId('live'), badge('bad', 'Offline'));
    patch(byId('trouble'), notice('bad', h('strong', {}, `${cause}.`), stale, ' Trying again…'));
  }

  return poll({ everyMs: VIEW_MS, read, show, fail }, signal);
}

function followNotices(lanes: Lane[], signal: AbortSignal): () => void {
  // The view reports an outage, so a lane that cannot answer is only left out.
  const read = () => Promise.all(lanes.map(async (lane) => lane.notices?.().catch(() => null)));
  const show = (content: Child) => patch(byId('notices'), content);
  return poll({ everyMs: NOTICES_MS, read, show, fail: () => show(null) }, signal);
}

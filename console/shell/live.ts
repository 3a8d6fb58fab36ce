import { ACTED, closeQuestions, REFRESHED } from '../kit/action.js';
import { messageOf, statusOf } from '../kit/api.js';
import { byId, draw, h, type Child } from '../kit/dom.js';
import { dateTime } from '../kit/format.js';
import type { Lane, Tab } from '../kit/lane.js';
import { currentRoute, hrefOf } from '../kit/route.js';
import { badge, heading, notice } from '../kit/widgets.js';
import { listenForKeys } from './keys.js';
import { poll } from './poll.js';
import { Stage } from './stage.js';

const VIEW_MS = 2000;
/** Notices refresh less often than the view, because one may cost calls to a node. */
const NOTICES_MS = 4000;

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
    signOut.addEventListener('click', () => end('signed out'), { signal });
    const refreshView = followView(tabs, () => end('refused'), signal);
    const refreshNotices = followNotices(lanes, signal);
    for (const leaving of ['popstate', 'pagehide']) addEventListener(leaving, closeQuestions, { signal });
    for (const change of ['hashchange', ACTED]) {
      for (const refresh of [refreshView, refreshNotices]) addEventListener(change, refresh, { signal });
    }
  });

  session.abort();
  signOut.hidden = true;
  byId('view').ariaBusy = null;
  closeQuestions();
  for (const id of ['tabs', 'live', 'trouble', 'notices', 'toast']) draw(byId(id), null);
  return ending;
}

function followView(tabs: Tab[], refused: () => void, signal: AbortSignal): () => void {
  const stage = new Stage();
  let readAt: string | null = null;

  async function read(): Promise<Child> {
    const route = currentRoute();
    const tab = route.tab === '' ? tabs[0] : tabs.find(({ path }) => path === route.tab);
    const link = (each: Tab) =>
      h('a', { href: hrefOf(each.path), 'aria-current': each === tab ? 'page' : undefined }, each.title);
    draw(byId('tabs'), tabs.map(link));
    document.title = tab ? `${tab.title} · xrelay` : 'xrelay console';
    return tab ? tab.render(route) : heading('No such view', 'Its lane may be off. Pick a tab above.');
  }

  function show(content: Child): void {
    stage.show(content);
    readAt = new Date().toISOString();
    draw(byId('live'), badge('good', 'Live'));
    draw(byId('trouble'), null);
    dispatchEvent(new Event(REFRESHED));
  }

  function fail(error: unknown): void {
    dispatchEvent(new Event(REFRESHED));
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
    draw(byId('live'), badge('bad', 'Offline'));
    draw(byId('trouble'), notice('bad', h('strong', {}, `${cause}.`), stale, ' Trying again…'));
  }

  return poll({ everyMs: VIEW_MS, read, show, fail }, signal);
}

function followNotices(lanes: Lane[], signal: AbortSignal): () => void {
  // The view reports an outage, so a lane that cannot answer is only left out.
  const read = () => Promise.all(lanes.map(async (lane) => lane.notices?.().catch(() => null)));
  const show = (content: Child) => draw(byId('notices'), content);
  return poll({ everyMs: NOTICES_MS, read, show, fail: () => show(null) }, signal);
}

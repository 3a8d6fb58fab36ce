import { expect, test } from 'vitest';
import { CONTRACTS } from '../../sandbox/addresses.js';
import { startInteropChain, startRelayer } from '../e2e/interop/support.js';
import { startChain, startFollowing } from '../support/chains.js';
import { deployDrippie } from '../support/interop-contracts.js';
import { startRig } from '../support/rig.js';
import { queries, readText } from './assets.js';

const metricsOf = async (url: string) => (await fetch(`${url}/metrics`)).text();

/** Each starts a service and returns its `/metrics`. A lane with metrics of its own adds one. */
const SCRAPES = [
  async function cctp() {
    const { world, api } = await startRig(
      { MIN_AMOUNT: '1000', RELAY_FEE_PRICE_FEED: CONTRACTS.priceFeed },
      { router: 'relay-fee' },
    );
    await api.relay(world.fabricate({ forward: { relayMaxFee: 50_000_000n } }));
    // Volume, fees and cost have no series until a transfer is final.
    await world.ethereum.finalize();
    await expect.poll(() => metricsOf(api.url)).toContain('xrelay_relay_cost_total{');
    // The gauges of a route's waits have no series until something waits.
    const dust = world.fabricate({ amount: 5n });
    await api.post(dust);
    await api.waitsFor(dust, 'below_minimum');
    return metricsOf(api.url);
  },
  async function hyperlane() {
    const { entry } = await startChain(1000);
    const contracts = { domain: 1000, mailbox: `0x${'11'.repeat(20)}` };
    const { api } = await startFollowing({ chains: { one: { ...entry, hyperlane: contracts } } });
    await expect.poll(() => metricsOf(api.url)).toContain('indexer_tip_lag_blocks{');
    return metricsOf(api.url);
  },
  async function interop() {
    const chain = await startInteropChain(901);
    const { address: drippie } = await deployDrippie(chain.anvil);
    const { api } = await startRelayer([{ ...chain, entry: { ...chain.entry, interop: { drippie } } }]);
    await expect.poll(() => metricsOf(api.url)).toContain('xrelay_interop_drippie_balance_eth{');
    return metricsOf(api.url);
  },
];

/** Prometheus adds these, and the metric `up`. */
const TARGET_LABELS = ['job', 'namespace', 'instance'];
const SELECTOR = /(\w+)\{(.*?)\}/g;
const GROUPING = /\b(?:by|on|without|ignoring) \((.*?)\)/g;

const matches = (text: string, pattern: RegExp) => [...text.matchAll(pattern)];
const labelsIn = (text: string) => matches(text, /(\w+)(?:=~|!~|!=|=)"(.*?)"/g).map(([, ...pair]) => pair);

/** For each metric, the values of each of its labels. */
function seriesIn(scrape: string) {
  const metrics = new Map<string, Map<string, string[]>>([['up', new Map()]]);
  for (const [, name, text = ''] of matches(scrape, /^(\w+)(?:\{(.*)\})? /gm)) {
    const labels = metrics.get(name) ?? new Map();
    for (const [label, value] of labelsIn(text)) labels.set(label, [...(labels.get(label) ?? []), value]);
    metrics.set(name, labels);
  }
  // A route's gauges show only the present waits, and can have any reason that a job can.
  for (const name of ['xrelay_route_waiting_transfers', 'xrelay_route_oldest_wait_seconds']) {
    metrics.get(name)?.set('reason', metrics.get('xrelay_waiting_jobs').get('reason'));
  }
  return metrics;
}

/** A dashboard's variable, such as `$route`, stands for any value that the label has. */
const canMatch = (values: string[] | undefined, value: string) =>
  values !== undefined && (value.startsWith('$') || values.includes(value));

/** What a query names that is not there: a metric, a label, or a label's value. */
function absentFrom(scrape: string, { expr, caption }) {
  const metrics = seriesIn(scrape);
  const selectors = matches(expr, SELECTOR);
  const selected = selectors.flatMap(([, name, text]) => {
    if (!metrics.has(name)) return name;
    return labelsIn(text)
      .filter(([label]) => !TARGET_LABELS.includes(label))
      .flatMap(([label, values]) => values.split('|').map((value) => [label, value]))
      .filter(([label, value]) => !canMatch(metrics.get(name).get(label), value))
      .map(([label, value]) => `${name}{${label}="${value}"}`);
  });
  const known = [...TARGET_LABELS, ...selectors.flatMap(([, name]) => [...(metrics.get(name)?.keys() ?? [])])];
  const labels = [
    ...matches(expr, GROUPING).flatMap(([, list]) => list.split(/, */)),
    ...matches(caption, /(?:\$labels\.|\{\{)(\w+)/g).map(([, label]) => label),
  ];
  return [...selected, ...labels.filter((label) => !known.includes(label))];
}

test('every selector names its job, so that no metric escapes the next tests', () => {
  for (const { owner, expr } of queries) {
    for (const [, , text] of matches(expr, SELECTOR)) expect(text, owner).toMatch(/^job="(xrelay|\$job)"/);
    const rest = expr.replace(SELECTOR, '').replace(GROUPING, '');
    expect(rest.replace(/\w+ *\(|\[.*?\]|\b(and|or|unless|offset \d+m)\b/g, ''), owner).not.toMatch(/[a-z]/i);
  }
});

test('a misspelt metric, label or value is noticed', () => {
  const query = { expr: 'max by (stauts) (jobs{status=~"failed|faild"}) + job{}', caption: '{{state}}' };
  expect(absentFrom('jobs{status="failed"} 0', query)).toEqual(['jobs{status="faild"}', 'job', 'stauts', 'state']);
});

test('the dashboard, the alerts and the manual agree with what the service exports', async () => {
  const scrape = (await Promise.all(SCRAPES.map((start) => start()))).join('');
  const ours = matches(scrape, /^# TYPE ((?:xrelay|indexer)_\w+) (\w+)/gm);

  expect(queries.flatMap((query) => absentFrom(scrape, query).map((what) => `${query.owner}: ${what}`))).toEqual([]);

  // Every replica reports the same value for these. Only xrelay_database_up is also read for each replica.
  const shared = ours.filter(([, name, type]) => type === 'gauge' && name !== 'xrelay_database_up');
  for (const { owner, expr } of queries) {
    const notUnderMax = expr.replace(/\bmax( by \([^)]*\) )?\((max_over_time\()?\w+\{/g, '');
    for (const [, name] of shared) expect(notUnderMax, owner).not.toContain(`${name}{`);
  }

  const documented = matches(readText('docs/operate.md'), /^\| `((?:xrelay|indexer)_\w+)`/gm);
  expect(new Set(documented.map(([, name]) => name))).toEqual(new Set(ours.map(([, name]) => name)));
});

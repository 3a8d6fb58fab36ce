// Usage: node bench/hyperlane/queries.js [messages]. Times the Explorer's and the Rebalancer's queries over HTTP.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { stringify } from 'yaml';
import { startPrivateCluster } from '#dist/infrastructure/postgres/cluster/private-cluster.js';
import { startAnvil } from '#dist/sandbox/anvil.js';
import { startService } from '#dist/sandbox/service.js';
import {
  ADDRESS_COLUMNS,
  bytea,
  explorerDomains,
  explorerMessage,
  explorerSearch,
  HASH_COLUMNS,
  rebalancerClient,
} from '../../test/support/hyperlane-consumers.js';
import { percentile } from '../relay/stage.js';
import { addressOf, fillMessages, FIRST_DOMAIN, hashOf, RETIRED_APP, SPAN_SECONDS, START } from './fill-messages.js';

const TARGET_MS = 50;
const [WARM_UPS, RUNS] = [5, 30];

const count = Number(process.argv[2] ?? 1_000_000);
if (!Number.isSafeInteger(count) || count < 10_000) {
  console.error('Expected a count of messages, at least 10000');
  process.exit(1);
}

/** Each case resolves to the number of rows that it got. */
async function casesFor(url) {
  const post = (request) => async () => {
    const headers = { 'content-type': 'application/json' };
    const { data, errors } = await (
      await fetch(url, { method: 'POST', headers, body: JSON.stringify(request) })
    ).json();
    if (errors) throw new Error(errors[0].message);
    return Object.values(data).flat().length;
  };
  const search = (options) => post(explorerSearch(options));
  const address = (kind, n) => bytea(addressOf(kind, n));
  const byAddress = (kind, n, more) => search({ columns: ADDRESS_COLUMNS, search: address(kind, n), ...more });
  const time = (share) => new Date((START + share * SPAN_SECONDS) * 1000).toISOString();
  const middle = Math.floor(count / 2);
  const cursor = (START + SPAN_SECONDS / 2) * 2 ** 21;
  const [busy, quiet] = [[FIRST_DOMAIN], [FIRST_DOMAIN + 19]];

  const rebalancer = await rebalancerClient(url);
  const routersByDomain = Object.fromEntries([0, 1, 2, 3].map((n) => [FIRST_DOMAIN + n, addressOf('app', n)]));
  const route = { routersByDomain, bridges: Object.values(routersByDomain) };
  const account = addressOf('account', 0);
  const ask = (method, params) => async () => {
    const answer = await rebalancer[method]({ ...route, ...params }, { debug() {} });
    return answer.length ?? Number(answer);
  };

  return {
    Domains: post(explorerDomains),
    'Message by id': post(explorerMessage('msg_id', bytea(hashOf('message', middle)))),
    'Message by transaction': post(explorerMessage('origin_tx_hash', bytea(hashOf('tx', 2 * middle)))),
    'Message by busy sender': post(explorerMessage('sender', address('app', 0))),
    Newest: search({}),
    'Newest 500': search({ limit: 500 }),
    'Newest, and the provisional': search({ confirmations: 0, provisional: true }),
    'Newest, 100 blocks deep': search({ confirmations: 100 }),
    'Undelivered, 100 deep': search({ confirmations: 100, delivered: false }),
    'A later page': search({ cursor }),
    'A page back': search({ cursor, back: true }),
    'Later page, busy app': byAddress('app', 0, { cursor }),
    'Later page, retired app': byAddress('app', RETIRED_APP, { cursor }),
    'Later page, quiet chains': search({ cursor, originChains: quiet, destinationChains: quiet }),
    'Later page, undelivered': search({ cursor, delivered: false }),
    'Search for a hash': search({ columns: HASH_COLUMNS, search: bytea(hashOf('tx', 2 * middle)) }),
    'Search for a busy app': byAddress('app', 0),
    'Search for a rare app': byAddress('app', 1500),
    'Search for a retired app': byAddress('app', RETIRED_APP),
    'Search for a relayer': byAddress('relayer', 0),
    'Busy app, quiet chains': byAddress('app', 0, { originChains: quiet, destinationChains: quiet }),
    'Busy chains': search({ originChains: busy, destinationChains: busy }),
    'Quiet chains': search({ originChains: quiet, destinationChains: quiet }),
    'A day long ago': search({ startTime: time(0.1), endTime: time(0.1 + 1 / 730) }),
    'The first year': search({ startTime: time(0), endTime: time(0.5), originChains: busy }),
    Undelivered: search({ delivered: false }),
    'Undelivered, quiet chain': search({ delivered: false, originChains: quiet }),
    'Busy route': search({ addresses: [address('app', 0), address('app', 1)] }),
    'Rare route': search({ addresses: [address('app', 1500), address('app', 1501)] }),
    'Retired route': search({ addresses: [address('app', RETIRED_APP), address('app', 1501)] }),
    'Rebalancer: any in flight': ask('hasUndeliveredRebalance', { txSender: account }),
    'Rebalancer: transfers': ask('getInflightUserTransfers', { excludeTxSenders: [account] }),
    'Rebalancer: actions': ask('getInflightRebalanceActions', { rebalancerAddress: account }),
  };
}

async function measure(name, run) {
  const times = [];
  let rows;
  for (let turn = -WARM_UPS; turn < RUNS; turn++) {
    const startedAt = performance.now();
    rows = await run();
    if (turn >= 0) times.push(performance.now() - startedAt);
  }
  const [median, p95] = [0.5, 0.95].map((share) => percentile(times, share));
  // The Rebalancer's client turns an error into no rows, which would be quick.
  const verdict = rows === 0 ? '  NO ROWS' : median > TARGET_MS ? `  over ${TARGET_MS} ms` : '';
  if (verdict) process.exitCode = 1;
  console.log(name.padEnd(28) + [rows, median.toFixed(1), p95.toFixed(1)].map(cell).join('') + verdict);
}

const cell = (value) => String(value).padStart(11);

const folder = await mkdtemp(join(tmpdir(), 'xrelay-bench-'));
const running = [];
const keep = (part) => (running.unshift(part), part);
try {
  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}, ${count} messages\n`);
  const cluster = keep(await startPrivateCluster(folder, { settings: { fsync: 'off', max_wal_size: '2GB' } }));
  const anvil = keep(await startAnvil({ chainId: 1 }));
  const chain = { chainId: 1, rpc: [anvil.url], hyperlane: { domain: 1, mailbox: addressOf('mailbox', 0) } };
  const file = join(folder, 'xrelay.yaml');
  await writeFile(file, stringify({ chains: { idle: chain } }));
  const service = keep(
    await startService({ CONFIG_FILE: file, DATABASE_URL: cluster.url, API_RATE_LIMIT_PER_SECOND: '0' }),
  );
  const client = await new pg.Client(cluster.url).connect();
  await fillMessages(client, count).finally(() => client.end());

  console.log(''.padEnd(28) + ['rows', 'median ms', 'p95 ms'].map(cell).join(''));
  for (const [name, run] of Object.entries(await casesFor(`${service.url}/v1/graphql`))) await measure(name, run);
} finally {
  for (const part of running) await part.stop();
  await rm(folder, { recursive: true, force: true });
}

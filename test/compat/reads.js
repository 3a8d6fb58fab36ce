import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'csv-parse/sync';
import { CONTRACTS, ROUTERS, sandboxKey } from '#dist/sandbox/addresses.js';
import { scratchFolder, serve, startInbox } from './sandbox.js';

/** Estimates, prose, and what depends on the clock or on a node. */
const UNSTABLE = ['expectedBy', 'meaning', 'activity', 'stalled', 'stuck', 'secondsLeft'];

/** The built service on a release's data, which it migrates. Every node, and Iris, is down. */
export async function startReader(stage, url, chains) {
  const { url: down } = await startInbox(stage, 503);
  const env = {
    DATABASE_URL: url,
    ROUTER_ADDRESS: ROUTERS['relay-fee'],
    TRANSMITTER_ADDRESS: CONTRACTS.transmitter,
    RELAYER_PRIVATE_KEY: sandboxKey('relayer 0').privateKey,
    ...{ ETHEREUM_RPC_URL: down, IRIS_API_URL: down, RPC_URL: down },
  };
  const api = await serve(stage, { env, chains, main: fileURLToPath(new URL('serve-reads.js', import.meta.url)) });

  /** A request is a path, or a GraphQL query. */
  return async function read(request) {
    const response = await (request.startsWith('/')
      ? api.send(request)
      : api.send('/v1/graphql', { method: 'POST', body: { query: request } }));
    const text = await response.text();
    const answer = JSON.parse(text, (key, value) => (UNSTABLE.includes(key) ? undefined : value));
    if (!response.ok || answer.errors) throw new Error(`${request}: ${response.status} ${text}`);
    if (request === '/chains') for (const chain of answer.items) delete chain.status;
    return answer;
  };
}

/** Every stored job, message and reorg, by each route that shows it. */
export async function recordAnswers(read, views) {
  const answers = {};
  const record = async (request) => (answers[request] = await read(request));
  for (const { txHash } of (await record('/admin/jobs?limit=100')).items)
    for (const path of [`/relay/${txHash}`, `/relay/${txHash}/transfers`, `/admin/jobs/${txHash}`]) await record(path);
  for (const { messageHash } of (await record('/interop/messages?limit=100')).items)
    await record(`/interop/messages/${messageHash}`);
  for (const { msg_id } of views['hyperlane.message_status_history'])
    await record(`/hyperlane/messages/${msg_id.replace('\\x', '0x')}`);
  for (const chainId of (await read('/admin/wallets')).chainIds) await record(`/admin/wallets?chainId=${chainId}`);
  for (const path of ['/chains', '/reorgs', '/admin/actions', '/admin/overview', '/admin/interop/overview'])
    await record(path);
  for (const root of ['message_view', 'domain'])
    await record(`{ ${root}(order_by: {id: asc}) { ${Object.keys(views[`public.${root}`][0]).join(' ')} } }`);
  return answers;
}

/** The rows of `xrelay report`, for all time. */
export async function readReport(stage, url, main = resolve('dist/main.js')) {
  const options = { cwd: await scratchFolder(stage), env: { DATABASE_URL: url }, encoding: 'utf8' };
  const args = [main, 'report', '--from', '2000-01-01', '--to', '2200-01-01'];
  return parse(execFileSync(process.execPath, args, options), { columns: true });
}

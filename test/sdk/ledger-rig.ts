import { fork } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFailed, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { ACCOUNTS } from '../../sandbox/addresses.js';
import { createRoutesRig } from '../e2e/routes/support.js';
import { configFile } from '../support/chains.js';
import { createDatabase, sql } from '../support/database.js';
import { projectWithSdk, ROOT, serve } from './support.js';

const SHOP_KEY = randomBytes(32).toString('hex');
const SHOP_WEBHOOK_SECRET = `whsec_${randomBytes(32).toString('base64')}`;

/** This program plays the rest of the shop: it calls the ledger's exports when the test asks. */
const SHOP = `
import * as ledger from './ledger.mjs';
process.on('message', async ([name, inputs]) => process.send(await Promise.all(inputs.map(ledger[name]))));
process.on('disconnect', () => process.exit());
process.send(ledger.app.server.address().port);
`;

async function examplesIn(language) {
  const guide = await readFile(join(ROOT, 'docs/backend.md'), 'utf8');
  const blocks = [...guide.matchAll(/^```(\w+)\n(.*?)^```/gms)];
  return blocks.flatMap(([, name, code]) => (name === language ? code : [])).join('\n');
}

/** Reads a request, and gives a function that sends a copy of it to another server. */
async function copyOf(request) {
  const body = await text(request);
  const headers = Object.entries(request.headers).filter(([name]) =>
    /^(webhook-|authorization|content-type)/.test(name),
  );
  async function sendTo(origin, content = body) {
    const reply = await fetch(origin + request.url, { method: request.method, headers, body: content || undefined });
    return { status: reply.status, body: await reply.text() };
  }
  return { body, sendTo };
}

/** Runs the guide's code in a process of its own, on the SDK as it is packed. */
async function startLedger(XRELAY_URL) {
  const cwd = await projectWithSdk({ fastify: 'node_modules/fastify', pg: 'node_modules/pg' });
  await writeFile(join(cwd, 'ledger.mjs'), await examplesIn('js'));
  await writeFile(join(cwd, 'shop.mjs'), SHOP);
  const LEDGER_DATABASE_URL = await createDatabase();
  const env = {
    XRELAY_URL,
    SHOP_KEY,
    SHOP_WEBHOOK_SECRET,
    SHOP_WALLET: ACCOUNTS.payee,
    LEDGER_DATABASE_URL,
    PORT: '0',
  };
  const child = fork('shop.mjs', { cwd, env, execArgv: [], silent: true });
  let output = '';
  child.stderr.on('data', (chunk) => (output += chunk));
  const closed = once(child, 'close');
  onTestFinished(() => (child.kill('SIGKILL'), closed));
  onTestFailed(() => console.error(output.slice(-3000)));
  const died = async () => (await closed, Promise.reject(new Error(`The ledger exited:\n${output}`)));
  const answer = () => Promise.race([once(child, 'message'), died()]);
  const call = (name, inputs) => (child.send([name, inputs]), answer());

  const [port] = await answer();
  return {
    url: `http://127.0.0.1:${port}`,
    addOrders: (orders) => call('addOrder', orders),
    reconcile: () => call('reconcile', [null]),
    credits: () => sql(LEDGER_DATABASE_URL, 'SELECT * FROM credits ORDER BY transfer_id COLLATE "C"'),
  };
}

/**
 * Starts the guide's ledger, and two replicas with the guide's xrelay.yaml behind a balancer. Each webhook goes to
 * `network`, which may deliver it to the ledger any number of times, and returns the status for the service.
 */
export async function startShop(network) {
  const rig = await createRoutesRig();
  const chain = rig.chains.arbitrum;
  const replicas = [];
  let turn = 0;
  const balancer = await serve(async (request, response) => {
    const { sendTo } = await copyOf(request);
    const { status, body } = await sendTo(replicas[turn++ % replicas.length].service.url);
    response.writeHead(status, { 'content-type': 'application/json' }).end(body);
  });
  const ledger = await startLedger(balancer);
  const front = await serve((request, response) =>
    copyOf(request)
      .then(({ body, sendTo }) => network(JSON.parse(body), async (other) => (await sendTo(ledger.url, other)).status))
      // A replica can be killed in the middle of its request.
      .catch(() => 502)
      .then((status) => response.writeHead(status).end()),
  );

  const file = parse(await examplesIn('yaml'));
  file.chains.arbitrum.pollIntervalMs = 50;
  file.clients.shop.webhook.url = `${front}/xrelay`;
  const env = {
    CONFIG_FILE: await configFile(file),
    ARBITRUM_RPC: chain.proxy.url,
    SHOP_KEY,
    SHOP_WEBHOOK_SECRET,
  };
  const addReplica = async () => replicas.push(await rig.start({}, { env }));
  await addReplica();
  await addReplica();

  /** The older replica took the leases first, so it is the one whose death interrupts work. */
  async function killOlderReplica() {
    await replicas.shift().service.kill('SIGKILL');
    await addReplica();
  }
  return { world: rig.world, chain, ledger, replicas, killOlderReplica };
}

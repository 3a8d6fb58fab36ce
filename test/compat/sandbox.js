import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { sandboxKey } from '#dist/sandbox/addresses.js';
import { mailbox } from '#dist/sandbox/contracts.js';
import { MailboxChain } from '#dist/sandbox/demo/hyperlane/chains.js';
import { InteropChain, target } from '#dist/sandbox/demo/interop/chains.js';
import { startService } from '#dist/sandbox/service.js';

export const FINAL_DEPTH = 40;
export const MIN_AMOUNT = 1000n;
export const [RELAYER, CLAIMER] = ['interop relay', 'interop claim'].map(sandboxKey);
export const HOOKS = {
  interchainGasPaymaster: '0x0000000000000000000000000000000000001235',
  merkleTreeHook: '0x0000000000000000000000000000000000001236',
};
export const SETTINGS = {
  ADMIN_TOKEN: 'a-token-for-the-sandbox-alone',
  WEBHOOK_SECRET: `whsec_${Buffer.alloc(32, 7).toString('base64')}`,
  API_RATE_LIMIT_PER_SECOND: '0',
  POLL_CYCLE_INTERVAL_MS: '100',
  SUBMITTER_POLL_INTERVAL_MS: '100',
  REBROADCAST_AFTER_MS: '300',
  FINALITY: String(FINAL_DEPTH),
  MIN_AMOUNT: String(MIN_AMOUNT),
};

/** Resolves to the first truthy answer. */
export async function until(what, look) {
  for (const deadline = Date.now() + 45_000; Date.now() < deadline; await sleep(50)) {
    const seen = await look();
    if (seen) return seen;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

export async function scratchFolder(stage) {
  const folder = await mkdtemp(join(tmpdir(), 'xrelay-compat-'));
  stage.keep({ stop: () => rm(folder, { recursive: true, force: true, maxRetries: 5 }) });
  return folder;
}

/** A server that keeps what is posted to it, and answers with its `status`. */
export async function startInbox(stage, status) {
  const inbox = { status, bodies: [] };
  const server = createServer(async (request, response) => {
    inbox.bodies.push(await json(request).catch(() => null));
    response.writeHead(inbox.status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  stage.keep({ stop: async () => server.close().closeAllConnections() });
  return Object.assign(inbox, { url: `http://127.0.0.1:${server.address().port}` });
}

async function startRollup(stage, name, chainId) {
  const interop = await InteropChain.start(stage, name, chainId, [RELAYER.address, CLAIMER.address]);
  const { anvil } = interop;
  await anvil.rpc('anvil_setCode', mailbox.address, mailbox.artifact.code);
  await anvil.mine();
  const hyperlane = new MailboxChain(name, chainId, anvil);
  const config = {
    ...interop.config,
    finality: FINAL_DEPTH,
    pollIntervalMs: 100,
    hyperlane: { ...hyperlane.config.hyperlane, ...HOOKS },
  };
  return { chainId, anvil, interop, hyperlane, config };
}

/** Chains for all three lanes. `chains` is that section of xrelay.yaml. */
export async function startChains(stage) {
  const [world, a, b] = [
    await stage.startWorld({ router: 'relay-fee' }),
    await startRollup(stage, 'a', 901),
    await startRollup(stage, 'b', 902),
  ];
  return { world, a, b, chains: { a: a.config, b: b.config } };
}

/** The service, with a client for it. With `chains` it also runs the lanes that they name. */
export async function serve(stage, { env, chains, cwd, main }) {
  cwd ??= await scratchFolder(stage);
  const interop = {
    relayKeys: RELAYER.privateKey,
    claimKeys: CLAIMER.privateKey,
    sponsored: [{ chain: 'a', target: target.address }],
    maxRetries: 1,
    maxGas: 2_000_000,
    topUpIntervalMs: 500,
  };
  if (chains) await writeFile(join(cwd, 'xrelay.yaml'), JSON.stringify({ chains, interop }));
  const service = stage.keep(await startService({ ...SETTINGS, ...env }, { cwd, main }));

  const send = (path, { method = 'GET', body, headers } = {}) =>
    fetch(service.url + path, {
      method,
      headers: {
        authorization: `Bearer ${SETTINGS.ADMIN_TOKEN}`,
        ...(body && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: body && JSON.stringify(body),
    });
  async function change(method, path, body) {
    const response = await send(path, { method, body });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response.json();
  }
  const get = async (path) => (await send(path)).json();
  return {
    service,
    send,
    get,
    post: (path, body) => change('POST', path, body),
    put: (path, body) => change('PUT', path, body),
    relay: ({ sourceDomain, txHash }) => change('POST', '/relay', { sourceDomain, txHash }),
    /** Waits until the answer at a path passes a check. */
    shows: (path, check) => until(`${path} to pass ${check}`, async () => check(await get(path))),
  };
}
